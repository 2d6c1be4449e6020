//! Detects that another program has changed the open file.
//!
//! It polls instead of using change notifications, because polling also works on network drives,
//! and with editors that save by replacing the file.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, SystemTime};

const POLL_INTERVAL: Duration = Duration::from_millis(700);

/// The modification time and length, which distinguish one version of a file from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileVersion {
    modified: SystemTime,
    length: u64,
}

impl FileVersion {
    /// Returns `None` if there is no file at `path`.
    pub fn from_path(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok()?, length: metadata.len() })
    }
}

pub struct FileWatcher {
    target_sender: Sender<Option<(PathBuf, Option<FileVersion>)>>,
    change_receiver: Receiver<()>,
}

impl FileWatcher {
    pub fn spawn(ctx: &egui::Context) -> Self {
        let (target_sender, target_receiver) = channel();
        let (change_sender, change_receiver) = channel();
        let ctx = ctx.clone();
        std::thread::spawn(move || {
            let mut file: Option<(PathBuf, Option<FileVersion>)> = None;
            loop {
                match (
                    target_receiver.recv_timeout(if file.is_some() {
                        POLL_INTERVAL
                    } else {
                        Duration::MAX
                    }),
                    &mut file,
                ) {
                    (Ok(next_file), _) => file = next_file,
                    (Err(RecvTimeoutError::Timeout), Some((path, last_version))) => {
                        let current_version = FileVersion::from_path(path);
                        if std::mem::replace(last_version, current_version) != current_version
                            && change_sender.send(()).is_ok()
                        {
                            ctx.request_repaint();
                        }
                    }
                    (Err(_), _) => return,
                }
            }
        });
        Self { target_sender, change_receiver }
    }

    pub fn watch_file(&self, file: Option<(PathBuf, Option<FileVersion>)>) {
        _ = self.target_sender.send(file);
    }

    pub fn take_change(&self) -> bool {
        self.change_receiver.try_iter().count() > 0
    }
}
