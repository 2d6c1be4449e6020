//! A reference minimax with no movement rules of its own. It queries the engine for each actor's
//! step count per tick and for the result of each step.

use std::collections::HashMap;
use std::sync::Arc;

use chaselab::geometry::Direction;
use chaselab::level::{
    Actor, Behaviour, Cell, Level, Map, Point, Tick, WallResponse, round_to_cell,
};
use chaselab::sim::{Engine, PlayerInput, Scenario, World};
use chaselab::solver::GameValue;

use crate::support::run_level;

/// The last tick that the search considers.
pub const HORIZON: Tick = 40;

/// Each actor's cell, including bystanders.
type Cells = [Cell; 5];

#[derive(Clone, Copy)]
enum StepResult {
    Caught,
    Escaped,
    MovedTo(Cell),
}

pub struct Minimax {
    prey: usize,
    /// The tick and the actor of every step, in order.
    steps: Vec<(Tick, usize)>,
    /// For each actor, an engine in which only that actor moves, one step per tick.
    engines: Vec<Engine>,
    results: HashMap<(usize, Cells), Vec<StepResult>>,
    values: HashMap<(usize, Cells), GameValue>,
}

impl Minimax {
    pub fn new(level: &Level) -> Self {
        let actors = level.actors.iter().enumerate();
        let mut steps = Vec::new();
        for (index, actor) in actors.filter(|(_, actor)| actor.behaviour == Behaviour::Perfect) {
            let mut timing_level = Level::new(Map::new(Cell::new(200, 1)));
            let position = Point::ZERO;
            let behaviour = Behaviour::Straight;
            timing_level.actors.push_back(Actor {
                at: position,
                behaviour,
                chases: None,
                ..actor.clone()
            });
            for (tick, pair) in
                (1..).zip(run_level(&timing_level, HORIZON).path(&actor.name).windows(2))
            {
                steps.extend(vec![(tick, index); (pair[1].x - pair[0].x) as usize]);
            }
        }
        steps.sort_unstable();

        let build_engine = |mover: usize| {
            let mut level = level.clone();
            for (index, actor) in level.actors.iter_mut().enumerate() {
                // A player would leave by an exit, so the mover is steered by its facing.
                actor.behaviour =
                    if index == mover { Behaviour::Straight } else { Behaviour::Still };
                actor.at_wall = WallResponse::Stop;
                actor.speed = 1.0;
                actor.interval = 1;
                actor.delay = 0;
            }
            Engine::new(Arc::new(Scenario::new(level)))
        };
        let engines = (0..level.actors.len()).map(build_engine).collect();
        let prey = level.find_actor_index(super::ROBBER).unwrap();
        Self { prey, steps, engines, results: HashMap::new(), values: HashMap::new() }
    }

    pub fn evaluate_world(&mut self, world: &World) -> GameValue {
        let mut cells = Cells::default();
        cells
            .iter_mut()
            .zip(&world.actor_states)
            .for_each(|(cell, state)| *cell = round_to_cell(state.position));
        let mut level = self.engines[0].scenario().level.clone();
        level
            .actors
            .iter_mut()
            .zip(&world.actor_states)
            .for_each(|(actor, state)| actor.at = state.position);
        match Engine::new(Arc::new(Scenario::new(level))).start_run().0 {
            World { catch_count: 1.., .. } => return GameValue::Caught(0),
            World { escape_count: 1.., .. } => return GameValue::Exit(0),
            _ => {}
        }
        match self.search_from(self.steps.partition_point(|step| step.0 <= world.tick), cells) {
            GameValue::Caught(tick) => GameValue::Caught(tick - world.tick),
            GameValue::Exit(tick) => GameValue::Exit(tick - world.tick),
            GameValue::Endless => GameValue::Endless,
        }
    }

    /// Returns the game value before step `step_index`. Its ticks are counted from tick 0.
    fn search_from(&mut self, step_index: usize, cells: Cells) -> GameValue {
        let Some(&(tick, mover)) = self.steps.get(step_index) else { return GameValue::Endless };
        if let Some(&value) = self.values.get(&(step_index, cells)) {
            return value;
        }
        let is_prey = mover == self.prey;
        let values = self.list_step_results(mover, cells).into_iter().map(|result| match result {
            StepResult::Caught => GameValue::Caught(tick),
            StepResult::Escaped => GameValue::Exit(tick),
            StepResult::MovedTo(cell) => {
                let mut cells = cells;
                cells[mover] = cell;
                self.search_from(step_index + 1, cells)
            }
        });
        let value = if is_prey { values.max() } else { values.min() }.unwrap();
        self.values.insert((step_index, cells), value);
        value
    }

    fn list_step_results(&mut self, mover: usize, cells: Cells) -> Vec<StepResult> {
        let engine = &mut self.engines[mover];
        let try_direction = |direction: Direction| {
            let mut world = World::initial(engine.scenario());
            world
                .actor_states
                .iter_mut()
                .zip(cells)
                .for_each(|(state, cell)| state.position = cell.as_dvec2());
            world.actor_states[mover].facing = direction.unit_vector();
            engine.step(&mut world, &PlayerInput::default(), &mut Default::default());
            match world {
                World { catch_count: 1.., .. } => StepResult::Caught,
                World { escape_count: 1.., .. } => StepResult::Escaped,
                _ => StepResult::MovedTo(round_to_cell(world.actor_states[mover].position)),
            }
        };
        let results = Direction::ALL
            .into_iter()
            .map(try_direction)
            .chain([StepResult::MovedTo(cells[mover])]);
        self.results.entry((mover, cells)).or_insert_with(|| results.collect()).clone()
    }
}
