//! The application state and the per-frame update order.

use std::path::PathBuf;

use egui::{CentralPanel, Context, Panel, Ui, ViewportCommand};

use super::analysis::AnalysisState;
use super::canvas::{self, Canvas};
use super::dialogs::{self, Dialog};
use super::files::{self, FileState};
use super::input_queue::InputQueue;
use super::jobs::{self, JobQueue};
use super::keyboard::{self, KeyboardState};
use super::lesson::{self, LessonState};
use super::notifications::Notifications;
use super::pages::{self, SidePage};
use super::playback::PlaybackController;
use super::preferences::Preferences;
use super::text_undo::TextUndoReset;
use super::textures::TextureCache;
use super::{panels, theme};
use crate::editor::tools::{Tool, ToolController};
use crate::editor::{Document, Selection};
use crate::format::builtin_levels;
use crate::level::{Cell, Level, Map, Overlay, Overlays, Point};
use crate::timeline::{InputLog, PlaybackSnapshot};

/// The platform services that the application may use.
#[derive(Clone, Debug, Default)]
pub struct Platform {
    /// The directory where unsaved changes are autosaved for crash recovery.
    pub recovery_directory: Option<PathBuf>,
    /// Whether to try the native file dialog before the fallback dialog.
    pub has_native_file_dialog: bool,
}

impl Platform {
    pub fn detect() -> Self {
        let project_directories = directories::ProjectDirs::from("", "", "Chaselab");
        Self {
            recovery_directory: project_directories
                .map(|directories| directories.data_local_dir().join("recovery")),
            has_native_file_dialog: true,
        }
    }
}

/// A callback that runs after the user answers a prompt or a job finishes.
pub(super) type Continuation = Box<dyn FnOnce(&mut App) + Send>;

pub struct App {
    pub(super) ctx: Context,
    pub(super) document: Document,
    pub(super) tool_controller: ToolController,
    pub(super) playback: PlaybackController,
    pub(super) canvas: Canvas,
    pub(super) overlays: Overlays,
    pub(super) page: SidePage,
    pub(super) panels: panels::PanelState,
    pub(super) lesson: Option<LessonState>,
    pub(super) analysis: AnalysisState,
    pub(super) dialog: Option<Dialog>,
    pub(super) is_presenting: bool,
    pub(super) files: FileState,
    pub(super) jobs: JobQueue,
    pub(super) notifications: Notifications,
    pub(super) keyboard: KeyboardState,
    pub(super) textures: TextureCache,
    pub(super) preferences: Preferences,
    /// Runs at the end of the frame, once the focused text box has committed its text.
    after_commit: Vec<Continuation>,
    title: String,
}

impl App {
    pub fn new(
        context: &eframe::CreationContext,
        platform: Platform,
        path: Option<PathBuf>,
    ) -> Self {
        let ctx = context.egui_ctx.clone();
        theme::install_theme(&ctx);
        ctx.add_plugin(InputQueue::default());
        ctx.add_plugin(TextUndoReset::default());
        let mut app = Self {
            document: Document::new(create_blank_level()),
            tool_controller: ToolController::default(),
            playback: PlaybackController::new(&ctx),
            canvas: Canvas::default(),
            overlays: Overlay::default_set(),
            page: SidePage::default(),
            panels: panels::PanelState::default(),
            lesson: None,
            analysis: AnalysisState::default(),
            dialog: None,
            is_presenting: false,
            files: FileState::new(&ctx, platform),
            jobs: JobQueue::default(),
            notifications: Notifications::default(),
            keyboard: KeyboardState::default(),
            textures: TextureCache::default(),
            preferences: Preferences::load(context.storage),
            after_commit: Vec::new(),
            title: String::new(),
            ctx,
        };
        app.apply_preferences();
        match path {
            Some(path) => app.open_file(path),
            None => app.open_builtin_level(&builtin_levels::ALL[0]),
        }
        app.find_recoverable_documents();
        app
    }

    /// Replaces the open level with `level`. The caller must have confirmed any unsaved changes.
    pub(super) fn set_level(&mut self, level: Level, input_log: InputLog) {
        self.tool_controller = ToolController::default();
        self.playback.reset(level.rules.ticks_per_second, input_log);
        self.canvas = Canvas::default();
        self.page = SidePage::default();
        self.panels = panels::PanelState::default();
        self.textures.invalidate_files();
        self.analysis = AnalysisState::default();
        // Overlays that a lesson toggled apply to that lesson only.
        if self.lesson.take().is_some() {
            self.overlays = Overlay::default_set();
        }
        // Preselect the first chaser so that its explanation is displayed, unless the level has a
        // player.
        let is_game = level.actors.iter().any(|actor| actor.is_player());
        let chaser = level.actors.iter().position(|actor| actor.chases.is_some() && !is_game);
        self.document = Document::new(level);
        self.document.set_selection(Selection::from_actors(chaser));
        self.go_to_step(0);
    }

    pub(super) fn select_tool(&mut self, tool: Tool) {
        self.tool_controller.set_tool(&mut self.document, tool);
    }

