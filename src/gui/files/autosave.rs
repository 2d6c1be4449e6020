//! The autosave thread, which writes a recovery copy of unsaved changes.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::format::Diagnostic;
use crate::format::recovery::{DocumentLocation, RecoveryDirectory};
use crate::level::Level;

/// A crash loses at most the edits made within this time.
const AUTOSAVE_DELAY: Duration = Duration::from_secs(1);

/// The document to autosave. `None` if there are no unsaved changes.
type UnsavedDocument = Option<(Level, DocumentLocation)>;

enum AutosaveRequest {
    Save(Box<UnsavedDocument>),
    /// Takes over the recovery directory of a document that has just been restored.
    Adopt(RecoveryDirectory),
}

pub struct Autosaver {
    thread: Option<(Sender<AutosaveRequest>, JoinHandle<()>)>,
    error_receiver: Receiver<Diagnostic>,
    /// The generation and revision of the level that was last sent.
    last_sent_revision: Option<(u64, u64)>,
}

impl Autosaver {
    pub fn spawn(ctx: &egui::Context, recovery_root: Option<PathBuf>) -> Self {
        let (sender, receiver) = channel();
        let (error_sender, error_receiver) = channel();
        let ctx = ctx.clone();
        let report_error = move |error| {
            _ = error_sender.send(error);
            ctx.request_repaint();
        };
        let thread = recovery_root.map(|recovery_root| {
            (
                sender,
                std::thread::spawn(move || {
                    run_autosave_loop(&recovery_root, &receiver, report_error)
                }),
            )
        });
        Self { thread, error_receiver, last_sent_revision: None }
    }

    fn send_request(&self, request: AutosaveRequest) {
        self.thread.as_ref().map(|(sender, _)| sender.send(request));
    }

    pub fn sync_document(
        &mut self,
        revision: Option<(u64, u64)>,
        get_document: impl FnOnce() -> (Level, DocumentLocation),
    ) {
        if std::mem::replace(&mut self.last_sent_revision, revision) != revision {
            self.send_request(AutosaveRequest::Save(Box::new(revision.map(|_| get_document()))));
        }
    }

    pub fn adopt_directory(&self, directory: RecoveryDirectory) {
        self.send_request(AutosaveRequest::Adopt(directory));
    }

    pub fn take_error(&self) -> Option<Diagnostic> {
        self.error_receiver.try_recv().ok()
    }

    /// Sends the final `document`, and blocks until the thread has written it and exited.
    pub fn shut_down(&mut self, document: UnsavedDocument) {
        self.send_request(AutosaveRequest::Save(Box::new(document)));
        if let Some((sender, thread)) = self.thread.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

fn run_autosave_loop(
    recovery_root: &std::path::Path,
    receiver: &Receiver<AutosaveRequest>,
    report_error: impl Fn(Diagnostic),
) {
    let mut directory = None::<RecoveryDirectory>;
    let mut has_reported_error = false;
    while let Ok(first_request) = receiver.recv() {
        let deadline = Instant::now() + AUTOSAVE_DELAY;
        let further_requests = std::iter::from_fn(|| {
            receiver.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()
        });
        let mut latest = None;
        for request in std::iter::once(first_request).chain(further_requests) {
            match request {
                AutosaveRequest::Save(document) => latest = Some(*document),
                AutosaveRequest::Adopt(adopted) => {
                    directory.replace(adopted).into_iter().for_each(RecoveryDirectory::discard);
                    latest = None;
                }
            }
        }
        let result = match latest {
            Some(Some((level, location))) => directory
                .take()
                .map_or_else(|| RecoveryDirectory::new(recovery_root), Ok)
                .map_err(|error| Diagnostic::new(error).with_file(recovery_root))
                .and_then(|created| directory.insert(created).save_snapshot(&level, &location)),
            Some(None) => {
                directory.take().into_iter().for_each(RecoveryDirectory::discard);
                Ok(())
            }
            None => Ok(()),
        };
        if let Err(error) = result
            && !std::mem::replace(&mut has_reported_error, true)
        {
            report_error(error);
        }
    }
}
