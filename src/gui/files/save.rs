//! Saving. No file is overwritten, and no comment is dropped, without the user's confirmation.

use std::path::{Path, PathBuf};

use super::watcher::FileVersion;
use super::{FileDialogOptions, SavedState};
use crate::analysis::Cancelled;
use crate::format::{self, asset_paths, files};
use crate::gui::App;
use crate::gui::app::Continuation;
use crate::gui::dialogs::Prompt;
use crate::gui::jobs::{JobHandle, JobKind};
use crate::timeline::Replay;

/// What a save does if it would remove comments from the file that it replaces.
#[derive(Clone, Copy, PartialEq)]
enum CommentPolicy {
    Ask,
    Drop,
}

enum SaveError {
    WouldDropComments,
    Write(format::Diagnostic),
}

impl App {
    /// Saves the level. Calls `continuation` only if the save succeeds.
    pub(in crate::gui) fn save_level(&mut self, continuation: Continuation) {
        if self.files.is_busy {
            return self.schedule_retry(|app| app.save_level(continuation));
        }
        let Some(path) = self.files.path().map(Path::to_owned) else {
            return self.save_level_as(continuation);
        };
        let current_version = FileVersion::from_path(&path);
        if current_version.is_none()
            || self
                .files
                .saved_state
                .as_ref()
                .is_some_and(|saved_state| saved_state.version == current_version)
        {
            return self.write_level(path, CommentPolicy::Ask, continuation);
        }
        let title = format!("Replace {}?", path.file_name().unwrap_or_default().display());
        let prompt =
            Prompt::new(title, "The file on disk may hold changes that are not in this window.");
        self.confirm_overwrite(
            prompt,
            ["Save as…", "Replace"],
            path,
            CommentPolicy::Ask,
            continuation,
        );
    }

    fn confirm_overwrite(
        &mut self,
        prompt: Prompt,
        [keep_label, replace_label]: [&str; 2],
        path: PathBuf,
        comment_policy: CommentPolicy,
        continuation: Continuation,
    ) {
        enum OverwriteAction {
            SaveAs,
            Replace,
        }
        let choices =
            [(keep_label, OverwriteAction::SaveAs), (replace_label, OverwriteAction::Replace)];
        let prompt = prompt.with_buttons(choices, move |app, action| match action {
            OverwriteAction::SaveAs => app.save_level_as(continuation),
            OverwriteAction::Replace => app.write_level(path, comment_policy, continuation),
        });
        prompt.open_dialog(self);
    }

    pub(in crate::gui) fn save_level_as(&mut self, continuation: Continuation) {
        self.show_file_dialog(
            FileDialogOptions::for_save_level(&self.suggest_file_stem()),
            |app, path| app.write_level(path, CommentPolicy::Ask, continuation),
        );
    }

