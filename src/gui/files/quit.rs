//! Quitting without truncating a file or losing unsaved changes.

use egui::ViewportCommand;

use crate::gui::App;
use crate::gui::dialogs::Prompt;
use crate::gui::jobs::JobKind;

enum PendingExportAction {
    Finish,
    Cancel,
}

impl App {
    pub(super) fn is_writing(&self) -> bool {
        self.jobs.filter_by_kind(JobKind::Writing).next().is_some()
    }

    pub(super) fn request_quit(&mut self) {
        if !self.is_writing() {
            return self.confirm_and_quit();
        }
        let choices = [
            ("Close when it is done", PendingExportAction::Finish),
            ("Close without it", PendingExportAction::Cancel),
        ];
        Prompt::new("A file is still being written", "Until it is whole, nothing on disk changes.")
            .with_buttons(choices, |app, action| {
                match action {
                    PendingExportAction::Finish => {}
                    PendingExportAction::Cancel => app
                        .jobs
                        .filter_by_kind(JobKind::Writing)
                        .for_each(|job| job.handle.cancel()),
                }
                app.quit_after_writes();
            })
            .open_dialog(self);
    }

    /// Waits even for a cancelled job, because it must remove its temporary file.
    fn quit_after_writes(&mut self) {
        if self.is_writing() {
            self.schedule_retry(Self::quit_after_writes);
        } else if self.dialog.is_none() {
            // An open dialog may be reporting that the file could not be written.
            self.confirm_and_quit();
        }
    }

    fn confirm_and_quit(&mut self) {
        self.confirm_unsaved_changes(Box::new(|app| {
            app.files.is_quit_confirmed = true;
            app.ctx.send_viewport_cmd(ViewportCommand::Close);
        }));
    }
}
