//! Playback: tracks the displayed tick and computes what is needed to display it.
//!
//! It has no clock. The caller sends [`PlaybackCommand`]s, calls [`Playback::complete_seek`] and
//! [`Playback::precompute_results`] within its own time budget, and draws the [`PlaybackSnapshot`].

use std::sync::Arc;

use super::comparison::ComparisonRun;
use super::run_cache::CancelCheck;
use super::{Breakpoint, ComparisonSnapshot, Frame, FrameWindow, InputLog, RunCache};
use crate::level::{Level, Tick};
use crate::sim::{ActorId, Explanation, PlayerInput, Scenario};

/// The maximum preview length after the displayed tick, regardless of the level's tick limit.
const MAX_PREVIEW_TICKS: Tick = 1_000_000;

/// The player's current input.
#[derive(Clone, Copy, Debug, Default)]
pub struct LiveInput {
    pub input: PlayerInput,
    /// Whether a key or the mouse was used, which overrides the recorded input.
    pub overrides_log: bool,
}

pub enum PlaybackCommand {
    /// Re-runs an edited level to the same tick. `None` while the level has errors.
    Load(Option<Level>),
    /// Seeks to tick 0 with this input log.
    Restart(InputLog),
    Seek(Tick),
    /// Seeks back by this many ticks.
    StepBack(Tick),
    /// Plays this many more ticks, unless a breakpoint is hit first.
    Play(Tick, LiveInput),
    /// Stops at the displayed tick.
    Pause,
    /// Seeks to the tick at which the run finishes.
    SeekToEnd,
    WatchActor(Option<ActorId>),
    /// Enables or disables the precomputation of future ticks.
    SetPreview(bool),
    SetBreakpoints(Vec<Breakpoint>),
    /// Keeps the current run, for comparison with later edits.
    PinRun,
    /// Replaces the comparison runs with runs of these labelled levels.
    SetComparisons(Vec<(String, Level)>),
}

/// All the playback state that is needed for drawing.
#[derive(Clone)]
pub struct PlaybackSnapshot {
    /// The displayed tick. A run that ended earlier stays at its last frame.
    pub tick: Tick,
    pub frames: FrameWindow,
    pub comparisons: Vec<ComparisonSnapshot>,
    /// The watched actor's decision for the next tick.
    pub explanation: Option<(ActorId, Arc<Explanation>)>,
    /// The description of the breakpoint that paused playback at this tick.
    pub pause_reason: Option<String>,
    /// Whether every run has ended.
    pub is_over: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum PendingSeek {
    Seek,
    Play,
    SeekToEnd,
}

#[derive(Default)]
pub struct Playback {
    run_cache: Option<RunCache>,
    /// Holds the input log while the level has errors and `run_cache` is `None`.
    input_log: InputLog,
    comparisons: Vec<ComparisonRun>,
    current_frame: Option<Arc<Frame>>,
    tick: Tick,
    /// Survives an edit that ends the run earlier, so that undoing the edit returns to this tick.
    target_tick: Tick,
    /// How `target_tick` is being approached. `None` once it is reached.
    pending_seek: Option<PendingSeek>,
    live_input: LiveInput,
    breakpoints: Vec<Breakpoint>,
    pause_reason: Option<String>,
    watched_actor: Option<ActorId>,
    explanation: Option<(ActorId, Arc<Explanation>)>,
    is_preview_enabled: bool,
}

impl Playback {
    pub fn apply_command(&mut self, command: PlaybackCommand) {
        match command {
            PlaybackCommand::Load(level) => {
                let input_log =
                    self.run_cache.take().map(|run_cache| run_cache.input_log().clone());
                self.input_log = input_log.unwrap_or_else(|| self.input_log.clone());
                self.reset_run_cache(level.map(|level| Arc::new(Scenario::new(level))));
            }
            PlaybackCommand::Restart(input_log) => {
                if self
                    .run_cache
                    .as_ref()
                    .is_none_or(|run_cache| *run_cache.input_log() != input_log)
                {
                    self.comparisons
                        .iter_mut()
                        .for_each(|comparison| comparison.restart_run(&input_log));
                    self.input_log = input_log;
                    let scenario =
                        self.run_cache.take().map(|run_cache| run_cache.scenario().clone());
                    self.reset_run_cache(scenario);
                }
                self.set_seek_target(0, PendingSeek::Seek);
            }
            PlaybackCommand::Seek(tick) => self.set_seek_target(tick, PendingSeek::Seek),
            PlaybackCommand::StepBack(tick_count) => self.set_seek_target(
                self.target_tick.min(self.tick).saturating_sub(tick_count),
                PendingSeek::Seek,
            ),
            PlaybackCommand::Play(tick_count, live_input) => {
                let start_tick = if self.pending_seek == Some(PendingSeek::Play) {
                    self.target_tick
                } else {
                    self.tick
                };
                // Preserve a tap that no tick has consumed yet.
                let pending_tap = self.live_input.input.tap.filter(|_| start_tick > self.tick);
                self.live_input = live_input;
                self.live_input.input.tap = live_input.input.tap.or(pending_tap);
                self.set_seek_target(start_tick.saturating_add(tick_count), PendingSeek::Play);
            }
            PlaybackCommand::Pause if self.current_frame.is_some() => {
                (self.target_tick, self.pending_seek) = (self.tick, None)
            }
            PlaybackCommand::Pause => self.set_seek_target(
                self.run_cache.as_ref().map_or(0, RunCache::progress_tick).min(self.target_tick),
                PendingSeek::Seek,
            ),
            PlaybackCommand::SeekToEnd => self.set_seek_target(self.tick, PendingSeek::SeekToEnd),
            PlaybackCommand::WatchActor(id) => (self.watched_actor, self.explanation) = (id, None),
            PlaybackCommand::SetPreview(is_preview_enabled) => {
                self.is_preview_enabled = is_preview_enabled
            }
            PlaybackCommand::SetBreakpoints(breakpoints) => self.breakpoints = breakpoints,
            PlaybackCommand::PinRun => {
                let recreate_cache = |run_cache: &RunCache| {
                    RunCache::new(run_cache.scenario().clone(), run_cache.input_log().clone())
                };
                self.comparisons = self
                    .run_cache
                    .iter()
                    .map(|run_cache| ComparisonRun::new_pinned(recreate_cache(run_cache)))
                    .collect();
            }
            PlaybackCommand::SetComparisons(levels) => {
                let input_log =
                    self.run_cache.as_ref().map_or(&self.input_log, RunCache::input_log);
                let create_cache =
                    |level| RunCache::new(Arc::new(Scenario::new(level)), input_log.clone());
                self.comparisons = levels
                    .into_iter()
                    .map(|(label, level)| ComparisonRun::new(label, create_cache(level)))
                    .collect();
            }
        }
    }

