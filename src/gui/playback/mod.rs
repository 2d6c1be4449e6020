//! The playback controller: a clock that requests ticks from the worker, and the latest snapshot.

mod analysis;
mod sync;
mod turn_based;
mod worker;

use crate::level::{Rules, Tick};
use crate::timeline::{Breakpoint, InputLog, LiveInput, PlaybackCommand, PlaybackSnapshot};
use crate::validation::ValidationIssue;
use analysis::LevelAnalysis;
use sync::WorkerSettings;
use turn_based::PendingStep;
use worker::{WorkerHandle, WorkerRequest, WorkerResponse};

/// The selectable playback rates, in ticks per second.
pub const RATES: [f64; 17] = [
    0.5,
    1.0,
    2.0,
    3.0,
    5.0,
    8.0,
    12.0,
    20.0,
    30.0,
    45.0,
    60.0,
    120.0,
    250.0,
    500.0,
    2000.0,
    10_000.0,
    f64::INFINITY,
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlaybackState {
    #[default]
    Paused,
    Forward,
    Backward,
}

pub struct PlaybackController {
    worker: WorkerHandle,
    sent_settings: WorkerSettings,
    response: WorkerResponse,
    /// A response whose `processed_count` is below this belongs to a level that is no longer open.
    epoch: u64,
    state: PlaybackState,
    /// The clock's position within the latest tick. Any excess over 1 is a backlog of ticks.
    phase: f64,
    /// The tick at which playback pauses automatically, and the minimum rate, in ticks per second,
    /// that reaches it in time.
    auto_pause: Option<(Tick, f64)>,
    pub rate: f64,
    pub breakpoints: Vec<Breakpoint>,
    /// The actor that the cell-entry breakpoint applies to. Stored by name, because an edit may
    /// change its index.
    pub breakpoint_actor_name: Option<String>,
    /// Whether the simulation waits for each of the player's moves.
    pub is_turn_based: bool,
    /// The steps entered so far for the next tick, in player order.
    pending_steps: Vec<PendingStep>,
    pub live_input: LiveInput,
}

impl PlaybackController {
    pub fn new(ctx: &egui::Context) -> Self {
        Self {
            worker: WorkerHandle::spawn(ctx),
            sent_settings: WorkerSettings::default(),
            response: WorkerResponse::default(),
            epoch: 0,
            state: PlaybackState::Paused,
            phase: 1.0,
            auto_pause: None,
            rate: Rules::default().ticks_per_second,
            breakpoints: Vec::new(),
            breakpoint_actor_name: None,
            is_turn_based: false,
            pending_steps: Vec::new(),
            live_input: LiveInput::default(),
        }
    }

    /// Resets the controller for another level.
    pub fn reset(&mut self, rate: f64, input_log: InputLog) {
        for command in [
            PlaybackCommand::Load(None),
            PlaybackCommand::SetComparisons(Vec::new()),
            PlaybackCommand::Restart(input_log),
        ] {
            self.send_command(command);
        }
        (self.response, self.epoch, self.sent_settings.revision) =
            (WorkerResponse::default(), self.worker.sent_count() + 1, None);
        self.state = PlaybackState::Paused;
        self.phase = 1.0;
        self.is_turn_based = false;
        self.rate = if rate > 0.0 { rate.max(RATES[0]) } else { RATES[0] };
        (self.breakpoints, self.breakpoint_actor_name) = Default::default();
        self.clear_presses();
    }

    pub fn send_command(&self, command: PlaybackCommand) {
        self.worker.send(WorkerRequest::Command(Box::new(command)));
    }

    pub fn snapshot(&self) -> Option<&PlaybackSnapshot> {
        self.response.snapshot.as_ref()
    }

    pub fn tick(&self) -> Tick {
        self.snapshot().map_or(0, |snapshot| snapshot.tick)
    }

    /// Returns whether the displayed simulation is at its final tick.
    pub fn is_over(&self) -> bool {
        self.snapshot().is_some_and(|snapshot| snapshot.is_over)
    }

    pub fn issues(&self) -> &[ValidationIssue] {
        &self.response.issues
    }

    pub fn analysis(&self) -> &LevelAnalysis {
        &self.response.analysis
    }

    /// While the level is being solved: the completed fraction.
    pub fn solver_progress(&self) -> Option<f32> {
        self.response.solver_progress
    }

    pub fn cancel_solving(&self) {
        self.worker.cancel_solving();
    }

    pub fn restart_solving(&mut self) {
        self.sent_settings.revision = None;
    }

    /// During a slow seek while paused: the current tick and the target tick.
    pub fn seek_progress(&self) -> Option<(Tick, Tick)> {
        self.response.seek_progress.filter(|_| self.state == PlaybackState::Paused)
    }

    pub fn state(&self) -> PlaybackState {
        self.state
    }

    pub fn is_playing(&self) -> bool {
        self.state != PlaybackState::Paused
    }

    pub fn has_player(&self) -> bool {
        self.snapshot().is_some_and(|snapshot| !snapshot.frames.scenario.players.is_empty())
    }

    /// Returns whether the worker has processed every request and finished seeking.
    pub fn is_up_to_date(&self) -> bool {
        self.response.processed_count >= self.worker.sent_count()
            && self.response.seek_progress.is_none()
    }

    pub fn is_idle(&self) -> bool {
        self.is_up_to_date() && self.response.is_idle
    }

    /// The interpolation fraction within the latest tick, from 0 to 1. It is 1 while paused.
    pub fn tick_fraction(&self) -> f64 {
        match self.state {
            PlaybackState::Forward if self.is_up_to_date() && self.rate.is_finite() => {
                self.phase.clamp(0.0, 1.0)
            }
            PlaybackState::Backward if self.rate.is_finite() => {
                if self.is_up_to_date() {
                    self.phase.clamp(0.0, 1.0)
                } else {
                    0.0
                }
            }
            _ => 1.0,
        }
    }

    pub fn set_state(&mut self, state: PlaybackState) {
        if state == PlaybackState::Forward && self.is_over() {
            // A finished game is replayed, until a new key press overrides the recorded input.
            self.clear_presses();
            self.send_command(PlaybackCommand::Seek(0));
        } else if state == PlaybackState::Forward {
            // Clears the reason for the last pause.
            self.send_command(PlaybackCommand::Play(0, self.live_input));
        } else if self.is_playing() {
            self.send_command(PlaybackCommand::Pause);
        }
        self.state = state;
        self.phase = 1.0;
        self.auto_pause = None;
    }

    /// Plays up to `tick`, above the current rate if that would take longer than
    /// `MAX_DURATION_SECONDS`.
    pub fn play_until(&mut self, tick: Tick) {
        const MAX_DURATION_SECONDS: f64 = 8.0;
        if tick <= self.tick() {
            return self.pause_and_seek(PlaybackCommand::Seek(tick));
        }
        self.set_state(PlaybackState::Forward);
        self.auto_pause = Some((tick, (tick - self.tick()) as f64 / MAX_DURATION_SECONDS));
    }

    /// The tick at which playback will pause automatically.
    pub fn auto_pause_tick(&self) -> Option<Tick> {
        self.auto_pause.filter(|_| self.is_playing()).map(|(tick, _)| tick)
    }

    /// Plays from tick 0 up to `end_tick` or, if that is `None`, to the end.
    pub fn play_from_start(&mut self, end_tick: Option<Tick>) {
        self.pause_and_seek(PlaybackCommand::Seek(0));
        // The displayed snapshot is about to be replaced, so its tick must not affect how playback
        // starts.
        self.response.snapshot = self.response.snapshot.take().map(|snapshot| PlaybackSnapshot {
            tick: 0,
            is_over: false,
            ..snapshot
        });
        match end_tick {
            Some(tick) => self.play_until(tick),
            None => self.set_state(PlaybackState::Forward),
        }
    }

    /// Pauses playback, then sends the seek `command`.
    pub fn pause_and_seek(&mut self, command: PlaybackCommand) {
        // Input entered for this tick must not truncate the input log at another tick.
        (self.live_input, self.pending_steps) = Default::default();
        self.set_state(PlaybackState::Paused);
        self.send_command(command);
    }

    pub fn step_forward(&mut self) {
        self.set_state(PlaybackState::Paused);
        self.play_ticks(1);
    }

    fn play_ticks(&mut self, tick_count: Tick) {
        self.commit_pending_steps();
        self.send_command(PlaybackCommand::Play(tick_count, self.live_input));
        self.clear_presses();
    }

    /// Clears key presses, which apply once. Held keys are read again in each frame.
    fn clear_presses(&mut self) {
        self.live_input.overrides_log = false;
        self.live_input.input.clear_presses();
        self.live_input.input.fire = false;
        self.pending_steps.clear();
    }

    pub fn change_rate(&mut self, is_faster: bool) {
        let next_rate = if is_faster {
            RATES.iter().find(|&&rate| rate > self.rate)
        } else {
            RATES.iter().rfind(|&&rate| rate < self.rate)
        };
        self.rate = next_rate.copied().unwrap_or(self.rate);
    }

    /// Advances the clock by `seconds`. Returns whether a repaint is needed.
    fn advance_clock(&mut self, seconds: f64) -> bool {
        /// For the unlimited rate: more ticks than the worker can simulate before the next request.
        const UNLIMITED_TICKS: Tick = 1 << 40;
        let Some(snapshot) = self.snapshot().filter(|_| self.is_playing()) else { return false };
        let (end_tick, min_rate) = self.auto_pause.unwrap_or((Tick::MAX, 0.0));
        let tick = snapshot.tick;
        let must_stop =
            snapshot.is_over || snapshot.pause_reason.is_some() || snapshot.tick >= end_tick;
        let is_acknowledged = self.response.processed_count >= self.worker.sent_count();
        let is_up_to_date = self.is_up_to_date();
        // The backlog is capped, so a level that cannot keep up with the rate drops the excess.
        let elapsed_ticks = self.rate.max(min_rate) * seconds;
        let max_backlog = 1.0 + elapsed_ticks + self.rate * 0.1;

        if self.state == PlaybackState::Backward {
            self.phase = (self.phase - elapsed_ticks).max(-max_backlog);
            if is_up_to_date && tick == 0 {
                self.set_state(PlaybackState::Paused);
            } else if is_up_to_date && self.phase < 0.0 {
                let tick_count = (-self.phase).ceil().min(tick as f64);
                self.send_command(PlaybackCommand::StepBack(tick_count as Tick));
                self.phase = (self.phase + tick_count).max(0.0);
            }
            return true;
        }

        self.phase = (self.phase + elapsed_ticks).min(max_backlog);
        if self.phase < 1.0 {
        } else if must_stop && is_acknowledged {
            self.state = PlaybackState::Paused;
            self.phase = 1.0;
        } else if self.is_turn_based && self.has_player() && is_up_to_date {
            return self.try_play_turn();
        } else if self.rate.is_infinite() && is_acknowledged && (is_up_to_date || self.has_player())
        {
            self.play_ticks(UNLIMITED_TICKS.min(end_tick - tick));
            self.phase = 1.0;
        } else if self.rate.is_finite() && is_up_to_date {
            let tick_count = self.phase.floor();
            self.play_ticks((tick_count as Tick).min(end_tick - tick));
            self.phase -= tick_count;
        } else if self.rate.is_finite()
            && is_acknowledged
            && self
                .response
                .seek_progress
                .is_some_and(|(_, target_tick)| target_tick >= UNLIMITED_TICKS)
        {
            self.send_command(PlaybackCommand::Pause);
        }
        true
    }
}
