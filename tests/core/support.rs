//! Shared test helpers.

// Each test module uses only some of the helpers.
#![allow(dead_code, unused_imports)]

mod program;
mod random;

use std::path::PathBuf;
use std::sync::Arc;

use chaselab::level::{Cell, CellRect, Level, Map, Point, Tick, round_to_cell};
use chaselab::sim::{ActorState, Event, PlayerInput, Scenario, World};
use chaselab::timeline::trace_csv::TraceWriter;
use chaselab::timeline::{InputLog, Outcome, Simulation};
use chaselab::{format, validation};
use proptest::test_runner::{Config, RngSeed};

pub use program::{ProcessOutput, TempDirectory};
pub use random::{any_cell, any_input, any_level, any_level_with};

/// Returns the path of `subdirectory` in `CHASELAB_TEST_DATA`, the external data that ignored tests
/// read.
pub fn get_test_data_directory(subdirectory: &str) -> PathBuf {
    let root = std::env::var_os("CHASELAB_TEST_DATA").expect("CHASELAB_TEST_DATA names the data");
    PathBuf::from(root).join(subdirectory)
}

/// Returns a configuration with a fixed seed, so every test run generates the same `case_count`
/// cases.
pub fn build_proptest_config(case_count: u32) -> Config {
    Config {
        cases: case_count,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Parses `text` and asserts that the level has no validation errors.
#[track_caller]
pub fn parse_level(text: &str) -> Level {
    let level = format::parse_level(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(validation::find_errors(&level), [], "{text}");
    level
}

/// Parses a level from whitespace-separated map `rows` and `actors`, the contents of its RON actor
/// list.
#[track_caller]
pub fn parse_level_from_rows(rows: &str, actors: &str) -> Level {
    let rows: Vec<&str> = rows.split_whitespace().collect();
    parse_level(&format!("Level(map: {rows:?}, actors: [{actors}])"))
}

/// Returns the rows of a map with no walls, for [`parse_level_from_rows`].
pub fn build_open_rows(width: usize, height: usize) -> String {
    (".".repeat(width) + " ").repeat(height)
}

/// Loads the built-in level whose path under `levels/` is `file`.
#[track_caller]
pub fn load_builtin_level(file: &str) -> Level {
    parse_level(
        format::builtin_levels::ALL.iter().find(|builtin| builtin.file == file).unwrap().text,
    )
}

/// Records `inputs` at consecutive ticks, starting at tick 1.
pub fn build_input_log(inputs: impl IntoIterator<Item = PlayerInput>) -> InputLog {
    let mut input_log = InputLog::default();
    (1..).zip(inputs).for_each(|(tick, input)| input_log.record_input(tick, input));
    input_log
}

/// A finished simulation, with the world state of every tick.
pub struct RecordedRun {
    pub scenario: Arc<Scenario>,
    /// Indexed by tick, starting at 0.
    pub worlds: Vec<World>,
    pub events: Vec<Event>,
    pub outcome: Outcome,
}

/// Simulates `level` without input until the run ends or reaches `max_ticks`.
pub fn run_level(level: &Level, max_ticks: Tick) -> RecordedRun {
    replay_level(level, &InputLog::default(), max_ticks)
}

pub fn replay_level(level: &Level, input_log: &InputLog, max_ticks: Tick) -> RecordedRun {
    let scenario = Arc::new(Scenario::new(level.clone()));
    let mut simulation = Simulation::with_input_log(scenario.clone(), input_log.clone());
    let mut worlds = Vec::new();
    let mut events = Vec::new();
    loop {
        worlds.push(simulation.world().clone());
        events.extend(&simulation.current_frame.report.events);
        if simulation.is_finished(Some(max_ticks)) {
            return RecordedRun { scenario, worlds, events, outcome: simulation.outcome() };
        }
        simulation.step();
    }
}

impl RecordedRun {
    pub fn last_world(&self) -> &World {
        self.worlds.last().unwrap()
    }

    #[track_caller]
    pub fn actor_states(&self, name: &str) -> Vec<ActorState> {
        let id = self.scenario.find_actor(name).unwrap();
        self.worlds.iter().map(|world| world.actor_states[id]).collect()
    }

    /// Returns the position of actor `name` at each tick.
    #[track_caller]
    pub fn path(&self, name: &str) -> Vec<Point> {
        self.actor_states(name).iter().map(|state| state.position).collect()
    }

    #[track_caller]
    pub fn final_state(&self, name: &str) -> ActorState {
        self.last_world().actor_states[self.scenario.find_actor(name).unwrap()]
    }

    pub fn catches(&self) -> Vec<Event> {
        self.events.iter().copied().filter(Event::is_catch).collect()
    }

    /// Formats each event as a line such as "31: Shark catches Nemo".
    pub fn event_lines(&self) -> Vec<String> {
        let format_event =
            |event: &Event| format!("{}: {}", event.tick, event.format_headline(&self.scenario));
        self.events.iter().map(format_event).collect()
    }

    pub fn state_hashes(&self) -> Vec<u64> {
        self.worlds.iter().map(World::compute_state_hash).collect()
    }

    /// Returns the CSV that `chaselab run --trace` writes.
    pub fn to_trace_csv(&self) -> String {
        let mut bytes = Vec::new();
        let mut writer = TraceWriter::new(&mut bytes, &self.scenario).unwrap();
        self.worlds.iter().for_each(|world| writer.write_tick(&self.scenario, world).unwrap());
        writer.finish().unwrap();
        String::from_utf8(bytes).unwrap()
    }
}

/// Returns the distance from `position` to the nearest solid cell, capped at 1.
pub fn measure_clearance(map: &Map, position: Point) -> f64 {
    let nearby_cells = CellRect::from_corners(round_to_cell(position), round_to_cell(position))
        .expanded(1)
        .cells();
    let distance_to = |cell: Cell| {
        position.distance(position.clamp(cell.as_dvec2() - 0.5, cell.as_dvec2() + 0.5))
    };
    nearby_cells.filter(|&cell| map.is_solid(cell)).map(distance_to).fold(1.0, f64::min)
}
