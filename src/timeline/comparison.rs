//! A second run synchronised with the main one: a pinned run, or an entry in a behaviour
//! comparison.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::run_cache::CancelCheck;
use super::{Frame, FrameWindow, InputLog, RunCache, Simulation};
use crate::level::Tick;
use crate::sim::{ActorId, PlayerInput, Scenario};

pub struct ComparisonRun {
    pub label: String,
    pub run_cache: RunCache,
    pub current_frame: Option<Arc<Frame>>,
    /// A pinned run keeps the input log that it was pinned with. Other runs share the player's
    /// input.
    is_pinned: bool,
    detector: Option<DivergenceDetector>,
}

#[derive(Clone)]
pub struct ComparisonSnapshot {
    pub label: String,
    pub frames: FrameWindow,
    pub is_pinned: bool,
    pub divergence: Divergence,
}

/// Whether and when a comparison run diverges from the main run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Divergence {
    /// No difference in the ticks compared so far.
    Unknown,
    /// No difference in any tick of either run.
    Identical,
    /// The first tick at which an actor common to both runs differs in position or status.
    DiffersAt(Tick),
}

impl ComparisonRun {
    pub fn new(label: String, run_cache: RunCache) -> Self {
        Self { label, run_cache, current_frame: None, is_pinned: false, detector: None }
    }

    pub fn new_pinned(run_cache: RunCache) -> Self {
        Self { is_pinned: true, ..Self::new("Pinned".into(), run_cache) }
    }

    /// Records the `input` that the player gave to the main run, and resets the divergence search.
    pub fn record_input(&mut self, input: PlayerInput) {
        if let Some(frame) =
            self.current_frame.as_ref().filter(|frame| !self.is_pinned && !frame.world.is_over)
        {
            self.run_cache.record_input(frame, input);
        }
        self.reset_divergence();
    }

    /// Restarts with a new `input_log`, unless the run is pinned.
    pub fn restart_run(&mut self, input_log: &InputLog) {
        if !self.is_pinned {
            self.run_cache = RunCache::new(self.run_cache.scenario().clone(), input_log.clone());
            self.current_frame = None;
        }
    }

    /// Discards the divergence search. Call this whenever the main run changes.
    pub fn reset_divergence(&mut self) {
        self.detector = None;
    }

    /// Steps both runs in lockstep until they diverge or reach `end_tick`. Returns `false` if
    /// interrupted.
    pub fn find_divergence(
        &mut self,
        main_cache: &RunCache,
        end_tick: Tick,
        should_continue: CancelCheck,
    ) -> bool {
        let detector = self
            .detector
            .get_or_insert_with(|| DivergenceDetector::new([main_cache, &self.run_cache]));
        while detector.divergence() == Divergence::Unknown && detector.tick < end_tick {
            if !should_continue() {
                return false;
            }
            detector.step();
        }
        true
    }

    pub fn build_snapshot(&self) -> Option<ComparisonSnapshot> {
        Some(ComparisonSnapshot {
            label: self.label.clone(),
            frames: self.run_cache.build_frame_window(self.current_frame.clone()?),
            is_pinned: self.is_pinned,
            divergence: self
                .detector
                .as_ref()
                .map_or(Divergence::Unknown, DivergenceDetector::divergence),
        })
    }
}

struct DivergenceDetector {
    simulations: [Simulation; 2],
    /// The IDs of the actors that have the same name in both runs.
    actor_pairs: Vec<[ActorId; 2]>,
    tick: Tick,
}

impl DivergenceDetector {
    fn new(run_caches: [&RunCache; 2]) -> Self {
        let [main_scenario, other_scenario]: [&Scenario; 2] =
            run_caches.map(|run_cache| &**run_cache.scenario());
        let ids_by_name: FxHashMap<&str, ActorId> =
            other_scenario.ids().map(|id| (other_scenario.name(id), id)).collect();
        Self {
            simulations: run_caches.map(|run_cache| {
                Simulation::with_input_log(
                    run_cache.scenario().clone(),
                    run_cache.input_log().clone(),
                )
            }),
            actor_pairs: main_scenario
                .ids()
                .filter_map(|id| Some([id, *ids_by_name.get(main_scenario.name(id))?]))
                .collect(),
            tick: 0,
        }
    }

    fn step(&mut self) {
        self.tick += 1;
        self.simulations
            .iter_mut()
            .filter(|simulation| !simulation.world().is_over)
            .for_each(Simulation::step);
    }

    fn divergence(&self) -> Divergence {
        if self.has_diverged() {
            Divergence::DiffersAt(self.tick)
        } else if self.is_finished() {
            Divergence::Identical
        } else {
            Divergence::Unknown
        }
    }

    fn has_diverged(&self) -> bool {
        let [main_states, other_states] =
            self.simulations.each_ref().map(|simulation| &simulation.world().actor_states);
        self.actor_pairs.iter().any(|&[a, b]| {
            (main_states[a].position, main_states[a].status)
                != (other_states[b].position, other_states[b].status)
        })
    }

    fn is_finished(&self) -> bool {
        self.simulations.iter().all(|simulation| {
            simulation.is_finished(Some(simulation.scenario().level.rules.max_ticks))
        })
    }
}
