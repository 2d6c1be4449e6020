//! Limits a text box's own undo history to one period of focus.
//!
//! egui keeps the history by widget ID, and one box shows many texts: the scripts of several
//! lesson steps, a solution, another level's notes. Ctrl+Z would restore one over another.

use egui::text_edit::TextEditState;
use egui::{Id, Ui};

#[derive(Default)]
pub struct TextUndoReset {
    focused: Option<Id>,
}

impl egui::Plugin for TextUndoReset {
    fn debug_name(&self) -> &'static str {
        "TextUndoReset"
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        let focused = ui.memory(|memory| memory.focused());
        let previous = std::mem::replace(&mut self.focused, focused);
        if let Some(id) = previous.filter(|_| previous != focused)
            && let Some(mut state) = TextEditState::load(ui, id)
        {
            state.clear_undoer();
            state.store(ui, id);
        }
    }
}
