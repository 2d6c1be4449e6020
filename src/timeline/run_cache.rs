//! A seekable run: returns the frame of any tick, in bounded memory.

use std::sync::Arc;

use super::keyframes::KeyframeCache;
use super::{FirstCatches, Frame, InputLog, RunMetrics, RunSummary, Simulation};
use crate::level::Tick;
use crate::sim::{ActorId, Explanation, PlayerInput, Scenario};

/// Polled before each tick. Returning `false` suspends the operation; a later call resumes it.
pub type CancelCheck<'a> = &'a mut dyn FnMut() -> bool;

pub struct RunCache {
    /// Simulates each tick once, in order, and feeds `metrics`.
    lookahead: Simulation,
    /// The working frame for re-simulating ticks that are not cached.
    replay_frame: Option<Frame>,
    keyframes: KeyframeCache,
    metrics: RunMetrics,
    /// The summary at the first finish and, if playback continues past it until the run is over, a
    /// second one.
    summaries: Vec<RunSummary>,
}

/// The frames and results of a run around one tick. Shares its memory with the `RunCache`.
#[derive(Clone)]
pub struct FrameWindow {
    pub scenario: Arc<Scenario>,
    /// Oldest first, up to the tick before `current`.
    pub past: Vec<Arc<Frame>>,
    pub current: Arc<Frame>,
    pub future: Vec<Arc<Frame>>,
    pub metrics: RunMetrics,
    /// `metrics` is complete up to this tick.
    pub last_known_tick: Tick,
    /// Complete up to `last_known_tick`.
    pub first_catches: FirstCatches,
    pub summary: Option<RunSummary>,
    pub input_log: InputLog,
}

impl RunCache {
    pub fn new(scenario: Arc<Scenario>, input_log: InputLog) -> Self {
        let lookahead = Simulation::with_input_log(scenario.clone(), input_log);
        let keyframes = KeyframeCache::new(scenario.clone(), &lookahead.current_frame);
        let metrics = RunMetrics::new(&scenario, None);
        let mut run_cache =
            Self { lookahead, replay_frame: None, keyframes, metrics, summaries: Vec::new() };
        run_cache.record_lookahead_tick();
        run_cache
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        self.lookahead.scenario()
    }

    pub fn input_log(&self) -> &InputLog {
        &self.lookahead.input_log
    }

    pub fn summary(&self) -> Option<&RunSummary> {
        self.summaries.last()
    }

    /// Returns the tick that the current operation has reached.
    pub fn progress_tick(&self) -> Tick {
        self.replay_frame.as_ref().map_or(self.lookahead.current_frame.tick(), Frame::tick)
    }

    /// Returns the frame of `tick`, or the last frame if the run ends earlier. Returns `None` if
    /// interrupted.
    pub fn seek(&mut self, tick: Tick, should_continue: CancelCheck) -> Option<Arc<Frame>> {
        self.keyframes.set_centre_tick(tick);
        let frame = self.compute_frame(tick, should_continue)?;
        self.keyframes.set_centre_tick(frame.tick());
        Some(frame)
    }

    fn compute_frame(&mut self, tick: Tick, should_continue: CancelCheck) -> Option<Arc<Frame>> {
        let cached_frame = self.keyframes.find_latest_frame(tick)?.clone();
        let resumable_ticks = cached_frame.tick()..=tick;
        if cached_frame.tick() == tick || cached_frame.world.is_over {
            return Some(cached_frame);
        }
        // Stepping `lookahead` also records metrics, so it is preferred whenever it is no slower.
        if resumable_ticks.contains(&self.lookahead.current_frame.tick()) {
            self.replay_frame = None;
            self.simulate_until(tick, should_continue).then_some(())?;
            self.keyframes.insert_if_needed(&self.lookahead.current_frame);
        } else {
            let resumed_frame =
                self.replay_frame.take().filter(|frame| resumable_ticks.contains(&frame.tick()));
            let frame = self
                .replay_frame
                .insert(resumed_frame.unwrap_or_else(|| Frame::clone(&cached_frame)));
            while frame.tick() < tick && !frame.world.is_over {
                let input = should_continue()
                    .then(|| self.lookahead.input_log.input_at(frame.tick() + 1))?;
                self.lookahead.engine.step(&mut frame.world, &input, &mut frame.report);
                self.keyframes.insert_if_needed(frame);
            }
            self.keyframes.insert_if_needed(frame);
        }
        self.keyframes.find_latest_frame(tick).cloned()
    }

    fn step_lookahead(&mut self) {
        self.lookahead.step();
        self.keyframes.insert_if_needed(&self.lookahead.current_frame);
        self.record_lookahead_tick();
    }

    fn record_lookahead_tick(&mut self) {
        self.metrics.record_frame(self.lookahead.scenario(), &self.lookahead.current_frame);
        // Playback can continue past the tick limit, and a catch there needs a new summary.
        if self.lookahead.world().is_over
            || (self.summaries.is_empty() && self.lookahead.is_finished(None))
        {
            self.summaries.push(self.lookahead.build_summary());
        }
    }