    pub(super) fn level_name(&self) -> String {
        let stem = self
            .files
            .path()
            .and_then(|path| path.file_stem())
            .map(|stem| stem.to_string_lossy().into());
        Some(self.level().name.clone())
            .filter(|name| !name.trim().is_empty())
            .or(stem)
            .unwrap_or_else(|| "Untitled".into())
    }

    /// The level that is displayed. In a lesson it has the pupil's answer applied.
    pub fn level(&self) -> &Level {
        self.document.level()
    }

    /// The level that Save writes.
    pub fn stored_level(&self) -> &Level {
        self.document.stored_level()
    }

    /// Returns whether a text box outside any dialog has the focus, and so may hold typed text.
    pub(super) fn is_typing_in_form(&self) -> bool {
        self.dialog.is_none() && self.ctx.text_edit_focused()
    }

    /// Removes the focus from any text box, and calls `continuation` once its text is committed to
    /// the level.
    pub(super) fn defer_until_text_commit(&mut self, continuation: Continuation) {
        self.ctx.memory_mut(|memory| memory.stop_text_input());
        self.after_commit.push(continuation);
        self.ctx.request_repaint();
    }

    pub fn is_modified(&self) -> bool {
        self.document.is_modified()
    }

    /// The displayed simulation state.
    pub fn snapshot(&self) -> Option<&PlaybackSnapshot> {
        self.playback.snapshot()
    }

    /// Converts `point` from map coordinates to a screen position.
    pub fn to_screen_position(&self, point: Point) -> egui::Pos2 {
        self.canvas.camera.to_screen(point)
    }

    /// Returns whether no background work is pending.
    pub fn is_idle(&self) -> bool {
        self.playback.is_idle() && self.jobs.is_empty() && self.after_commit.is_empty()
    }

    fn update_title(&mut self) {
        let modified_marker = if self.is_modified() { " •" } else { "" };
        let title = format!("{}{modified_marker} – Chaselab", self.level_name());
        if title != self.title {
            self.ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    /// Commits the open transaction once input ends, so that a slider drag or a run of typing is
    /// one undo entry.
    fn commit_finished_gesture(&mut self) {
        let is_input_active =
            self.ctx.input(|input| input.pointer.any_down()) || self.ctx.text_edit_focused();
        if !is_input_active && !self.tool_controller.has_gesture() && !self.page.holds_transaction()
        {
            self.document.commit();
        }
    }
}

pub(super) fn create_blank_level() -> Level {
    Level::new(Map::new(Cell::new(20, 15)))
}

impl eframe::App for App {
    fn logic(&mut self, _: &Context, _: &mut eframe::Frame) {
        jobs::complete_finished_jobs(self);
        files::poll_file_events(self);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let after_commit = std::mem::take(&mut self.after_commit);
        keyboard::handle_keyboard_input(self);
        self.update_lesson();
        self.update_comparison();
        self.advance_playback();

        let colours = theme::get_colours(ui);
        let panel_frame = |x, y| {
            egui::Frame::new().fill(colours.panel).inner_margin(egui::Margin::symmetric(x, y))
        };
        if self.is_presenting {
            panels::presentation::show(self, ui, panel_frame(14, 10));
        } else {
            let is_narrow = ui.available_width() < 1200.0;
            Panel::top("menu")
                .exact_size(38.0)
                .frame(panel_frame(8, 0))
                .show(ui, |ui| panels::menu::show(self, ui));
            Panel::bottom("status")
                .exact_size(26.0)
                .frame(panel_frame(16, 0))
                .show(ui, |ui| panels::status::show(self, ui));
            Panel::bottom("transport")
                .exact_size(122.0)
                .frame(panel_frame(16, 11))
                .show(ui, |ui| panels::transport::show(self, ui));
            let tool_panel = Panel::left("tools").resizable(false).exact_size(if is_narrow {
                190.0
            } else {
                208.0
            });
            tool_panel.frame(panel_frame(0, 0)).show(ui, |ui| panels::tools::show(self, ui));
            let side_panel =
                Panel::right("side").resizable(false).exact_size(self.page.width(is_narrow));
            side_panel.frame(panel_frame(0, 0)).show(ui, |ui| pages::show(self, ui));
            if self.lesson.is_some() {
                Panel::top("lesson")
                    .frame(panel_frame(18, 10))
                    .resizable(false)
                    .show(ui, |ui| lesson::card::show_card(self, ui));
            }
        }
        CentralPanel::no_frame().show(ui, |ui| canvas::show(self, ui));
        dialogs::show(self);

        self.report_refusal();
        self.commit_finished_gesture();
        for continuation in after_commit {
            continuation(self);
        }
        files::update_autosave(self);
        self.apply_preferences();
        self.update_title();
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        self.preferences.save(storage);
    }

    fn on_exit(&mut self, _: Option<&eframe::glow::Context>) {
        self.files.finish_autosave(&self.document);
    }

    fn persist_egui_memory(&self) -> bool {
        false
    }
}
