//! Snapshots of unsaved work, for crash recovery.
//!
//! Each window stores its snapshot in its own directory, and holds a lock on a file in it. The
//! operating system releases the lock however the process ends, so an unlocked directory has no
//! owner.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Diagnostic, files, platform};
use crate::level::Level;

const LOCK_FILE: &str = "lock";
const LEVEL_FILE: &str = "level.ron";
const LOCATION_FILE: &str = "whereabouts.ron";

/// The file and the asset directory of a level.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename = "Whereabouts")]
pub struct DocumentLocation {
    /// None until it has been saved.
    pub file: Option<PathBuf>,
    /// The directory that its image paths are relative to.
    #[serde(rename = "folder")]
    pub asset_directory: PathBuf,
}

/// One window's recovery directory, locked until this value is dropped.
pub struct RecoveryDirectory {
    path: PathBuf,
    _lock: File,
}

pub struct RecoveredDocument {
    pub level: Level,
    pub location: DocumentLocation,
    pub saved_at: SystemTime,
    /// Holds the lock, so that no other window offers the same document.
    pub recovery_directory: RecoveryDirectory,
}

impl RecoveryDirectory {
    pub fn new(root: &Path) -> io::Result<Self> {
        fs::create_dir_all(root)?;
        let mut directory = tempfile::Builder::new().prefix("window-").tempdir_in(root)?;
        let recovery_directory = Self::acquire_lock(directory.path().to_owned())?;
        directory.disable_cleanup(true);
        Ok(recovery_directory)
    }

    fn acquire_lock(path: PathBuf) -> io::Result<Self> {
        // Windows cannot lock a file that is opened only for append.
        let lock = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path.join(LOCK_FILE))?;
        lock.try_lock()?;
        Ok(Self { path, _lock: lock })
    }

    pub fn save_snapshot(
        &self,
        level: &Level,
        location: &DocumentLocation,
    ) -> Result<(), Diagnostic> {
        // A non-Unicode path cannot be serialised, and must not prevent saving the level.
        let text = super::to_ron_line(location)
            .or_else(|_| super::to_ron_line(&DocumentLocation::default()))?;
        files::write_atomic(&self.path.join(LOCATION_FILE), text.as_bytes())?;
        files::save_level(&self.path.join(LEVEL_FILE), level)
    }

    /// Deletes the snapshot. Errors are ignored: a leftover one only causes an unnecessary recovery
    /// prompt.
    pub fn discard(self) {
        let Self { path, _lock } = self;
        _ = platform::retry_while_busy(|| fs::remove_file(path.join(LEVEL_FILE)));
        // Windows does not remove a directory while a file in it is open.
        drop(_lock);
        _ = platform::retry_while_busy(|| fs::remove_dir_all(&path));
    }
}

/// Returns the snapshots of windows that no longer exist, newest first.
pub fn find_recovered_documents(root: &Path) -> Vec<RecoveredDocument> {
    let recover_document = |path: PathBuf| {
        // A directory without a level may be one that another window is still creating.
        let saved_at =
            fs::metadata(path.join(LEVEL_FILE)).and_then(|metadata| metadata.modified()).ok()?;
        let recovery_directory = RecoveryDirectory::acquire_lock(path).ok()?;
        let read_file = |name| files::read_text(&recovery_directory.path.join(name)).ok();
        let location = read_file(LOCATION_FILE)
            .and_then(|text| super::from_ron(&text).ok())
            .unwrap_or_default();
        Some(RecoveredDocument {
            level: super::parse_level(&read_file(LEVEL_FILE)?).ok()?,
            location,
            saved_at,
            recovery_directory,
        })
    };
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    let mut documents: Vec<RecoveredDocument> =
        entries.filter_map(|entry| recover_document(entry.path())).collect();
    documents.sort_by_key(|document| std::cmp::Reverse(document.saved_at));
    documents
}