    /// Caches the displayed frames up to `end_tick` or the end of the displayed range. Returns
    /// `false` if interrupted.
    pub fn fill_frame_window(&mut self, end_tick: Tick, should_continue: CancelCheck) -> bool {
        let displayed_ticks = self.keyframes.displayed_ticks();
        let mut tick = self.keyframes.find_first_missing_tick(*displayed_ticks.start());
        while tick <= end_tick.min(*self.keyframes.displayed_ticks().end()) {
            let Some(frame) = self.compute_frame(tick, should_continue) else { return false };
            self.keyframes.insert_if_needed(&frame);
            if frame.world.is_over {
                break;
            }
            tick = self.keyframes.find_first_missing_tick(tick + 1);
        }
        true
    }

    /// Computes the metrics up to `tick`, the preview paths after it, and the summary if the run
    /// finishes by `horizon`. Returns `false` if interrupted.
    pub fn precompute_preview(
        &mut self,
        tick: Tick,
        horizon: Tick,
        should_continue: CancelCheck,
    ) -> bool {
        /// Preview paths end at the summary's tick, but extend at least this far past `tick`.
        const MIN_PREVIEW_TICKS: Tick = 64;
        let last_displayed_tick = horizon.min(*self.keyframes.displayed_ticks().end());
        if !(self.simulate_until(tick, should_continue)
            && self.simulate_until_finished(last_displayed_tick, should_continue))
        {
            return false;
        }
        let last_preview_tick = self.summary().map_or(last_displayed_tick, |summary| {
            summary.tick.max(tick.saturating_add(MIN_PREVIEW_TICKS))
        });
        self.fill_frame_window(last_preview_tick.min(last_displayed_tick), should_continue)
            && self.simulate_until_finished(horizon, should_continue)
    }

    /// Steps `lookahead` until the summary is known or `end_tick` is reached. Returns `false` if
    /// interrupted.
    pub fn simulate_until_finished(
        &mut self,
        end_tick: Tick,
        should_continue: CancelCheck,
    ) -> bool {
        while self.summaries.is_empty() && self.lookahead.current_frame.tick() < end_tick {
            if !should_continue() {
                return false;
            }
            self.step_lookahead();
        }
        true
    }

    /// Steps `lookahead` up to `tick`, so that `metrics` covers it. Returns `false` if interrupted.
    pub fn simulate_until(&mut self, tick: Tick, should_continue: CancelCheck) -> bool {
        while self.lookahead.current_frame.tick() < tick && !self.lookahead.world().is_over {
            if !should_continue() {
                return false;
            }
            self.step_lookahead();
        }
        true
    }

    /// Records the player's `input` for the tick after `frame`. If that changes the input log, the
    /// run branches there.
    pub fn record_input(&mut self, frame: &Frame, input: PlayerInput) {
        let tick = frame.tick();
        let input_log = &mut self.lookahead.input_log;
        let is_branch = input_log.input_at(tick + 1) != input || input_log.end_tick() > tick + 1;
        input_log.record_input(tick + 1, input);
        if is_branch {
            self.keyframes.remove_after(tick);
            self.replay_frame = None;
            if self.lookahead.current_frame.tick() > tick {
                self.lookahead.current_frame = frame.clone();
                self.lookahead.first_catches.remove_after(tick);
                self.metrics.remove_after(tick);
                self.summaries.retain(|summary| summary.tick <= tick);
            }
        }
    }

    /// Records input for a `tick` after this run has ended, for comparison runs that are still in
    /// progress.
    pub fn record_input_after_end(&mut self, tick: Tick, input: PlayerInput) {
        self.lookahead.input_log.record_input(tick, input);
    }

    /// Adds actor `id` to the plotted actors if it is missing, which restarts `lookahead`.
    pub fn ensure_actor_plotted(&mut self, id: ActorId) {
        if !self.metrics.plotted_actors.contains(&id) {
            self.lookahead =
                Simulation::with_input_log(self.scenario().clone(), self.input_log().clone());
            self.metrics = RunMetrics::new(self.scenario(), Some(id));
            self.summaries.clear();
            self.record_lookahead_tick();
        }
    }

    /// Returns the decision of actor `id` for the tick after `frame`.
    pub fn explain_decision(&mut self, frame: &Frame, id: ActorId) -> Option<Explanation> {
        let input = self.input_log().input_at(frame.tick() + 1);
        self.lookahead.engine.explain_move(&frame.world, &input, id)
    }

    pub fn build_frame_window(&self, current: Arc<Frame>) -> FrameWindow {
        let [past, future] = self.keyframes.adjacent_frames(current.tick());
        FrameWindow {
            scenario: self.scenario().clone(),
            past,
            current,
            future,
            metrics: self.metrics.clone(),
            last_known_tick: self.lookahead.current_frame.tick(),
            first_catches: self.lookahead.first_catches.clone(),
            summary: self.summary().cloned(),
            input_log: self.input_log().clone(),
        }
    }

    /// Returns an upper bound on the memory held for rewinding. A test checks it against its limit.
    pub fn estimate_memory_bytes(&self) -> usize {
        self.keyframes.estimate_memory_bytes() + self.metrics.estimate_memory_bytes()
    }
}

impl FrameWindow {
    /// Returns the frame of `tick`, if it is in this window.
    pub fn frame_at(&self, tick: Tick) -> Option<&Arc<Frame>> {
        let first_tick = self.current.tick() - self.past.len() as Tick;
        self.past
            .iter()
            .chain([&self.current])
            .chain(&self.future)
            .nth(tick.checked_sub(first_tick)? as usize)
    }
}
