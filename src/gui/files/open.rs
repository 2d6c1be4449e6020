//! Opening, importing, reloading and recovering. The open level is replaced only after the next one
//! has been read.

use std::path::{Path, PathBuf};

use super::recorded_input::RecordedInput;
use super::watcher::FileVersion;
use super::{FileDialogOptions, SavedState, make_untitled_location};
use crate::format::builtin_levels::BuiltinLevel;
use crate::format::import::{self, ImportError, ImportOptions, ImportResult, SourceFiles};
use crate::format::recovery::{self, DocumentLocation, RecoveredDocument};
use crate::format::{Diagnostic, asset_paths, files};
use crate::gui::App;
use crate::gui::app::{Continuation, create_blank_level};
use crate::gui::dialogs::{Prompt, PromptButtons};
use crate::gui::jobs::JobKind;
use crate::level::Level;
use crate::timeline::InputLog;
use crate::validation::{self, LoadedFile};

/// The user's choice for unsaved changes.
enum UnsavedChangesAction {
    Keep,
    Discard,
}

impl App {
    /// Calls `continuation` once no unsaved changes can be lost, prompting the user if there are
    /// any.
    pub(super) fn confirm_unsaved_changes(&mut self, continuation: Continuation) {
        if self.files.is_busy {
            return self.schedule_retry(move |app| app.confirm_unsaved_changes(continuation));
        }
        if self.is_typing_in_form() {
            return self.defer_until_text_commit(Box::new(|app| {
                app.confirm_unsaved_changes(continuation)
            }));
        }
        self.open_page(Default::default());
        if !self.is_modified() {
            return continuation(self);
        }
        Prompt::new(
            format!("Save the changes to “{}”?", self.level_name()),
            "If you don't, they will be lost.",
        )
        .with_buttons(
            [("Save", UnsavedChangesAction::Keep), ("Don't save", UnsavedChangesAction::Discard)],
            |app, action| match action {
                UnsavedChangesAction::Keep => {
                    app.save_level(Box::new(|app| app.confirm_unsaved_changes(continuation)))
                }
                UnsavedChangesAction::Discard => continuation(app),
            },
        )
        .open_dialog(self);
    }

    pub(super) fn schedule_retry(&mut self, continuation: impl FnOnce(&mut App) + Send + 'static) {
        self.spawn_job(
            JobKind::Background,
            |_| std::thread::sleep(std::time::Duration::from_millis(15)),
            |app, ()| continuation(app),
        );
    }

    fn replace_document(
        &mut self,
        level: Level,
        input_log: Option<InputLog>,
        location: DocumentLocation,
    ) {
        self.notifications.clear_level_notifications();
        let files = &mut self.files;
        files.generation += 1;
        files.location = location;
        files.saved_state = None;
        files.sources.clear();
        files.approved_images.clear();
        files.recorded_input = RecordedInput::new(input_log.clone());
        files.watcher.watch_file(None);
        self.set_level(level, input_log.unwrap_or_default());
    }

    /// Records `saved_state` as the current content of the file at `path`, and watches that file
    /// for changes.
    pub(super) fn record_saved_state(&mut self, path: PathBuf, saved_state: SavedState) {
        self.document.mark_saved(Some(saved_state.revision_id));
        self.preferences.add_recent_file(&path);
        self.files.watcher.watch_file(Some((path.clone(), saved_state.version)));
        self.files.location.file = Some(path);
        self.files.saved_state = Some(saved_state);
    }

    pub(in crate::gui) fn create_level(&mut self) {
        self.confirm_unsaved_changes(Box::new(|app| {
            app.replace_document(create_blank_level(), None, make_untitled_location())
        }));
    }

    pub(in crate::gui) fn open_builtin_level(&mut self, builtin: &BuiltinLevel) {
        match builtin.parse_level() {
            Ok(level) => self.confirm_unsaved_changes(Box::new(|app| {
                app.replace_document(level, None, make_untitled_location())
            })),
            Err(error) => self.report_open_error(Path::new(builtin.file), &error),
        }
    }

    pub(in crate::gui) fn show_open_dialog(&mut self) {
        self.show_file_dialog(FileDialogOptions::for_open_level(), Self::open_file);
    }

    pub(in crate::gui) fn open_file(&mut self, path: PathBuf) {
        let path = std::path::absolute(&path).unwrap_or(path);
        if import::is_importable(&path) {
            return self.import_file(path, ImportOptions::default());
        }
        self.read_level_file(path, |app, path, version, loaded| match loaded {
            Ok(loaded) => app.confirm_unsaved_changes(Box::new(move |app| {
                app.load_document(path, version, loaded)
            })),
            Err(error) => app.report_open_error(&path, &error),
        });
    }

