//! Handlers for the Edit commands and the clipboard, and the messages for edits that cannot be
//! applied.

use egui::ViewportCommand;

use super::App;
use super::command::{Command, EditAction};
use super::dialogs::{Prompt, PromptButtons};
use crate::editor::actors::{self, ReorderDirection};
use crate::editor::tools::Tool;
use crate::editor::transform::{self, FitError, SelectionTransform};
use crate::editor::{Clip, Refusal, Selection};
use crate::format::{self, RonDocument};
use crate::level::{Cell, Level};

impl EditAction {
    /// Returns whether the action changes the level, or opens a page that does so immediately.
    pub(super) fn changes_level(self) -> bool {
        !matches!(
            self,
            Self::History | Self::Copy | Self::SelectAll | Self::NextActor | Self::Settings
        )
    }
}

impl App {
    pub(super) fn run_edit_action(&mut self, action: EditAction) {
        let label = Command::Edit(action).spec().label;
        let document = &mut self.document;
        match action {
            EditAction::FlipHorizontal => {
                self.transform_selection(label, SelectionTransform::FlipHorizontal)
            }
            EditAction::FlipVertical => {
                self.transform_selection(label, SelectionTransform::FlipVertical)
            }
            EditAction::Rotate => {
                self.transform_selection(label, SelectionTransform::RotateClockwise)
            }
            EditAction::Undo => document.undo(),
            EditAction::Redo => document.redo(),
            EditAction::Copy => _ = self.copy_to_clipboard(),
            EditAction::Cut => {
                if self.copy_to_clipboard() {
                    self.document.edit(&label, transform::delete_selection);
                }
            }
            EditAction::Paste => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            EditAction::Duplicate => {
                if let Some(content) = self.copy_selection() {
                    self.paste_content(label, content, None);
                }
            }
            EditAction::Delete => document.edit(&label, transform::delete_selection),
            EditAction::SelectAll => {
                let level = document.level();
                let rect =
                    (self.tool_controller.tool() != Tool::Select).then(|| level.map.bounds());
                document
                    .set_selection(Selection::from_actors(0..level.actors.len()).with_rect(rect));
            }
            EditAction::NextActor => {
                let next = document.selection().actors.last().map_or(0, |last| last + 1);
                document.set_selection(Selection::from_actors(
                    next.checked_rem(document.level().actors.len()),
                ));
            }
            EditAction::MoveEarlier | EditAction::MoveLater => {
                document.edit(&label, |level, selection| {
                    let direction = if action == EditAction::MoveEarlier {
                        ReorderDirection::Earlier
                    } else {
                        ReorderDirection::Later
                    };
                    selection.actors = actors::reorder_actors(level, &selection.actors, direction);
                })
            }
            EditAction::History
            | EditAction::Generate
            | EditAction::SpawnActors
            | EditAction::Settings => {}
        }
    }

    fn copy_selection(&self) -> Option<Clip> {
        Clip::copy(self.document.level(), self.document.selection(), self.files.asset_directory())
    }

    fn copy_to_clipboard(&mut self) -> bool {
        let Some(content) = self.copy_selection() else { return false };
        let copied = format::to_ron(&content).map(|text| self.ctx.copy_text(text));
        copied
            .inspect_err(|error| self.notifications.push_warning(format!("Cannot copy: {error}")))
            .is_ok()
    }

    /// Pastes at the pointer or the cell cursor.
    pub(super) fn paste_text(&mut self, text: &str) {
        if !self.is_enabled(Command::Edit(EditAction::Paste)) {
            return;
        }
        match format::from_ron::<Clip>(text) {
            Ok(content) => {
                self.select_tool(Tool::Select);
                self.paste_content("Paste".into(), content, self.canvas.focused_cell());
            }
            Err(error) if text.trim_start().starts_with(Clip::HEADER) => {
                self.notifications.push_warning(format!("Cannot paste: {error}"))
            }
            Err(_) => self
                .notifications
                .push_warning("The clipboard holds nothing that was copied from a level."),
        }
    }

    fn paste_content(&mut self, label: String, content: Clip, target_cell: Option<Cell>) {
        let directory = self.files.asset_directory().to_owned();
        self.apply_edit_or_offer_resize(label, move |level, selection| {
            content.paste(level, selection, target_cell, &directory)
        });
    }

    fn transform_selection(&mut self, label: String, transform: SelectionTransform) {
        self.apply_edit_or_offer_resize(label, move |level, selection| {
            transform::transform_selection(level, selection, transform)
        });
    }

    /// Applies `change`. If its result does not fit the map, offers to grow the map first.
    fn apply_edit_or_offer_resize(
        &mut self,
        label: String,
        change: impl Fn(&mut Level, &mut Selection) -> Result<(), FitError> + Send + 'static,
    ) {
        let mut result = Ok(());
        self.document.edit(&label, |level, selection| result = change(level, selection));
        let required_size = match result {
            Ok(()) => return,
            Err(FitError::MapTooSmall { required_size }) => required_size,
            Err(error) => {
                return self
                    .notifications
                    .push_warning(format!("{label} changed nothing: {error}."));
            }
        };
        let current_size = self.level().map.size();
        let body = format!(
            "The map has {} × {} cells, and this needs {} × {}. The map can grow to the right and \
             downward, so that nothing is cut off.",
            current_size.x, current_size.y, required_size.x, required_size.y
        );
        let grow_and_edit = move |app: &mut App| {
            app.document.edit(&label, |level, selection| {
                transform::resize_map(level, required_size.max(level.map.size()), Cell::ZERO);
                // The map now has the size that `change` requires.
                _ = change(level, selection);
            });
            app.canvas.camera.is_fitted = true;
        };
        Prompt::new("That does not fit the map", body)
            .with_button("Grow the map", grow_and_edit)
            .open_dialog(self);
    }

    /// Displays the reason why the lesson rejected an edit. Returns whether an edit was rejected.
    pub(super) fn report_refusal(&mut self) -> bool {
        let Some(refusal) = self.document.take_refusal() else { return false };
        let buttons = match refusal {
            Refusal::SolutionDisplayed => {
                PromptButtons::new([("Back to my answer", ())], |app, ()| {
                    app.document.hide_solution()
                })
            }
            // A pupil who is one wall over the limit must not be prompted to edit the teacher's
            // level.
            Refusal::OutsideChallenge(_) => PromptButtons::default(),
            _ if self.is_presenting => PromptButtons::default(),
            _ => PromptButtons::new([("Edit the level", ())], |app, ()| app.close_lesson()),
        };
        self.notifications.push_refusal(refusal.to_string(), buttons);
        true
    }
}
