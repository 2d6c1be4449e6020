//! Cycle detection: proves that the state of a run repeats.

use rustc_hash::FxHashMap;

use crate::level::Tick;
use crate::sim::{Engine, PlayerInput, TickReport, World};

/// Bounds the memory, and therefore the longest detectable period.
const MAX_STATE_HASHES: usize = 800_000;

/// Maps the hash of every state since the last catch to its tick.
#[derive(Default)]
pub struct CycleDetector(FxHashMap<u64, Tick>);

impl CycleDetector {
    /// Must be called for every tick, in order. Returns the period once a state repeats.
    pub fn detect_cycle(
        &mut self,
        engine: &mut Engine,
        world: &World,
        report: &TickReport,
    ) -> Option<Tick> {
        if report.catches().next().is_some() || self.0.len() == MAX_STATE_HASHES {
            self.0.clear();
            // A level with many actors has a catch on nearly every tick, so this avoids most
            // hashing.
            return None;
        }
        let period = world.tick - self.0.insert(world.compute_state_hash(), world.tick)?;
        // Hashes can collide, so simulate one more period and compare the states.
        let mut future_world = world.clone();
        let mut report = TickReport::default();
        for _ in 0..period {
            engine.step(&mut future_world, &PlayerInput::default(), &mut report);
        }
        (future_world.is_same_state(world) && future_world.catch_count == world.catch_count)
            .then_some(period)
    }
}
