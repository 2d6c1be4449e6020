//! The worker thread that simulates the level, so that a slow tick never blocks a frame.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::analysis::LevelAnalysis;
use crate::level::{Level, Tick};
use crate::solver::{self, SolveError, SolvedGame};
use crate::timeline::{Playback, PlaybackCommand, PlaybackSnapshot};
use crate::validation::{self, ValidationIssue};

/// The maximum seek time between responses while the UI is waiting for one.
const SEEK_BUDGET: Duration = Duration::from_millis(12);
/// The time allowed for the preview before the first response to a new request.
const PREVIEW_BUDGET: Duration = Duration::from_millis(3);
const BACKGROUND_BUDGET: Duration = Duration::from_millis(60);
/// The slower validation runs once no edit has arrived for this long.
const VALIDATION_DEBOUNCE: Duration = Duration::from_millis(120);

pub struct LoadRequest {
    pub level: Level,
    /// The base directory of the level's image paths.
    pub asset_directory: PathBuf,
    pub is_solution_requested: bool,
}

pub enum WorkerRequest {
    Load(Box<LoadRequest>),
    Command(Box<PlaybackCommand>),
    /// Whether to measure the analytic solutions' predictions, which takes one simulation each.
    SetMeasuring(bool),
}

#[derive(Clone, Default)]
pub struct WorkerResponse {
    /// The number of requests that the worker has processed.
    pub processed_count: u64,
    pub snapshot: Option<PlaybackSnapshot>,
    /// During a seek: the current tick and the target tick.
    pub seek_progress: Option<(Tick, Tick)>,
    /// While the level is being solved for perfect play: the completed fraction.
    pub solver_progress: Option<f32>,
    pub issues: Arc<[ValidationIssue]>,
    pub analysis: LevelAnalysis,
    /// The time from the latest request to its first response.
    pub latency: Duration,
    pub is_idle: bool,
}

#[derive(Default)]
struct SharedState {
    sent_count: AtomicU64,
    /// The sequence numbers of the latest `Load` request and of the latest list of comparison runs.
    latest_load_sequence: AtomicU64,
    latest_comparisons_sequence: AtomicU64,
    /// Solving is cancelled for requests up to this sequence number.
    cancelled_sequence: AtomicU64,
    response: Mutex<Option<WorkerResponse>>,
    response_ready: Condvar,
    /// Responses that the UI no longer needs. The worker drops them, because freeing thousands of
    /// frames is slow.
    retired_responses: Mutex<Vec<WorkerResponse>>,
}

pub struct WorkerHandle {
    sender: Sender<WorkerRequest>,
    shared: Arc<SharedState>,
}

impl WorkerHandle {
    pub fn spawn(ctx: &egui::Context) -> Self {
        let (sender, receiver) = channel();
        let shared = Arc::<SharedState>::default();
        let ctx = ctx.clone();
        let worker_shared = shared.clone();
        std::thread::spawn(move || {
            PlaybackWorker {
                receiver,
                shared: worker_shared,
                ctx,
                playback: Playback::default(),
                response: WorkerResponse::default(),
                pending_validation: None,
                pending_measurement: None,
                is_measuring: false,
            }
            .run_loop()
        });
        Self { sender, shared }
    }

    pub fn send(&self, request: WorkerRequest) {
        match &request {
            WorkerRequest::Load(_) => {
                self.shared.latest_load_sequence.store(self.sent_count() + 1, Relaxed)
            }
            WorkerRequest::Command(command)
                if matches!(**command, PlaybackCommand::SetComparisons(_)) =>
            {
                self.shared.latest_comparisons_sequence.store(self.sent_count() + 1, Relaxed);
            }
            _ => {}
        }
        if self.sender.send(request).is_ok() {
            self.shared.sent_count.fetch_add(1, Relaxed);
        }
    }

    pub fn retire_response(&self, response: WorkerResponse) {
        self.shared.retired_responses.lock().unwrap_or_else(PoisonError::into_inner).push(response);
    }

    pub fn cancel_solving(&self) {
        self.shared.cancelled_sequence.store(self.sent_count(), Relaxed);
    }

    pub fn sent_count(&self) -> u64 {
        self.shared.sent_count.load(Relaxed)
    }

    /// Returns the latest unread response. Blocks for up to `timeout` until a response acknowledges
    /// every sent request.
    pub fn take_response(&self, timeout: Duration) -> Option<WorkerResponse> {
        let response = self.shared.response.lock().unwrap_or_else(PoisonError::into_inner);
        let is_stale = |response: &mut Option<WorkerResponse>| {
            response.as_ref().is_none_or(|response| response.processed_count < self.sent_count())
        };
        self.shared.response_ready.wait_timeout_while(response, timeout, is_stale).ok()?.0.take()
    }
}

struct PlaybackWorker {
    receiver: Receiver<WorkerRequest>,
    shared: Arc<SharedState>,
    ctx: egui::Context,
    playback: Playback,
    response: WorkerResponse,
    /// The level that awaits the slower validation, with its asset directory and load time.
    pending_validation: Option<(Level, PathBuf, Instant)>,
    /// The validated level, until its predictions are measured.
    pending_measurement: Option<Level>,
    is_measuring: bool,
}

