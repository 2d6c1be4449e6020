//! A forward-only simulation of a level.

use std::convert::Infallible;
use std::sync::Arc;

use super::cycle_detection::CycleDetector;
use super::{FirstCatches, Frame, InputLog};
use crate::level::{Level, Tick};
use crate::sim::{ActorId, Engine, Scenario, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    /// The run ended with no escape.
    Caught,
    /// The run ended with at least one escape.
    Escaped,
    TimeUp,
    /// The state repeats, with no catch in between.
    Endless {
        period: Tick,
    },
    /// An actor's decision failed. The [`World`] holds the error.
    Failed,
}

pub struct Simulation {
    pub engine: Engine,
    pub current_frame: Frame,
    pub input_log: InputLog,
    /// The actor whose explanation is recorded in each report.
    pub watched_actor: Option<ActorId>,
    pub first_catches: FirstCatches,
    cycle_detector: CycleDetector,
    cycle_period: Option<Tick>,
}

impl Simulation {
    /// `level` must have no validation errors.
    pub fn new(level: Level) -> Self {
        Self::with_input_log(Arc::new(Scenario::new(level)), InputLog::default())
    }

    pub fn with_input_log(scenario: Arc<Scenario>, input_log: InputLog) -> Self {
        let mut engine = Engine::new(scenario);
        let (world, report) = engine.start_run();
        let current_frame = Frame { world, report };
        let mut simulation = Self {
            engine,
            current_frame,
            input_log,
            watched_actor: None,
            first_catches: FirstCatches::default(),
            cycle_detector: CycleDetector::default(),
            cycle_period: None,
        };
        simulation.record_tick();
        simulation
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        self.engine.scenario()
    }

    pub fn world(&self) -> &World {
        &self.current_frame.world
    }

    pub fn step(&mut self) {
        let Frame { world, report } = &mut self.current_frame;
        let input = self.input_log.input_at(world.tick + 1);
        self.engine.step_with_explanation(world, &input, report, self.watched_actor);
        self.record_tick();
    }

    fn record_tick(&mut self) {
        self.first_catches.record_frame(&self.current_frame);
        // A level with no prey is never reported as endless, and runs to its tick limit.
        if self.cycle_period.is_none()
            && self.scenario().can_repeat()
            && !self.scenario().prey.is_empty()
        {
            self.cycle_period = self.cycle_detector.detect_cycle(
                &mut self.engine,
                &self.current_frame.world,
                &self.current_frame.report,
            );
        }
    }

    /// Returns whether the run is over or has reached `tick_limit`. If `tick_limit` is `None`, the
    /// level's limit applies, and a detected cycle also finishes the run.
    pub fn is_finished(&self, tick_limit: Option<Tick>) -> bool {
        let world = self.world();
        let scenario = self.scenario();
        world.is_over
            || world.tick >= tick_limit.unwrap_or(scenario.level.rules.max_ticks)
            || (tick_limit.is_none() && self.cycle_period.is_some())
    }

    /// Steps until [`Self::is_finished`].
    pub fn run_to_end(&mut self, tick_limit: Option<Tick>) -> Outcome {
        let Ok(()) = self.run_with_callback(tick_limit, |_| Ok::<_, Infallible>(()));
        self.outcome()
    }

    /// As [`Self::run_to_end`], but calls `on_tick` at every tick from the current one and stops at
    /// its first error.
    pub fn run_with_callback<E: Send>(
        &mut self,
        tick_limit: Option<Tick>,
        mut on_tick: impl FnMut(&Self) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let is_parallel = self.engine.is_parallel();
        let mut run_loop = || {
            on_tick(self)?;
            while !self.is_finished(tick_limit) {
                self.step();
                on_tick(self)?;
            }
            Ok(())
        };
        // Entering the thread pool once avoids parking and waking its threads on every tick.
        if is_parallel { rayon::scope(|_| run_loop()) } else { run_loop() }
    }

    /// Returns the outcome, assuming that the run stops at the current tick.
    pub fn outcome(&self) -> Outcome {
        match (self.world(), self.cycle_period) {
            (World { error: Some(_), .. }, _) => Outcome::Failed,
            (World { is_over: true, escape_count: 0, .. }, _) => Outcome::Caught,
            (World { is_over: true, .. }, _) => Outcome::Escaped,
            (_, Some(period)) => Outcome::Endless { period },
            _ => Outcome::TimeUp,
        }
    }
}
