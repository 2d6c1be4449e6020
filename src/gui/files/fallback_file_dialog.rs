//! The fallback file dialog, for systems that have no native one.

use std::path::PathBuf;

use egui::{Key, ScrollArea, Ui};
use lucide_icons::Icon;

use super::file_dialog::{FileDialogOptions, PathCallback};
use super::outputs::Replacement;
use crate::format::platform::resolve_path;
use crate::gui::{App, dialogs, theme, widgets};

pub struct FallbackFileDialog {
    options: FileDialogOptions,
    directory: PathBuf,
    /// Pairs of `(is_file, name)`, with directories first.
    entries: Vec<(bool, String)>,
    /// A name in `directory`, or any path.
    path_text: String,
    error_message: Option<String>,
    needs_focus: bool,
    callback: PathCallback,
}

impl FallbackFileDialog {
    pub(super) fn new(
        options: FileDialogOptions,
        directory: PathBuf,
        callback: PathCallback,
    ) -> Self {
        let path_text = options.default_file_name.clone().unwrap_or_default();
        let mut dialog = Self {
            options,
            directory: directory.clone(),
            entries: Vec::new(),
            path_text,
            error_message: None,
            needs_focus: true,
            callback,
        };
        dialog.open_directory(directory);
        dialog
    }

    fn open_directory(&mut self, directory: PathBuf) {
        let listing = match directory.read_dir() {
            Ok(listing) => listing,
            Err(error) => {
                return self.error_message =
                    Some(format!("Cannot look in {}: {error}", directory.display()));
            }
        };
        let entry = |entry: std::fs::DirEntry| {
            let is_file = !entry.path().is_dir();
            let name = entry.file_name().into_string().ok()?;
            (!name.starts_with('.') && (!is_file || self.options.matches_extension(&entry.path())))
                .then_some((is_file, name))
        };
        self.entries = listing.flatten().filter_map(entry).collect();
        self.entries.sort_by_cached_key(|(is_file, name)| (*is_file, name.to_lowercase()));
        self.directory = directory;
        self.error_message = None;
    }

    pub fn show(mut self: Box<Self>, app: &mut App, ui: &mut Ui) -> Option<Box<Self>> {
        let mut is_cancelled = dialogs::show_title(ui, self.options.title);
        let mut is_accepted = self.show_listing(ui);
        let field = ui
            .add(widgets::text_input(&mut self.path_text, "A file name, or a whole path"))
            .accessible_name("File name");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.needs_focus) {
            field.request_focus();
            let mut state = egui::TextEdit::load_state(ui, field.id).unwrap_or_default();
            let selection_bounds =
                [0, self.path_text.chars().count()].map(egui::text::CCursor::new);
            state.cursor.set_char_range(Some(egui::text::CCursorRange::two(
                selection_bounds[0],
                selection_bounds[1],
            )));
            state.store(ui, field.id);
        }
        is_accepted |= field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if let Some(error_message) = &self.error_message {
            ui.colored_label(theme::get_colours(ui).error, error_message);
        }
        ui.horizontal(|ui| {
            is_accepted |= widgets::primary_button(
                ui,
                if self.options.default_file_name.is_some() { "Save" } else { "Open" },
            )
            .clicked();
            is_cancelled |= ui.button("Cancel").clicked();
        });
        if is_cancelled {
            None
        } else if is_accepted && !self.path_text.trim().is_empty() {
            self.accept_path(app)
        } else {
            Some(self)
        }
    }

    /// Draws the directory listing. Returns whether a file was double-clicked.
    fn show_listing(&mut self, ui: &mut Ui) -> bool {
        let mut next_directory = None;
        let mut is_accepted = false;
        ui.horizontal(|ui| {
            if widgets::small_button(ui, Icon::ArrowUp, "Up one folder").clicked() {
                next_directory = self.directory.parent().map(Into::into);
            }
            if widgets::small_button(ui, Icon::House, "Home folder").clicked() {
                next_directory = directories::UserDirs::new()
                    .map(|user_directories| user_directories.home_dir().into());
            }
            ui.add(egui::Label::new(self.directory.display().to_string()).truncate());
        });
        egui::Frame::new()
            .fill(theme::get_colours(ui).inset)
            .corner_radius(8)
            .inner_margin(4)
            .show(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 0.0;
                let scroll_area = ScrollArea::vertical()
                    .auto_shrink(false)
                    .max_height(260.0)
                    .min_scrolled_height(260.0);
                scroll_area.show_rows(ui, theme::ROW_HEIGHT, self.entries.len(), |ui, rows| {
                    for (is_file, name) in &self.entries[rows] {
                        let row = widgets::list_row(
                            ui,
                            name,
                            if *is_file { "" } else { "folder" },
                            *name == self.path_text,
                        );
                        match is_file {
                            true if row.clicked() => {
                                (self.path_text, is_accepted) = (name.clone(), row.double_clicked())
                            }
                            false if row.clicked() => {
                                next_directory = Some(self.directory.join(name))
                            }
                            _ => {}
                        }
                    }
                });
            });
        next_directory.into_iter().for_each(|directory| self.open_directory(directory));
        is_accepted
    }

    fn accept_path(mut self: Box<Self>, app: &mut App) -> Option<Box<Self>> {
        let path = self.directory.join(self.path_text.trim());
        if path.is_dir() {
            self.open_directory(resolve_path(&path));
            self.path_text = self.options.default_file_name.clone().unwrap_or_default();
        } else if self.options.default_file_name.is_some() {
            app.confirm_destination(&self.options, path, Replacement::Unconfirmed, self.callback);
            return None;
        } else if path.exists() {
            app.accept_input_file(&self.options, path, self.callback);
            return None;
        } else {
            self.error_message = Some(format!("There is no file {}.", path.display()));
        }
        self.needs_focus = true;
        Some(self)
    }
}