    /// Returns the default file stem for a new file.
    pub(in crate::gui) fn suggest_file_stem(&self) -> String {
        let stem = self
            .files
            .path()
            .and_then(Path::file_stem)
            .map(|stem| stem.to_string_lossy().into_owned());
        stem.unwrap_or_else(|| {
            let name = self.level_name().to_lowercase();
            let words: Vec<&str> = name
                .split(|character: char| !character.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .take(8)
                .collect();
            if words.is_empty() { "level".into() } else { words.join("-") }
        })
    }

    fn confirm_comment_loss(&mut self, path: PathBuf, continuation: Continuation) {
        let prompt = Prompt::new(
            "This file has comments",
            "Saving rewrites the file, and the comments that were typed into it will be gone.",
        );
        let labels = ["Save a copy…", "Save without comments"];
        self.confirm_overwrite(prompt, labels, path, CommentPolicy::Drop, continuation);
    }

    /// Discards any preview and commits the open transaction, so that only a complete revision is
    /// saved.
    pub(in crate::gui) fn discard_preview(&mut self) {
        if self.page.holds_transaction() {
            self.open_page(Default::default());
        }
        self.tool_controller.release(&mut self.document);
        self.document.commit();
    }

    fn write_level(
        &mut self,
        path: PathBuf,
        comment_policy: CommentPolicy,
        continuation: Continuation,
    ) {
        if self.files.is_busy {
            return self
                .schedule_retry(move |app| app.write_level(path, comment_policy, continuation));
        }
        self.discard_preview();
        self.files.is_busy = true;
        let level = self.stored_level().clone();
        let revision_id = self.document.revision_id();
        let asset_directory = self.files.asset_directory().to_owned();
        let source_directory =
            files::get_parent_directory(self.files.path().unwrap_or(&path)).to_owned();
        let source = self.files.saved_state.clone().and_then(|saved_state| saved_state.source);
        let work = move |_: &_| {
            let rebased = asset_paths::rebase_level(
                &level,
                &asset_directory,
                files::get_parent_directory(&path),
            );
            // A level that still equals its source text is written verbatim.
            let source = source.filter(|(_, source)| {
                *source == level
                    && asset_paths::rebase_level(source, &asset_directory, &source_directory)
                        == rebased
            });
            let verbatim_text = source.as_ref().map(|(text, _)| text.as_str());
            if comment_policy == CommentPolicy::Ask
                && files::would_drop_comments(&path, verbatim_text)
            {
                return (Err(SaveError::WouldDropComments), path);
            }
            let result = match verbatim_text {
                Some(text) => files::write_atomic(&path, text.as_bytes()),
                None => files::save_level(&path, &rebased),
            };
            let result = result.map_err(SaveError::Write);
            (
                result.map(|()| SavedState {
                    version: FileVersion::from_path(&path),
                    revision_id,
                    source,
                }),
                path,
            )
        };
        self.spawn_job(JobKind::Saving, work, move |app, (result, path)| {
            app.files.is_busy = false;
            match result {
                Ok(saved_state) => {
                    app.notifications.push_confirmation(format!("Saved {}", path.display()));
                    app.record_saved_state(path, saved_state);
                    continuation(app);
                }
                Err(SaveError::WouldDropComments) => app.confirm_comment_loss(path, continuation),
                Err(SaveError::Write(error)) => Prompt::new(
                    "The level was not saved",
                    format!("{error}.\nAny file that was there is untouched."),
                )
                .with_button("Save as…", |app| app.save_level_as(continuation))
                .open_dialog(app),
            }
        });
    }

    pub(in crate::gui) fn save_replay(&mut self) {
        let Some(snapshot) = self.snapshot() else { return };
        let level = snapshot.frames.scenario.level.clone();
        let input_log = snapshot.frames.input_log.clone();
        let tick_count = match input_log.end_tick().max(snapshot.tick) {
            0 => snapshot
                .frames
                .summary
                .as_ref()
                .map_or(level.rules.max_ticks, |summary| summary.tick),
            played_ticks => played_ticks,
        };
        let options = FileDialogOptions::for_save(
            "Save the run",
            "Chaselab replay",
            "ron",
            &format!("{}-replay", self.suggest_file_stem()),
        );
        let asset_directory = self.files.asset_directory().to_owned();
        self.write_output_file(options, move |path, handle| {
            let level = asset_paths::rebase_level(
                &level,
                &asset_directory,
                files::get_parent_directory(path),
            );
            let report_progress = |tick| {
                let should_continue =
                    handle.report_progress(tick as f64 / tick_count.max(1) as f64);
                should_continue.then_some(()).ok_or(Cancelled)
            };
            let replay = Replay::try_new(level, &input_log, tick_count, report_progress)
                .map_err(format::Diagnostic::new)?;
            files::write_atomic(path, format::to_ron(&replay)?.as_bytes())
        });
    }

    /// Prompts for a path, then calls `write` with it on a background thread.
    pub(in crate::gui) fn write_output_file(
        &mut self,
        options: FileDialogOptions,
        write: impl FnOnce(&Path, &JobHandle) -> Result<(), format::Diagnostic> + Send + 'static,
    ) {
        self.show_file_dialog(options, |app, path| {
            app.spawn_job(
                JobKind::Writing,
                move |handle| (write(&path, handle), handle.is_cancelled(), path),
                |app, outcome| match outcome {
                    (Ok(()), _, path) => {
                        app.notifications.push_confirmation(format!("Saved {}", path.display()))
                    }
                    (Err(_), true, path) => app.notifications.push_confirmation(format!(
                        "Cancelled, so {} was not written.",
                        path.file_name().unwrap_or_default().display()
                    )),
                    (Err(error), ..) => {
                        Prompt::new("The file was not written", error).open_dialog(app)
                    }
                },
            );
        });
    }
}
