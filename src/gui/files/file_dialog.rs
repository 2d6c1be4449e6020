//! File selection: the native dialog if there is one, and otherwise the fallback dialog.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::FallbackFileDialog;
use super::outputs::Replacement;
use crate::format::{files, import, platform};
use crate::gui::App;
use crate::gui::dialogs::Dialog;
use crate::gui::jobs::JobKind;

pub type PathCallback = Box<dyn FnOnce(&mut App, PathBuf) + Send>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileRole {
    LevelInput,
    ImageInput,
    LevelOutput,
    /// An export or a replay.
    DerivedOutput,
}

#[derive(Clone)]
pub struct FileDialogOptions {
    pub(super) role: FileRole,
    pub title: &'static str,
    filter_name: &'static str,
    /// The first is the default extension of an output file.
    pub extensions: Vec<&'static str>,
    /// The suggested name of an output file. `None` for an input file.
    pub default_file_name: Option<String>,
}

impl FileDialogOptions {
    pub fn for_open_level() -> Self {
        let extensions = [&["ron"], import::EXTENSIONS].concat();
        Self {
            role: FileRole::LevelInput,
            title: "Open a level",
            filter_name: "Levels and other tools' maps",
            extensions,
            default_file_name: None,
        }
    }

    pub fn for_open_image() -> Self {
        Self {
            role: FileRole::ImageInput,
            title: "Choose a picture",
            filter_name: "Pictures",
            extensions: vec!["png", "jpg", "jpeg", "svg"],
            default_file_name: None,
        }
    }

    pub fn for_save(
        title: &'static str,
        filter_name: &'static str,
        extension: &'static str,
        stem: &str,
    ) -> Self {
        let default_file_name = Some(format!("{stem}.{extension}"));
        Self {
            role: FileRole::DerivedOutput,
            title,
            filter_name,
            extensions: vec![extension],
            default_file_name,
        }
    }

    pub(super) fn for_save_level(stem: &str) -> Self {
        Self {
            role: FileRole::LevelOutput,
            ..Self::for_save("Save the level", "Chaselab level", "ron", stem)
        }
    }

    pub fn matches_extension(&self, path: &Path) -> bool {
        path.extension().is_some_and(|actual| {
            self.extensions.iter().any(|expected| actual.eq_ignore_ascii_case(expected))
        })
    }
}

/// Detects that there is no native dialog. With neither a portal nor zenity, rfd returns the same
/// result as for Cancel, and only its log differs.
struct RfdErrorLogger {
    is_dialog_unavailable: AtomicBool,
}

static RFD_ERROR_LOGGER: RfdErrorLogger =
    RfdErrorLogger { is_dialog_unavailable: AtomicBool::new(false) };

impl log::Log for RfdErrorLogger {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("rfd")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) && record.args().to_string().contains("zenity") {
            self.is_dialog_unavailable.store(true, Relaxed);
        }
    }

    fn flush(&self) {}
}

impl App {
    pub(in crate::gui) fn show_file_dialog(
        &mut self,
        options: FileDialogOptions,
        callback: impl FnOnce(&mut App, PathBuf) + Send + 'static,
    ) {
        let last_path =
            self.files.origin_path().or(self.preferences.recent.first().map(PathBuf::as_path));
        // The dialog fails to open if its initial directory no longer exists.
        let directory = last_path
            .map(files::get_parent_directory)
            .filter(|directory| directory.is_dir())
            .unwrap_or(self.files.asset_directory())
            .to_owned();
        if !self.files.platform.has_native_file_dialog {
            self.dialog = Some(Dialog::FileChooser(Box::new(FallbackFileDialog::new(
                options,
                directory,
                Box::new(callback),
            ))));
            return;
        }
        if std::mem::replace(&mut self.files.is_dialog_open, true) {
            return self
                .notifications
                .push_confirmation("A file dialog is open already, perhaps behind this window.");
        }
        if log::set_logger(&RFD_ERROR_LOGGER).is_ok() {
            log::set_max_level(log::LevelFilter::Error);
        }
        // Linux dialogs match case-sensitively, and cameras write names such as `PLAN.JPG`.
        let extensions = options.extensions.iter();
        let upper_case = extensions.clone().filter(|_| cfg!(target_os = "linux"));
        let extensions: Vec<String> = extensions
            .map(|&extension| extension.to_owned())
            .chain(upper_case.map(|extension| extension.to_ascii_uppercase()))
            .collect();
        let dialog = rfd::AsyncFileDialog::new()
            .set_title(options.title)
            .add_filter(options.filter_name, &extensions)
            .set_directory(directory);
        let dialog_future: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> =
            match &options.default_file_name {
                Some(default_file_name) => {
                    Box::pin(dialog.set_file_name(default_file_name).save_file())
                }
                None => Box::pin(dialog.pick_file()),
            };
        let generation = self.files.generation;
        self.spawn_job(
            JobKind::Background,
            |_| pollster::block_on(dialog_future).map(PathBuf::from),
            move |app, selected_path| {
                app.files.is_dialog_open = false;
                match selected_path {
                    // The window stays interactive while the dialog is open.
                    Some(_) if app.files.generation != generation => {
                        app.notifications.push_warning("Another level was opened meanwhile, so the file that you chose is untouched.")
                    }
                    Some(path) if options.default_file_name.is_none() => app.accept_input_file(&options, path, Box::new(callback)),
                    // The native dialog has confirmed overwriting, but only for the exact name that
                    // was typed.
                    Some(path) => app.confirm_destination(&options, path, Replacement::Confirmed, Box::new(callback)),
                    None if RFD_ERROR_LOGGER.is_dialog_unavailable.load(Relaxed) => {
                        app.files.platform.has_native_file_dialog = false;
                        app.show_file_dialog(options, callback);
                    }
                    None => {}
                }
            },
        );
    }

    /// Passes `path` to `callback`. An image that the user selects is approved for export, in any
    /// directory.
    pub(super) fn accept_input_file(
        &mut self,
        options: &FileDialogOptions,
        path: PathBuf,
        callback: PathCallback,
    ) {
        if options.role == FileRole::ImageInput {
            self.files.approved_images.insert(platform::resolve_path(&path));
        }
        callback(self, path);
    }
}