impl PlaybackWorker {
    /// Runs until the UI drops its `WorkerHandle`.
    fn run_loop(mut self) {
        let mut has_work = false;
        loop {
            let timeout = match &self.pending_validation {
                _ if has_work => Duration::ZERO,
                Some((.., load_time)) => VALIDATION_DEBOUNCE.saturating_sub(load_time.elapsed()),
                None => Duration::MAX,
            };
            let first_request = match self.receiver.recv_timeout(timeout) {
                Err(RecvTimeoutError::Disconnected) => return,
                first_request => first_request.ok(),
            };
            let start_time = Instant::now();
            let has_new_request = first_request.is_some();
            let requests = first_request.into_iter().chain(self.receiver.try_iter()).collect();
            self.handle_requests(requests);
            has_work = !self.run_time_slice(if has_new_request {
                PREVIEW_BUDGET
            } else {
                BACKGROUND_BUDGET
            });
            if has_new_request {
                self.response.latency = start_time.elapsed();
            } else if let Some((level, asset_directory, _)) = self
                .pending_validation
                .take_if(|(.., load_time)| load_time.elapsed() >= VALIDATION_DEBOUNCE)
            {
                self.response.issues = validation::find_issues(&level, &asset_directory).into();
                self.pending_measurement = Some(level);
            }
            if let Some(level) = self.pending_measurement.take_if(|_| self.is_measuring) {
                self.response.analysis.measure_predictions(&level);
            }
            self.response.is_idle = !has_work && self.pending_validation.is_none();
            self.publish_response();
        }
    }

    fn handle_requests(&mut self, requests: Vec<WorkerRequest>) {
        let latest_load_index =
            requests.iter().rposition(|request| matches!(request, WorkerRequest::Load(_)));
        for (index, request) in requests.into_iter().enumerate() {
            match request {
                WorkerRequest::Load(load_request) if Some(index) == latest_load_index => {
                    self.load_level(*load_request)
                }
                WorkerRequest::Load(_) => {}
                WorkerRequest::Command(command) => self.apply_command(*command),
                WorkerRequest::SetMeasuring(is_measuring) => self.is_measuring = is_measuring,
            }
            self.response.processed_count += 1;
        }
    }

    fn apply_command(&mut self, mut command: PlaybackCommand) {
        if let PlaybackCommand::SetComparisons(comparisons) = &mut command {
            comparisons.retain(|(_, level)| {
                !level.needs_solving()
                    || matches!(
                        self.solve_level(level, |shared| &shared.latest_comparisons_sequence),
                        Some(Ok(_))
                    )
            });
        }
        self.playback.apply_command(command);
    }

    fn load_level(
        &mut self,
        LoadRequest { level, asset_directory, is_solution_requested }: LoadRequest,
    ) {
        self.pending_measurement = None;
        let errors = validation::find_errors(&level);
        let mut can_run = errors.is_empty();
        let mut analysis =
            if can_run { LevelAnalysis::from_level(&level) } else { LevelAnalysis::default() };
        let needs_solution = level.needs_solving();
        if can_run && (needs_solution || is_solution_requested) {
            self.response.analysis.solved_game = None;
            let Some(solution) = self.solve_level(&level, |shared| &shared.latest_load_sequence)
            else {
                return;
            };
            can_run = solution.is_ok() || !needs_solution;
            analysis.solved_game = Some(solution);
        }
        self.playback.apply_command(PlaybackCommand::Load(can_run.then(|| level.clone())));
        let warnings = self.response.issues.iter().filter(|issue| !issue.is_error()).cloned();
        self.response.issues = errors.into_iter().chain(warnings).collect();
        self.response.analysis = analysis;
        self.pending_validation = Some((level, asset_directory, Instant::now()));
    }

    /// Solves `level` in advance, because solving in the first tick could neither report progress
    /// nor be cancelled. Returns `None` if a later request of the same kind superseded it.
    fn solve_level(
        &mut self,
        level: &Level,
        latest_sequence: fn(&SharedState) -> &AtomicU64,
    ) -> Option<Result<Arc<SolvedGame>, SolveError>> {
        let shared = self.shared.clone();
        let sequence = self.response.processed_count + 1;
        let mut last_publish_time = Instant::now();
        let is_outdated = || latest_sequence(&shared).load(Relaxed) > sequence;
        let solution = solver::solve(level, &mut |fraction| {
            if last_publish_time.elapsed() > BACKGROUND_BUDGET {
                self.response.solver_progress = Some(fraction);
                self.response.latency = last_publish_time.elapsed();
                last_publish_time = Instant::now();
                self.publish_response();
            }
            let should_abort = is_outdated() || shared.cancelled_sequence.load(Relaxed) >= sequence;
            if should_abort { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        self.response.solver_progress = None;
        (solution.is_ok() || !is_outdated()).then_some(solution)
    }

    /// Seeks, then precomputes for up to `lookahead_budget`. Returns whether all work is done. Any
    /// new request interrupts it.
    fn run_time_slice(&mut self, lookahead_budget: Duration) -> bool {
        let shared = &self.shared;
        let processed_count = self.response.processed_count;
        let make_deadline_check = |deadline: Instant| {
            move || Instant::now() < deadline && shared.sent_count.load(Relaxed) <= processed_count
        };
        // At least one tick is simulated, so that a stream of requests cannot starve the
        // simulation.
        let is_within_budget = make_deadline_check(Instant::now() + SEEK_BUDGET);
        let mut is_first = true;
        self.playback.complete_seek(&mut || std::mem::take(&mut is_first) || is_within_budget())
            && self
                .playback
                .precompute_results(&mut make_deadline_check(Instant::now() + lookahead_budget))
    }

    fn publish_response(&mut self) {
        let response = WorkerResponse {
            snapshot: self.playback.build_snapshot(),
            seek_progress: self.playback.seek_progress(),
            ..self.response.clone()
        };
        let unread =
            self.shared.response.lock().unwrap_or_else(PoisonError::into_inner).replace(response);
        self.shared.response_ready.notify_one();
        self.ctx.request_repaint();
        let retired_responses = std::mem::take(
            &mut *self.shared.retired_responses.lock().unwrap_or_else(PoisonError::into_inner),
        );
        drop((unread, retired_responses));
    }
}