    fn reset_run_cache(&mut self, scenario: Option<Arc<Scenario>>) {
        self.run_cache = scenario.map(|scenario| RunCache::new(scenario, self.input_log.clone()));
        self.current_frame = None;
        self.explanation = None;
        self.pause_reason = None;
        self.pending_seek.get_or_insert(PendingSeek::Seek);
        self.comparisons.iter_mut().for_each(ComparisonRun::reset_divergence);
    }

    fn set_seek_target(&mut self, target_tick: Tick, pending_seek: PendingSeek) {
        self.target_tick = target_tick;
        self.pending_seek = Some(pending_seek);
        self.pause_reason = None;
    }

    /// Returns the tick reached so far and the target tick, while a seek is pending.
    pub fn seek_progress(&self) -> Option<(Tick, Tick)> {
        let run_cache = self.run_cache.as_ref()?;
        match self.pending_seek? {
            PendingSeek::SeekToEnd => {
                Some((run_cache.progress_tick(), run_cache.scenario().level.rules.max_ticks))
            }
            PendingSeek::Play => Some((self.tick, self.target_tick)),
            PendingSeek::Seek => Some((run_cache.progress_tick(), self.target_tick)),
        }
    }

    /// Reaches `target_tick`, and computes its trails and explanation. Returns `false` if
    /// interrupted.
    pub fn complete_seek(&mut self, should_continue: CancelCheck) -> bool {
        let is_complete = self.advance_to_target(should_continue).is_some();
        let (Some(run_cache), Some(frame)) = (&mut self.run_cache, &self.current_frame) else {
            return self.run_cache.is_none();
        };
        let watched_actor =
            self.watched_actor.filter(|id| id.index() < frame.world.actor_states.len());
        if let Some(id) =
            watched_actor.filter(|_| self.explanation.is_none() && !frame.world.is_over)
        {
            self.explanation = run_cache
                .explain_decision(frame, id)
                .map(|explanation| (id, Arc::new(explanation)));
        }
        if let Some(id) = watched_actor {
            run_cache.ensure_actor_plotted(id);
        }
        let tick = self.tick;
        is_complete
            && self
                .run_caches_mut()
                .all(|run_cache| run_cache.fill_frame_window(tick, should_continue))
    }

    /// Computes the metrics, the preview and the summaries. Returns `false` if interrupted.
    pub fn precompute_results(&mut self, should_continue: CancelCheck) -> bool {
        let tick = self.tick;
        let is_preview_enabled = self.is_preview_enabled;
        let horizon =
            if is_preview_enabled { tick.saturating_add(MAX_PREVIEW_TICKS) } else { tick };
        self.run_caches_mut()
            .all(|run_cache| run_cache.precompute_preview(tick, horizon, should_continue))
            && self.run_cache.as_ref().is_none_or(|main_cache| {
                self.comparisons.iter_mut().all(|comparison| {
                    comparison.find_divergence(main_cache, horizon, should_continue)
                })
            })
    }