    fn read_level_file(
        &mut self,
        path: PathBuf,
        continuation: impl FnOnce(
            &mut App,
            PathBuf,
            Option<FileVersion>,
            Result<LoadedFile, Diagnostic>,
        ) + Send
        + 'static,
    ) {
        let work = move |_: &_| (FileVersion::from_path(&path), validation::load_file(&path), path);
        self.spawn_job(JobKind::Opening, work, |app, (version, loaded, path)| {
            continuation(app, path, version, loaded)
        });
    }

    fn load_document(&mut self, path: PathBuf, version: Option<FileVersion>, loaded: LoadedFile) {
        self.replace_document(
            loaded.level.clone(),
            loaded.input_log.clone(),
            make_untitled_location_near(&path),
        );
        if loaded.input_log.is_some() {
            self.preferences.add_recent_file(&path);
            self.files.sources = vec![path];
            self.report_replay_mismatch(loaded);
        } else {
            let revision_id = self.document.revision_id();
            self.record_saved_state(
                path,
                SavedState { version, revision_id, source: Some((loaded.text, loaded.level)) },
            );
        }
    }

    /// Simulates `replay` in the background, and warns if its ending differs from the recorded one.
    fn report_replay_mismatch(&mut self, replay: LoadedFile) {
        let generation = self.files.generation;
        self.spawn_job(
            JobKind::Background,
            move |_| replay.verify_ending(),
            move |app, warning| {
                if let Some(warning) = warning.filter(|_| app.files.generation == generation) {
                    app.notifications.push_warning(format!("Warning: {warning}."));
                }
            },
        );
    }

    fn report_open_error(&mut self, path: &Path, error: &Diagnostic) {
        self.preferences.recent.retain(|recent| recent != path || path.exists());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Prompt::new(format!("Cannot open {name}"), error).open_dialog(self);
    }

    fn import_file(&mut self, path: PathBuf, import_options: ImportOptions) {
        let work = move |_: &_| {
            let imported = import::import_map(&path, &import_options);
            (
                imported.map(|imported| (imported, SourceFiles::from_path(&path))),
                path,
                import_options,
            )
        };
        self.spawn_job(JobKind::Importing, work, |app, (imported, path, import_options)| {
            match imported {
                Ok((imported, sources)) => app.confirm_unsaved_changes(Box::new(|app| {
                    app.load_import_result(path, imported, sources)
                })),
                Err(ImportError::Failed(error)) => app.report_open_error(&path, &error),
                Err(ImportError::SelectionRequired { prompt: import_prompt, options }) => {
                    let prompt = Prompt::new(
                        format!("Import {}", path.file_name().unwrap_or_default().display()),
                        import_prompt.message(),
                    );
                    let options = options.into_iter().map(|name| (name.clone(), name));
                    let retry = move |app: &mut App, name| {
                        app.import_file(path, import_options.with_selection(import_prompt, name))
                    };
                    prompt.with_buttons(options, retry).open_dialog(app);
                }
            }
        });
    }

    fn load_import_result(
        &mut self,
        path: PathBuf,
        ImportResult { level, warnings }: ImportResult,
        sources: SourceFiles,
    ) {
        self.replace_document(level, None, make_untitled_location_near(&path));
        self.preferences.add_recent_file(&path);
        self.files.sources = sources.paths;
        if warnings.is_empty() {
            self.notifications.push_confirmation(
                "Imported. Save will ask for a new file, and leave the original alone.",
            );
        } else {
            let lines: Vec<String> = warnings.iter().map(|line| format!("•  {line}")).collect();
            Prompt::new("Imported, leaving out:", lines.join("\n")).open_dialog(self);
        }
    }

    /// Reloads the file if another program has changed it. Prompts first if there are unsaved
    /// changes.
    pub(super) fn poll_external_change(&mut self) {
        let is_idle =
            !self.files.is_busy && self.dialog.is_none() && !self.document.has_transaction();
        let Some(path) = self.files.path().filter(|_| is_idle && self.files.watcher.take_change())
        else {
            return;
        };
        let path = path.to_owned();
        let generation = self.files.generation;
        self.files.is_busy = true;
        self.read_level_file(path, move |app, path, version, loaded| {
            app.files.is_busy = false;
            if app.files.generation == generation
                && app
                    .files
                    .saved_state
                    .as_ref()
                    .is_none_or(|saved_state| saved_state.version != version)
            {
                app.handle_external_change(path, version, loaded);
            }
        });
    }

