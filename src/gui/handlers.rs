//! Command handlers, and the enabled and checked state of each command.

use egui::{Theme, ViewportCommand};

use super::App;
use super::command::{AnalysisAction, Command, EditAction, FileAction, PlaybackAction, ViewAction};
use super::dialogs::{Dialog, Gallery};
use super::pages::SidePage;
use super::playback::PlaybackState;
use super::preferences::Preferences;
use crate::editor::Selection;
use crate::editor::tools::Tool;
use crate::timeline::{InputLog, PlaybackCommand};

impl App {
    pub(super) fn is_enabled(&self, command: Command) -> bool {
        let selection = self.document.selection();
        let snapshot = self.playback.snapshot();
        match command {
            // Presentation mode disables editing, to prevent accidental edits in front of a class.
            Command::Edit(EditAction::NextActor) => !self.level().actors.is_empty(),
            Command::Edit(EditAction::Undo | EditAction::Redo)
                if self.is_presenting && self.can_undo() =>
            {
                true
            }
            Command::Analysis(AnalysisAction::ToggleLesson) => !self.level().lesson.is_empty(),
            Command::Analysis(AnalysisAction::Gallery) => true,
            Command::Analysis(_) | Command::Edit(_) | Command::Tool(_) | Command::Tile(_)
                if self.is_presenting =>
            {
                false
            }
            // Another edit would commit the page's preview.
            Command::Edit(_) if self.page.holds_transaction() => {
                SidePage::for_command(command, self).is_some()
            }
            Command::Edit(EditAction::Undo) => self.document.undo_label().is_some(),
            Command::Edit(EditAction::Redo) => self.document.redo_label().is_some(),
            Command::Edit(edit) if edit.changes_level() && self.document.lesson().is_some() => {
                false
            }
            Command::Tool(tool) => tool.is_usable(&self.document),
            Command::Tile(_) => Tool::Brush.is_usable(&self.document),
            Command::Analysis(AnalysisAction::ClearAnswers) => {
                !self.document.stored_level().work.answers.is_empty()
            }
            Command::Edit(
                EditAction::Cut | EditAction::Copy | EditAction::Duplicate | EditAction::Delete,
            ) => !selection.is_empty(),
            Command::Edit(
                EditAction::FlipHorizontal | EditAction::FlipVertical | EditAction::Rotate,
            ) => !selection.is_empty(),
            Command::Edit(EditAction::MoveEarlier | EditAction::MoveLater) => {
                !selection.actors.is_empty()
            }
            Command::View(ViewAction::FollowActor) => {
                selection.single_actor().is_some() || self.canvas.follows_selection
            }
            Command::Playback(PlaybackAction::StepBack) if self.playback.is_awaiting_player() => {
                true
            }
            Command::Playback(PlaybackAction::Rewind | PlaybackAction::StepBack) => {
                self.playback.tick() > 0
            }
            Command::Playback(PlaybackAction::Step | PlaybackAction::SeekToEnd) => {
                snapshot.is_some_and(|snapshot| !snapshot.is_over)
            }
            Command::Playback(PlaybackAction::ToggleTurnBased) => self.playback.has_player(),
            Command::Playback(PlaybackAction::Play | PlaybackAction::Pin)
            | Command::File(FileAction::SaveReplay | FileAction::CopyImage)
            | Command::Export(_) => snapshot.is_some(),
            _ => true,
        }
    }

    pub(super) fn is_checked(&self, command: Command) -> bool {
        match command {
            Command::Tool(tool) => self.tool_controller.tool() == tool,
            Command::Tile(tile) => {
                self.tool_controller.tool().is_painting() && self.tool_controller.brush.tile == tile
            }
            Command::Overlay(overlay) => self.overlays.contains(&overlay),
            Command::View(ViewAction::FollowActor) => self.canvas.follows_selection,
            Command::Playback(PlaybackAction::Rewind) => {
                self.playback.state() == PlaybackState::Backward
            }
            Command::Playback(PlaybackAction::ToggleTurnBased) => self.playback.is_turn_based,
            Command::Playback(PlaybackAction::Pin) => {
                self.snapshot().is_some_and(|snapshot| !snapshot.comparisons.is_empty())
            }
            Command::Analysis(AnalysisAction::ToggleLesson) => self.document.lesson().is_some(),
            command => self.page.command() == Some(command),
        }
    }

    pub(super) fn run_command(&mut self, command: Command) {
        if !self.is_enabled(command) {
            return;
        }
        if matches!(command, Command::File(_) | Command::Edit(_)) {
            self.tool_controller.release(&mut self.document);
        }
        // Any other edit would commit the page's preview to the level.
        if matches!(command, Command::Edit(_))
            && self.page.holds_transaction()
            && !self.is_checked(command)
        {
            self.open_page(SidePage::default());
        }
        if let Some(page) = SidePage::for_command(command, self) {
            return self.open_page(if self.is_checked(command) {
                SidePage::default()
            } else {
                page
            });
        }
        match command {
            Command::File(command) => self.run_file_action(command),
            Command::Edit(command) => self.run_edit_action(command),
            Command::View(command) => self.run_view_action(command),
            Command::Playback(command) => self.run_playback_action(command),
            Command::Open(level) => self.open_builtin_level(level),
            Command::Export(format) => self.export_canvas(format),
            Command::Analysis(AnalysisAction::Gallery) => {
                self.dialog = Some(Dialog::Gallery(Gallery::new(self)))
            }
            Command::Analysis(AnalysisAction::ToggleLesson) if self.is_checked(command) => {
                self.close_lesson()
            }
            Command::Analysis(AnalysisAction::ToggleLesson) => self.go_to_step(0),
            Command::Analysis(AnalysisAction::ClearAnswers) => {
                self.discard_preview();
                self.document.clear_work();
            }
            // The remaining actions open side pages, and are handled above.
            Command::Analysis(_) => {}
            Command::Tool(tool) => self.select_tool(tool),
            Command::Tile(tile) => {
                self.tool_controller.brush.tile = tile;
                if !self.tool_controller.tool().is_painting() {
                    self.select_tool(Tool::Brush);
                }
            }
            Command::Overlay(overlay) => {
                if !self.overlays.remove(&overlay) {
                    self.overlays.insert(overlay);
                }
            }
        }
    }

