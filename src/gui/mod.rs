//! The GUI: a thin layer that turns input into commands and draws the results.

mod analysis;
mod app;
mod cache;
mod canvas;
mod command;
mod dialogs;
mod editing;
mod files;
mod handlers;
mod input_queue;
mod jobs;
mod keyboard;
mod lesson;
mod notifications;
mod pages;
mod panels;
mod playback;
mod preferences;
mod text_undo;
mod textures;
mod theme;
mod widgets;

use std::path::PathBuf;

pub use app::{App, Platform};
pub use files::ImageClipboard;

use crate::format::image_loader;

/// Opens the window, and returns when it is closed.
pub fn run_window(level_path: Option<PathBuf>) -> Result<(), String> {
    let mut viewport = egui::ViewportBuilder::default()
        .with_title("Chaselab")
        .with_app_id("chaselab")
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([880.0, 600.0])
        .with_clamp_size_to_monitor_size(true);
    if let Ok(icon) = image_loader::rasterise_svg(crate::scene::icon_svg(), 128) {
        let (width, height) = icon.dimensions();
        viewport = viewport.with_icon(egui::IconData { rgba: icon.into_raw(), width, height });
    }
    let options = eframe::NativeOptions {
        viewport,
        // winit's default menu binds Cmd+Q to `terminate:`, which exits with no close request.
        // Without the menu, the keys reach the Quit command, which asks about unsaved work.
        #[cfg(target_os = "macos")]
        event_loop_builder: Some(Box::new(|builder| {
            use winit::platform::macos::EventLoopBuilderExtMacOS;
            builder.with_default_menu(false);
        })),
        ..Default::default()
    };
    let create_app: eframe::AppCreator = Box::new(|context| {
        let mut app = App::new(context, Platform::detect(), level_path);
        app.set_image_clipboard(files::create_system_clipboard());
        Ok(Box::new(app))
    });
    eframe::run_native("Chaselab", options, create_app).map_err(|error| {
        let hint = match error {
            eframe::Error::Winit(_) | eframe::Error::WinitEventLoop(_) => "Start it from a desktop, or set DISPLAY",
            _ => "It needs OpenGL 2.1: update the graphics driver or, on Linux, try LIBGL_ALWAYS_SOFTWARE=1",
        };
        // winit's error messages begin with a location in its own source code.
        let cause = error.to_string();
        let cause = cause.rsplit(": ").next().unwrap_or_default().trim_end_matches('.');
        format!("cannot open the window: {cause}.\n{hint}. `chaselab run` and `chaselab export` need no display.")
    })
}