    fn run_caches_mut(&mut self) -> impl Iterator<Item = &mut RunCache> {
        self.run_cache
            .iter_mut()
            .chain(self.comparisons.iter_mut().map(|comparison| &mut comparison.run_cache))
    }

    fn advance_to_target(&mut self, should_continue: CancelCheck) -> Option<()> {
        if self.pending_seek == Some(PendingSeek::SeekToEnd) {
            self.run_caches_mut()
                .all(|run_cache| run_cache.simulate_until_finished(Tick::MAX, should_continue))
                .then_some(())?;
            let last_tick =
                self.run_caches_mut().filter_map(|run_cache| Some(run_cache.summary()?.tick)).max();
            self.set_seek_target(last_tick.unwrap_or(0).max(self.tick), PendingSeek::Seek);
        }
        if self.pending_seek != Some(PendingSeek::Play) {
            self.seek_all_runs(self.target_tick, should_continue)?;
            self.pending_seek = None;
            return Some(());
        }
        self.seek_all_runs(self.tick, should_continue)?;
        while self.tick < self.target_tick && !self.is_over() && self.pause_reason.is_none() {
            should_continue().then_some(())?;
            self.play_tick()?;
        }
        self.target_tick = self.tick;
        self.pending_seek = None;
        Some(())
    }

    fn play_tick(&mut self) -> Option<()> {
        let run_cache = self.run_cache.as_mut()?;
        let previous_frame = self.current_frame.clone()?;
        let scenario = run_cache.scenario().clone();
        let is_live =
            self.live_input.overrides_log || self.tick >= run_cache.input_log().end_tick();
        if is_live && !scenario.players.is_empty() {
            if previous_frame.world.is_over {
                run_cache.record_input_after_end(self.tick + 1, self.live_input.input);
            } else {
                run_cache.record_input(&previous_frame, self.live_input.input);
            }
            self.comparisons
                .iter_mut()
                .for_each(|comparison| comparison.record_input(self.live_input.input));
            self.live_input.input.clear_presses();
        }
        self.seek_all_runs(self.tick + 1, &mut || true)?;
        let next_frame = self
            .current_frame
            .as_ref()
            .filter(|next_frame| next_frame.tick() > previous_frame.tick());
        self.pause_reason = next_frame.and_then(|next_frame| {
            self.breakpoints.iter().find_map(|breakpoint| {
                breakpoint.check_condition(&scenario, &previous_frame, next_frame)
            })
        });
        Some(())
    }

    /// Seeks every run to `tick`. If all end earlier, the displayed tick is the latest of their
    /// ends.
    fn seek_all_runs(&mut self, tick: Tick, should_continue: CancelCheck) -> Option<()> {
        let frame = self.run_cache.as_mut()?.seek(tick, should_continue)?;
        let mut latest_tick = frame.tick();
        for comparison in &mut self.comparisons {
            latest_tick = latest_tick.max(
                comparison
                    .current_frame
                    .insert(comparison.run_cache.seek(tick, should_continue)?)
                    .tick(),
            );
        }
        if !self
            .current_frame
            .as_ref()
            .is_some_and(|displayed_frame| Arc::ptr_eq(displayed_frame, &frame))
        {
            self.explanation = None;
        }
        self.current_frame = Some(frame);
        self.tick = latest_tick;
        Some(())
    }

    fn is_over(&self) -> bool {
        let mut frames = std::iter::once(&self.current_frame)
            .chain(self.comparisons.iter().map(|comparison| &comparison.current_frame));
        frames.all(|frame| frame.as_ref().is_some_and(|frame| frame.world.is_over))
    }

    /// Returns an upper bound on the memory held for rewinding. The benchmarks report it.
    pub fn estimate_memory_bytes(&self) -> usize {
        self.run_cache
            .iter()
            .chain(self.comparisons.iter().map(|comparison| &comparison.run_cache))
            .map(RunCache::estimate_memory_bytes)
            .sum()
    }

    /// Returns `None` while the level has errors, or has not yet been re-run to the displayed tick.
    pub fn build_snapshot(&self) -> Option<PlaybackSnapshot> {
        Some(PlaybackSnapshot {
            tick: self.tick,
            frames: self.run_cache.as_ref()?.build_frame_window(self.current_frame.clone()?),
            comparisons: self
                .comparisons
                .iter()
                .filter_map(ComparisonRun::build_snapshot)
                .collect(),
            explanation: self.explanation.clone(),
            pause_reason: self.pause_reason.clone(),
            is_over: self.is_over(),
        })
    }
}
