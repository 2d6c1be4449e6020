//! Modal dialogs.

mod command_palette;
mod gallery;
mod help;
mod prompt;

use egui::{Frame, Id, Modal, Ui};

use super::files::FallbackFileDialog;
use super::{App, theme};
pub use gallery::Gallery;
pub use prompt::{Prompt, PromptButtons};

pub enum Dialog {
    Prompt(Prompt),
    FileChooser(Box<FallbackFileDialog>),
    CommandPalette(command_palette::CommandPalette),
    Gallery(Gallery),
    Help,
}

pub fn show(app: &mut App) {
    let (ctx, Some(dialog)) = (app.ctx.clone(), app.dialog.take()) else { return };
    let (name, width) = match dialog {
        Dialog::Prompt(_) => ("prompt", 440.0),
        Dialog::FileChooser(_) => ("browser", 560.0),
        Dialog::CommandPalette(_) => ("palette", 500.0),
        Dialog::Gallery(_) => ("gallery", 1090.0),
        Dialog::Help => ("help", 900.0),
    };
    let id = Id::unique(name);
    let screen = ctx.content_rect();
    let mut modal = Modal::new(id)
        .frame(Frame::window(&ctx.global_style()).fill(theme::get_colours(&ctx).panel));
    if matches!(dialog, Dialog::CommandPalette(_)) {
        // Anchored at the top, so that the text box does not move as the list grows.
        modal = modal.area(Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, 70.0]));
    }
    // Each dialog returns itself for as long as it stays open.
    let response = modal.show(&ctx, |ui: &mut Ui| {
        ui.set_width(f32::min(width, screen.width() - 80.0));
        match dialog {
            Dialog::Prompt(prompt) => prompt.show(app, ui).map(Dialog::Prompt),
            Dialog::FileChooser(file_dialog) => file_dialog.show(app, ui).map(Dialog::FileChooser),
            Dialog::CommandPalette(palette) => palette.show(app, ui).map(Dialog::CommandPalette),
            Dialog::Gallery(gallery) => gallery.show(app, ui).map(Dialog::Gallery),
            Dialog::Help => help::show(ui).then_some(Dialog::Help),
        }
    });
    if !response.should_close() && app.dialog.is_none() {
        app.dialog = response.inner;
    }
}

/// Draws a dialog's title bar. Returns whether its close button was clicked.
pub fn show_title(ui: &mut Ui, text: &str) -> bool {
    ui.horizontal(|ui| {
        ui.heading(text);
        super::widgets::align_right(ui, |ui| {
            super::widgets::small_button(ui, lucide_icons::Icon::X, "Close")
        })
        .clicked()
    })
    .inner
}
