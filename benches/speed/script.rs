//! Script decisions, measured as whole engine ticks. The target is 200,000 per second.

use chaselab::level::{Actor, Behaviour, Cell, Level, Map, MovementModel, Point};
use chaselab::script::TEMPLATES;
use chaselab::sim::{Engine, PlayerInput, Scenario};

use crate::measure::measure_median;

const CHASER_COUNT: usize = 100;
const TICK_COUNT: usize = 501;

pub fn run_benchmarks() {
    let counter_script = "memory.n = (memory.n ?? 0) + 1; [random() - 0.5, memory.n % 3 - 1]";
    for &(name, source) in TEMPLATES.iter().chain(&[("Memory and chance", counter_script)]) {
        let mut level = Level::new(Map::new(Cell::splat(2000)));
        level.actors.push_back(Actor::new("Prey", Point::splat(1990.0)));
        level.actors.extend((0..CHASER_COUNT).map(|index| Actor {
            motion: MovementModel::Free,
            behaviour: Behaviour::Script(source.into()),
            chases: Some("Prey".into()),
            ..Actor::new(format!("Chaser {index}"), Point::new(600.0 + index as f64, 600.0))
        }));
        let mut engine = Engine::new(Scenario::new(level).into());
        let (mut world, mut report) = engine.start_run();
        let time = measure_median(TICK_COUNT, || {
            engine.step(&mut world, &PlayerInput::default(), &mut report)
        });
        assert!(!world.is_over);
        let rate = CHASER_COUNT as f64 / time.as_secs_f64();
        println!("{name:<20} {rate:>10.0} decisions a second");
    }
}
