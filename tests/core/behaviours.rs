//! Tests each behaviour against its expected result.

mod aiming;
mod arrival;
mod builtin_levels;
mod evasion;
mod invariants;
mod movement;
mod navigation;
mod perception;
mod progress;
mod spacing;
mod target_selection;

use chaselab::level::{Actor, Behaviour, Cell, Level, Map, MovementModel, Point, Tile};
use chaselab::sim::{Engine, Explanation, PlayerInput, Scenario, World};
use chaselab::timeline::Simulation;
use chaselab::util::RandomStream;

use crate::support::RecordedRun;

/// Builds a level from `map` and `actors`, for computed fixtures.
pub fn build_level(map: Map, actors: impl IntoIterator<Item = Actor>) -> Level {
    Level { actors: actors.into_iter().collect(), ..Level::new(map) }
}

/// Builds an actor named "Chaser" that chases "Target".
pub fn build_chaser(position: Point, motion: MovementModel, behaviour: Behaviour) -> Actor {
    Actor { motion, behaviour, chases: Some("Target".into()), ..Actor::new("Chaser", position) }
}

/// Builds a level with "Chaser" at `from` and a stationary "Target" at `to`.
fn build_chase_level(
    map: &Map,
    from: Cell,
    to: Cell,
    motion: MovementModel,
    behaviour: Behaviour,
) -> Level {
    let target = Actor::new("Target", to.as_dvec2());
    build_level(map.clone(), [build_chaser(from.as_dvec2(), motion, behaviour), target])
}

/// Returns the time of the first catch, or `None` if there is none within `max_ticks`.
pub fn measure_catch_time(level: Level, max_ticks: u64) -> Option<f64> {
    let mut simulation = Simulation::new(level);
    while simulation.world().catch_count == 0 && simulation.world().tick < max_ticks {
        simulation.step();
    }
    simulation.current_frame.report.catches().next().map(|catch| catch.time)
}

/// Returns the explanation of the decision of actor `name` in the tick after `world`.
fn explain_decision(run: &RecordedRun, world: &World, name: &str) -> Explanation {
    let scenario: &std::sync::Arc<Scenario> = &run.scenario;
    Engine::new(scenario.clone())
        .explain_move(world, &PlayerInput::default(), scenario.find_actor(name).unwrap())
        .unwrap()
}

/// Returns a map with a wall density of 0.25, and two distinct floor cells.
fn generate_random_map(seed: u64) -> (Map, Cell, Cell) {
    let mut rng = RandomStream::new(seed, "clutter");
    let random_tile = |_| if rng.next_f64() < 0.25 { Tile::Wall } else { Tile::Floor };
    let map = Map::from_fn(Cell::new(18, 14), random_tile);
    let mut floor_cells: Vec<Cell> = map.find_cells(Tile::Floor).collect();
    let [from, to] = [(); 2].map(|()| floor_cells.swap_remove(rng.next_index(floor_cells.len())));
    (map, from, to)
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!((actual - expected).abs() <= tolerance, "{actual} is not {expected} ± {tolerance}");
}

/// Asserts approximately first-order convergence of `measure` to `expected` for time steps of 0.1,
/// 0.01 and 0.001, with a final error of at most `tolerance`.
#[track_caller]
pub fn assert_converges(expected: f64, tolerance: f64, measure: impl Fn(f64) -> f64) {
    let errors = [0.1, 0.01, 0.001].map(|time_step| (measure(time_step) - expected).abs());
    let is_converging = errors.windows(2).all(|pair| pair[1] <= (pair[0] / 3.0).max(1e-7));
    assert!(is_converging && errors[2] <= tolerance, "off {expected} by {errors:?}");
}