    fn handle_external_change(
        &mut self,
        path: PathBuf,
        version: Option<FileVersion>,
        loaded: Result<LoadedFile, Diagnostic>,
    ) {
        if self.is_typing_in_form() {
            let retry = move |app: &mut App| app.handle_external_change(path, version, loaded);
            return self.defer_until_text_commit(Box::new(retry));
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        // Whatever the user chooses, the file no longer matches any revision in the undo history.
        self.document.mark_saved(None);
        let LoadedFile { level, text, .. } = match loaded {
            Ok(loaded) => loaded,
            Err(error) => {
                let message = "has changed on disk and cannot be read, so the open level is kept";
                return self.notifications.push_warning(format!("{name} {message}. {error}"));
            }
        };
        let level = asset_paths::rebase_level(
            &level,
            files::get_parent_directory(&path),
            self.files.asset_directory(),
        );
        let saved_state = self.files.saved_state.as_ref();
        let is_text_unchanged = |saved_state: &&SavedState| {
            saved_state.source.as_ref().is_some_and(|source| source.0 == text)
        };
        if let Some(saved_state) = saved_state.filter(is_text_unchanged).cloned() {
            self.notifications.clear_level_notifications();
            return self.record_saved_state(path, SavedState { version, ..saved_state });
        }
        let is_clean = saved_state
            .is_some_and(|saved_state| saved_state.revision_id == self.document.revision_id());
        let reload = move |app: &mut App| {
            // The reload is an ordinary undo entry, so Undo restores the previous level.
            app.open_page(Default::default());
            app.document.replace_level("Reload from disk", level.clone());
            app.notifications.clear_level_notifications();
            let revision_id = app.document.revision_id();
            app.record_saved_state(
                path,
                SavedState { version, revision_id, source: Some((text, level)) },
            );
            app.restart_step();
        };
        if is_clean {
            reload(self);
            return self
                .notifications
                .push_confirmation(format!("{name} changed on disk, and was reloaded."));
        }
        Prompt::new(
            format!("{name} has changed on disk"),
            "You have unsaved changes here as well. If you reload, Undo brings them back.",
        )
        .with_buttons(
            [("Keep mine", UnsavedChangesAction::Keep), ("Reload", UnsavedChangesAction::Discard)],
            |app, action| match action {
                UnsavedChangesAction::Keep => {}
                UnsavedChangesAction::Discard => reload(app),
            },
        )
        .open_dialog(self);
    }

    /// Offers to restore the unsaved documents of sessions that crashed.
    pub(in crate::gui) fn find_recoverable_documents(&mut self) {
        let Some(root) = self.files.platform.recovery_directory.clone() else { return };
        self.spawn_job(
            JobKind::Background,
            move |_| recovery::find_recovered_documents(&root),
            |app, documents| {
                documents.into_iter().for_each(|recovered| app.offer_recovery(recovered))
            },
        );
    }

    fn offer_recovery(&mut self, recovered: RecoveredDocument) {
        let file_name = recovered
            .location
            .file
            .as_deref()
            .and_then(Path::file_name)
            .map(|name| name.to_string_lossy().into_owned());
        let name = file_name
            .or(Some(recovered.level.name.clone()).filter(|name| !name.is_empty()))
            .unwrap_or("an untitled level".into());
        let text = format!("Chaselab closed with unsaved changes to {name}.");
        let choices =
            [("Restore", UnsavedChangesAction::Keep), ("Discard", UnsavedChangesAction::Discard)];
        self.notifications.push_prompt(
            text,
            PromptButtons::new(choices, |app, action| match action {
                UnsavedChangesAction::Keep => {
                    app.confirm_unsaved_changes(Box::new(|app| app.restore_document(recovered)))
                }
                UnsavedChangesAction::Discard => recovered.recovery_directory.discard(),
            }),
        );
    }

    fn restore_document(
        &mut self,
        RecoveredDocument { level, location, recovery_directory, .. }: RecoveredDocument,
    ) {
        // With no saved state for the file, Save prompts before overwriting it.
        self.replace_document(level, None, location);
        self.document.mark_saved(None);
        self.files.autosaver.adopt_directory(recovery_directory);
    }
}

/// Returns the location of an untitled level whose image paths are relative to the directory of
/// `path`.
fn make_untitled_location_near(path: &Path) -> DocumentLocation {
    DocumentLocation { file: None, asset_directory: files::get_parent_directory(path).into() }
}
