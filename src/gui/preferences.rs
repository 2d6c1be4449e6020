//! User preferences that persist between sessions.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::App;

#[derive(Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub theme: egui::Theme,
    pub scale: f32,
    /// Newest first.
    pub recent: Vec<PathBuf>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { theme: egui::Theme::Dark, scale: 1.0, recent: Vec::new() }
    }
}

impl Preferences {
    /// The increment of `scale`.
    pub const SCALE_STEP: f32 = 0.125;

    pub fn load(storage: Option<&dyn eframe::Storage>) -> Self {
        storage.and_then(|storage| eframe::get_value(storage, eframe::APP_KEY)).unwrap_or_default()
    }

    pub fn save(&self, storage: &mut dyn eframe::Storage) {
        eframe::set_value(storage, eframe::APP_KEY, self);
    }

    pub fn add_recent_file(&mut self, path: &Path) {
        self.recent.retain(|other| other != path);
        self.recent.insert(0, path.into());
        self.recent.truncate(10);
    }
}

impl App {
    /// Applies the theme and the UI scale. Called every frame, because the window size limits the
    /// scale.
    pub(super) fn apply_preferences(&mut self) {
        /// Large enough to read from the back of a classroom.
        const PRESENTATION_SCALE: f32 = 1.35;
        /// In points. Below this size, the panels would leave too little space for the map.
        const MIN_WINDOW_SIZE: egui::Vec2 = egui::vec2(800.0, 540.0);
        self.preferences.scale = self.preferences.scale.clamp(0.75, 2.0);
        self.ctx.set_theme(self.preferences.theme);
        let size_ratio =
            (self.ctx.content_rect().size() * self.ctx.zoom_factor()).round() / MIN_WINDOW_SIZE;
        let max_scale =
            (size_ratio.min_elem() / Preferences::SCALE_STEP).floor() * Preferences::SCALE_STEP;
        let scale = self.preferences.scale.min(max_scale.max(1.0));
        self.ctx.set_zoom_factor(if self.is_presenting {
            scale.max(PRESENTATION_SCALE)
        } else {
            scale
        });
    }
}
