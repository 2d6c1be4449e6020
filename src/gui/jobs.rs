//! Background jobs that run off the UI thread, with progress reporting and cancellation.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::JoinHandle;

use super::App;
use super::app::Continuation;

/// The purpose of a job.
#[derive(Clone, Copy, PartialEq)]
pub enum JobKind {
    /// An internal job that is not displayed to the user.
    Background,
    Opening,
    Importing,
    Saving,
    Generating,
    /// Writing any file other than the level's own.
    Writing,
    Rendering,
    Sweeping,
    ComputingCatchMap,
}

impl JobKind {
    /// The status bar label, or `None` for a `Background` job.
    pub fn label(self) -> Option<&'static str> {
        Some(match self {
            Self::Background => return None,
            Self::Opening => "Opening",
            Self::Importing => "Importing",
            Self::Saving => "Saving",
            Self::Generating => "Generating",
            Self::Writing => "Writing",
            Self::Rendering => "Drawing",
            Self::Sweeping => "Sweeping",
            Self::ComputingCatchMap => "Mapping catches",
        })
    }

    pub fn is_cancellable(self) -> bool {
        matches!(self, Self::Writing | Self::Rendering | Self::Sweeping | Self::ComputingCatchMap)
    }
}

/// State shared by a job and the UI thread: the progress and the cancellation flag.
#[derive(Default)]
pub struct JobHandle {
    progress_bits: AtomicU32,
    is_cancelled: AtomicBool,
}

impl JobHandle {
    /// Stores `fraction`, from 0 to 1, as the progress. Returns whether the job should continue.
    pub fn report_progress(&self, fraction: f64) -> bool {
        self.progress_bits.store((fraction as f32).to_bits(), Relaxed);
        !self.is_cancelled()
    }

    /// The completed fraction, or `None` if the job has reported no progress.
    pub fn progress(&self) -> Option<f32> {
        Some(f32::from_bits(self.progress_bits.load(Relaxed))).filter(|&fraction| fraction > 0.0)
    }

    pub fn cancel(&self) {
        self.is_cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

pub struct Job {
    pub kind: JobKind,
    pub handle: Arc<JobHandle>,
    is_done: Arc<AtomicBool>,
    thread: JoinHandle<Continuation>,
}

#[derive(Default)]
pub struct JobQueue(Vec<Job>);

impl JobQueue {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Job> {
        self.0.iter()
    }

    pub fn filter_by_kind(&self, kind: JobKind) -> impl Iterator<Item = &Job> {
        self.iter().filter(move |job| job.kind == kind)
    }
}

impl App {
    /// Runs `work` on a new thread, then passes its result to `on_complete` on the UI thread.
    pub(super) fn spawn_job<T: Send + 'static>(
        &mut self,
        kind: JobKind,
        work: impl FnOnce(&JobHandle) -> T + Send + 'static,
        on_complete: impl FnOnce(&mut App, T) + Send + 'static,
    ) -> Arc<JobHandle> {
        let handle = Arc::<JobHandle>::default();
        let is_done = Arc::<AtomicBool>::default();
        let ctx = self.ctx.clone();
        let worker_handle = handle.clone();
        let done_flag = is_done.clone();
        let thread = std::thread::spawn(move || -> Continuation {
            let result = work(&worker_handle);
            done_flag.store(true, Relaxed);
            ctx.request_repaint();
            Box::new(move |app| on_complete(app, result))
        });
        self.jobs.0.push(Job { kind, handle: handle.clone(), is_done, thread });
        handle
    }
}

pub fn complete_finished_jobs(app: &mut App) {
    let is_finished = |job: &mut Job| job.is_done.load(Relaxed) || job.thread.is_finished();
    for job in app.jobs.0.extract_if(.., is_finished).collect::<Vec<_>>() {
        match job.thread.join() {
            Ok(on_complete) => on_complete(app),
            Err(_) => app.notifications.push_warning(format!(
                "{} failed through a fault in Chaselab. Your level is untouched.",
                job.kind.label().unwrap_or("Something")
            )),
        }
    }
}
