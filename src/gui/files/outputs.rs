//! Confirmations before an output file is written: what it overwrites, and which images it
//! includes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::FileDialogOptions;
use super::file_dialog::{FileRole, PathCallback};
use crate::format::guard::{OutputConflict, OutputGuard};
use crate::format::{FileKind, files, images};
use crate::gui::App;
use crate::gui::app::Continuation;
use crate::gui::dialogs::Prompt;

/// Whether the dialog that chose a path has asked about replacing the file there.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Replacement {
    Confirmed,
    Unconfirmed,
}

impl App {
    /// Adds a missing extension to `path`, rejects it if it is an input or an image of the level,
    /// and prompts before overwriting any other file unless `replacement` is `Confirmed`.
    pub(super) fn confirm_destination(
        &mut self,
        options: &FileDialogOptions,
        mut path: PathBuf,
        mut replacement: Replacement,
        callback: PathCallback,
    ) {
        if !options.matches_extension(&path) {
            path.add_extension(options.extensions[0]);
            replacement = Replacement::Unconfirmed;
        }
        let kind = match self.build_output_guard(options.role).find_conflict(&path) {
            Some(OutputConflict::Input(input)) if self.files.path() == Some(input.as_path()) => {
                let body = "Writing there would destroy the level that is open.";
                return self.reject_destination(
                    "That is the level's own file",
                    body,
                    options,
                    callback,
                );
            }
            Some(OutputConflict::Input(_)) => {
                let body = "The level came from it, and saving there would destroy it.";
                return self.reject_destination(
                    "That is the original file",
                    body,
                    options,
                    callback,
                );
            }
            Some(OutputConflict::Image(image)) => {
                let body = format!("Writing there would destroy {}.", image.display());
                return self.reject_destination(
                    "The level uses that picture",
                    &body,
                    options,
                    callback,
                );
            }
            Some(OutputConflict::Protected(kind)) => kind,
            None => FileKind::Other,
        };
        if replacement == Replacement::Confirmed || !path.exists() {
            return callback(self, path);
        }
        let title = format!("Replace {}?", path.file_name().unwrap_or_default().display());
        let directory = files::get_parent_directory(&path).display();
        let body = format!("That is the name of {kind} in {directory} already.");
        Prompt::new(title, body)
            .with_button("Replace", |app| callback(app, path))
            .with_cancel_as_default()
            .open_dialog(self);
    }

    /// Only the level itself may be written to the level's file.
    fn build_output_guard(&self, role: FileRole) -> OutputGuard {
        let level_path = self.files.path().filter(|_| role != FileRole::LevelOutput);
        let inputs = self.files.sources.iter().cloned().chain(level_path.map(Path::to_owned));
        OutputGuard::new(inputs).with_images(self.level(), self.files.asset_directory())
    }

    fn reject_destination(
        &mut self,
        title: &str,
        body: &str,
        options: &FileDialogOptions,
        callback: PathCallback,
    ) {
        let options = options.clone();
        Prompt::new(title, body)
            .with_button("Choose another name…", |app| app.show_file_dialog(options, callback))
            .open_dialog(self);
    }

    /// Calls `continuation` once the user has approved each of `image_paths` that is outside the
    /// level's directory.
    pub(in crate::gui) fn confirm_external_images(
        &mut self,
        image_paths: BTreeSet<PathBuf>,
        continuation: Continuation,
    ) {
        let level_directory = self.files.origin_path().map(files::get_parent_directory);
        let external = images::find_external_images(image_paths, level_directory);
        let unapproved = &external - &self.files.approved_images;
        if unapproved.is_empty() {
            return continuation(self);
        }
        let list: String =
            unapproved.iter().map(|path| format!("\n•  {}", path.display())).collect();
        let body = format!("Anyone who gets the export will see them.\n{list}");
        Prompt::new("Include pictures from outside the level's folder?", body)
            .with_button("Include them", |app| {
                app.files.approved_images.extend(unapproved);
                continuation(app);
            })
            .with_cancel_as_default()
            .open_dialog(self);
    }
}