    fn run_file_action(&mut self, action: FileAction) {
        match action {
            FileAction::New => self.create_level(),
            FileAction::Open => self.show_open_dialog(),
            FileAction::Save => self.save_level(Box::new(|_| {})),
            FileAction::SaveAs => self.save_level_as(Box::new(|_| {})),
            FileAction::SaveReplay => self.save_replay(),
            FileAction::CopyImage => self.copy_canvas_image(),
            FileAction::Quit => self.ctx.send_viewport_cmd(ViewportCommand::Close),
        }
    }

    fn run_view_action(&mut self, action: ViewAction) {
        let preferences = &mut self.preferences;
        match action {
            ViewAction::FitMap => {
                (self.canvas.camera.is_fitted, self.canvas.follows_selection) = (true, false)
            }
            ViewAction::ZoomIn => self.canvas.zoom(1.4),
            ViewAction::ZoomOut => self.canvas.zoom(1.0 / 1.4),
            ViewAction::FollowActor => self.canvas.follows_selection ^= true,
            ViewAction::ToggleTheme => {
                preferences.theme =
                    if preferences.theme == Theme::Dark { Theme::Light } else { Theme::Dark }
            }
            ViewAction::IncreaseUiScale => {
                preferences.scale = self.ctx.zoom_factor() + Preferences::SCALE_STEP
            }
            ViewAction::DecreaseUiScale => {
                preferences.scale = self.ctx.zoom_factor() - Preferences::SCALE_STEP
            }
            ViewAction::TogglePresentation => {
                self.is_presenting ^= true;
                if !self.can_edit() {
                    self.select_tool(Tool::Select);
                }
                // These pages draw overlays on the map that are useful in a presentation.
                if !matches!(self.page, SidePage::CatchMap | SidePage::Solver | SidePage::Script) {
                    self.open_page(SidePage::default());
                }
                self.canvas.camera.is_fitted = true;
                self.ctx.send_viewport_cmd(ViewportCommand::Fullscreen(self.is_presenting));
            }
            ViewAction::CommandPalette => {
                self.dialog = Some(Dialog::CommandPalette(Default::default()))
            }
            ViewAction::Help => self.dialog = Some(Dialog::Help),
            ViewAction::Issues => {}
        }
    }

    fn run_playback_action(&mut self, action: PlaybackAction) {
        let is_checked = self.is_checked(Command::Playback(action));
        let playback = &mut self.playback;
        match action {
            PlaybackAction::Play => playback.set_state(if playback.is_playing() {
                PlaybackState::Paused
            } else {
                PlaybackState::Forward
            }),
            PlaybackAction::Rewind => playback.set_state(if is_checked {
                PlaybackState::Paused
            } else {
                PlaybackState::Backward
            }),
            PlaybackAction::Step => playback.step_forward(),
            // Undoing a move does not pause the game.
            PlaybackAction::StepBack if playback.is_awaiting_player() => playback.undo_step(),
            PlaybackAction::StepBack => playback.pause_and_seek(PlaybackCommand::StepBack(1)),
            PlaybackAction::SeekToStart => playback.pause_and_seek(PlaybackCommand::Seek(0)),
            PlaybackAction::SeekToEnd => playback.pause_and_seek(PlaybackCommand::SeekToEnd),
            PlaybackAction::Reset => {
                playback.pause_and_seek(PlaybackCommand::Restart(InputLog::default()))
            }
            PlaybackAction::DecreaseRate | PlaybackAction::IncreaseRate => {
                playback.change_rate(action == PlaybackAction::IncreaseRate)
            }
            PlaybackAction::ToggleTurnBased => {
                playback.is_turn_based ^= true;
                playback.set_state(if playback.is_turn_based {
                    PlaybackState::Forward
                } else {
                    PlaybackState::Paused
                });
            }
            PlaybackAction::Pin => {
                self.analysis.comparison = Default::default();
                playback.send_command(if is_checked {
                    PlaybackCommand::SetComparisons(Vec::new())
                } else {
                    PlaybackCommand::PinRun
                });
            }
            PlaybackAction::Breakpoints | PlaybackAction::Events => {}
        }
    }

    /// Handles Esc: cancels or closes the innermost active operation, mode, page, tool or
    /// selection.
    pub(super) fn handle_escape(&mut self) {
        if self.tool_controller.has_gesture() {
            self.tool_controller.cancel(&mut self.document);
        } else if self.playback.seek_progress().is_some() {
            self.playback.send_command(PlaybackCommand::Pause);
        } else if self.is_presenting {
            self.run_command(Command::View(ViewAction::TogglePresentation));
        } else if self.page.command().is_some() {
            self.open_page(SidePage::default());
        } else if self.tool_controller.tool() != Tool::Select {
            self.select_tool(Tool::Select);
        } else {
            self.document.set_selection(Selection::default());
            self.canvas.cursor = None;
        }
    }
}
