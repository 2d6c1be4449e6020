//! Delivers input events to the widget that they were meant for.
//!
//! egui applies all of a frame's events at once, and a text box commits its text only when it is
//! drawn without the focus. So a click that selects another actor would discard the typed value,
//! and letters typed just after a click on a text box would run shortcuts. This plugin holds
//! events back for a frame wherever the focus changes between two of them.

use std::collections::VecDeque;

use egui::{Context, Event, Key, RawInput, Rect, Ui};

use super::keyboard;

#[derive(Default)]
pub struct InputQueue {
    events: VecDeque<Event>,
    /// The text box that had the focus at the end of the previous pass.
    text_box: Option<Rect>,
    /// This pass removes the focus from the text box, so that it commits.
    is_committing: bool,
}

impl InputQueue {
    /// Returns whether `event` is for something other than the focused text box.
    fn interrupts_typing(&self, event: &Event) -> bool {
        let Some(text_box) = self.text_box else { return false };
        match *event {
            Event::PointerButton { pos, pressed: true, .. } => !text_box.contains(pos),
            Event::Key { key, modifiers, pressed: true, .. } => {
                keyboard::is_global_shortcut(key, modifiers)
            }
            _ => false,
        }
    }

    /// Counts the queued events that can be delivered in one pass.
    fn count_deliverable(&self) -> usize {
        let mut focus_change = None;
        for (index, event) in self.events.iter().enumerate() {
            let must_wait = focus_change.is_some_and(|change| depends_on_focus(event, change));
            if must_wait || self.interrupts_typing(event) {
                return index;
            }
            if may_move_focus(event) {
                focus_change = Some(event);
            }
        }
        self.events.len()
    }
}

fn may_move_focus(event: &Event) -> bool {
    match *event {
        Event::PointerButton { pressed: false, .. } => true,
        Event::Key { key, modifiers, pressed: true, .. } => {
            matches!(key, Key::Tab | Key::Enter | Key::Escape)
                || keyboard::is_global_shortcut(key, modifiers)
        }
        _ => false,
    }
}

/// Returns whether `event` must wait for `focus_change`. Repeats of a held key do not wait for each
/// other, or they would accumulate during slow frames.
fn depends_on_focus(event: &Event, focus_change: &Event) -> bool {
    match event {
        Event::Key { pressed: true, .. } => event != focus_change,
        Event::PointerButton { pressed, .. } => *pressed,
        Event::Text(_) | Event::Paste(_) | Event::Cut | Event::Copy => true,
        _ => false,
    }
}

impl egui::Plugin for InputQueue {
    fn debug_name(&self) -> &'static str {
        "InputQueue"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        self.events.extend(input.events.drain(..));
        self.is_committing = self.events.front().is_some_and(|event| self.interrupts_typing(event));
        let count = self.count_deliverable();
        input.events.extend(self.events.drain(..count));
    }

    fn on_begin_pass(&mut self, ui: &mut Ui) {
        if self.is_committing {
            ui.memory_mut(|memory| memory.stop_text_input());
        }
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        // A dialog's text box takes the focus straight back, which must not block the queue.
        let is_typing = ui.text_edit_focused() && !self.is_committing;
        let focused = ui.memory(|memory| memory.focused()).filter(|_| is_typing);
        // Not `read_response`, which removes the focus from a box that a click has just created.
        self.text_box =
            ui.viewport(|viewport| Some(viewport.this_pass.widgets.get(focused?)?.rect));
        if !self.events.is_empty() {
            ui.request_repaint();
        }
    }
}
