//! The open level's file state and workflows: opening, saving, watching and recovering.

mod autosave;
mod clipboard;
mod fallback_file_dialog;
mod file_dialog;
mod open;
mod outputs;
mod quit;
mod recorded_input;
mod save;
mod watcher;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};

use super::{App, Platform};
use crate::editor::{Document, RevisionId};
use crate::format::recovery::DocumentLocation;
use crate::level::Level;
use crate::timeline::InputLog;
use autosave::Autosaver;
pub use clipboard::{ImageClipboard, create_system_clipboard};
pub use fallback_file_dialog::FallbackFileDialog;
pub use file_dialog::FileDialogOptions;
use recorded_input::RecordedInput;
use watcher::{FileVersion, FileWatcher};

/// The state of the file when it was last read or written.
#[derive(Clone)]
struct SavedState {
    version: Option<FileVersion>,
    /// The revision that the file contained.
    revision_id: RevisionId,
    /// The file's source text, with the level that it parses to.
    source: Option<(String, Level)>,
}

pub struct FileState {
    platform: Platform,
    location: DocumentLocation,
    saved_state: Option<SavedState>,
    /// The file that was imported or replayed, then those it refers to. No output replaces them.
    sources: Vec<PathBuf>,
    /// Resolved paths of the images that the user has picked, or agreed to export.
    approved_images: BTreeSet<PathBuf>,
    recorded_input: RecordedInput,
    image_clipboard: Option<ImageClipboard>,
    /// Incremented for each opened level, so that a background job can check that its level is
    /// still open.
    generation: u64,
    /// A save or a reload is in progress.
    is_busy: bool,
    /// The native file dialog is open.
    is_dialog_open: bool,
    /// The user has confirmed quitting, regardless of unsaved changes.
    is_quit_confirmed: bool,
    autosaver: Autosaver,
    watcher: FileWatcher,
}

impl FileState {
    pub fn new(ctx: &Context, platform: Platform) -> Self {
        Self {
            autosaver: Autosaver::spawn(ctx, platform.recovery_directory.clone()),
            watcher: FileWatcher::spawn(ctx),
            platform,
            location: make_untitled_location(),
            saved_state: None,
            sources: Vec::new(),
            approved_images: BTreeSet::new(),
            recorded_input: RecordedInput::default(),
            image_clipboard: None,
            generation: 0,
            is_busy: false,
            is_dialog_open: false,
            is_quit_confirmed: false,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.location.file.as_deref()
    }

    /// The level's file or, until it has one, the file that it was imported or replayed from.
    fn origin_path(&self) -> Option<&Path> {
        self.path().or(self.sources.first().map(PathBuf::as_path))
    }

    /// The player input that sweeps and catch maps replay.
    pub fn input_log(&self) -> Option<&InputLog> {
        self.recorded_input.input_log()
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The base directory of image paths. It is constant while a level is open, wherever that is
    /// saved, so that the paths in every undo entry stay valid.
    pub fn asset_directory(&self) -> &Path {
        &self.location.asset_directory
    }

    /// Stops the autosave thread. The recovery copy of unsaved changes is kept unless the user
    /// chose to discard them.
    pub fn finish_autosave(&mut self, document: &Document) {
        let should_keep_copy = document.is_modified() && !self.is_quit_confirmed;
        self.autosaver.shut_down(
            should_keep_copy.then(|| (document.stored_level().clone(), self.location.clone())),
        );
    }
}

fn make_untitled_location() -> DocumentLocation {
    DocumentLocation { file: None, asset_directory: std::env::current_dir().unwrap_or_default() }
}

/// Runs before each frame, and also while the window is hidden.
pub fn poll_file_events(app: &mut App) {
    let (is_closing, dropped_path) = app.ctx.input(|input| {
        (
            input.viewport().close_requested(),
            input.raw.dropped_files.first().map(|file| file.path().to_owned()),
        )
    });
    let has_pending_work = app.is_modified() || app.files.is_busy || app.is_writing();
    if is_closing && app.is_typing_in_form() && !app.files.is_quit_confirmed {
        app.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
        app.defer_until_text_commit(Box::new(App::request_quit));
    } else if is_closing && has_pending_work && !app.files.is_quit_confirmed {
        app.ctx.send_viewport_cmd(ViewportCommand::CancelClose);
        app.request_quit();
    }
    if let Some(path) = dropped_path {
        app.open_file(path);
    }
    app.poll_external_change();
}

/// Runs after each frame, once its edits are made.
pub fn update_autosave(app: &mut App) {
    let files = &mut app.files;
    if let Some(snapshot) = app.playback.snapshot() {
        files.recorded_input.update(&snapshot.frames.input_log);
    }
    let revision = app.document.is_modified().then(|| (files.generation, app.document.revision()));
    files
        .autosaver
        .sync_document(revision, || (app.document.stored_level().clone(), files.location.clone()));
    if let Some(error) = files.autosaver.take_error() {
        app.notifications.push_warning(format!(
            "Unsaved work cannot be kept against a crash, so save often. {error}"
        ));
    }
}
