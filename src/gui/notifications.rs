//! Non-modal notifications (toasts).

use std::time::Duration;

use egui::{Align, Frame, Label, Layout, Rect, Ui, UiBuilder};
use lucide_icons::Icon;

use super::dialogs::PromptButtons;
use super::{App, theme, widgets};

const DISPLAY_SECONDS: f64 = 4.0;
/// Older notifications reappear as newer ones are removed.
const MAX_DISPLAYED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum NotificationKind {
    Confirmation,
    /// The reason why the latest action had no effect.
    Refusal,
    Warning,
    /// A question that persists when another level is opened.
    Prompt,
}

impl NotificationKind {
    fn is_transient(self) -> bool {
        matches!(self, Self::Confirmation | Self::Refusal)
    }
}

pub struct Notification {
    text: String,
    kind: NotificationKind,
    buttons: PromptButtons,
    shown_at: Option<f64>,
}

#[derive(Default)]
pub struct Notifications(Vec<Notification>);

impl Notifications {
    /// Adds a confirmation, which expires after `DISPLAY_SECONDS`.
    pub fn push_confirmation(&mut self, text: impl Into<String>) {
        self.push(text.into(), NotificationKind::Confirmation, PromptButtons::default());
    }

    /// Adds a warning, which stays until it is dismissed.
    pub fn push_warning(&mut self, text: impl Into<String>) {
        self.push(text.into(), NotificationKind::Warning, PromptButtons::default());
    }

    pub fn push_prompt(&mut self, text: String, buttons: PromptButtons) {
        self.push(text, NotificationKind::Prompt, buttons);
    }

    /// Adds a refusal, which replaces any earlier one and expires after `DISPLAY_SECONDS`.
    pub fn push_refusal(&mut self, text: String, buttons: PromptButtons) {
        self.clear_refusals();
        self.push(text, NotificationKind::Refusal, buttons);
    }

    pub fn clear_refusals(&mut self) {
        self.0.retain(|notification| notification.kind != NotificationKind::Refusal);
    }

    fn push(&mut self, text: String, kind: NotificationKind, buttons: PromptButtons) {
        let text = widgets::quote_code_spans(&text);
        self.0
            .retain(|existing| existing.text != text || existing.kind == NotificationKind::Prompt);
        self.0.push(Notification { text, kind, buttons, shown_at: None });
    }

    /// Removes the notifications about the open level: all except prompts.
    pub fn clear_level_notifications(&mut self) {
        self.0.retain(|notification| notification.kind == NotificationKind::Prompt);
    }
}

/// Draws the notifications in a stack at the bottom of `canvas_rect`.
pub fn show(app: &mut App, ui: &mut Ui, canvas_rect: Rect) {
    let now = ui.input(|input| input.time);
    app.notifications.0.retain_mut(|notification| {
        !notification.kind.is_transient()
            || now < *notification.shown_at.get_or_insert(now) + DISPLAY_SECONDS
    });
    if app.notifications.0.is_empty() {
        return;
    }
    if app.notifications.0.iter().any(|notification| notification.kind.is_transient()) {
        ui.request_repaint_after(Duration::from_secs(1));
    }
    let width = (canvas_rect.width() - 32.0).clamp(440.0, 520.0);
    let area = egui::Area::new(egui::Id::unique("notices")).order(egui::Order::Middle);
    let area = area
        .pivot(egui::Align2::CENTER_BOTTOM)
        .fixed_pos(canvas_rect.center_bottom() - egui::vec2(0.0, 48.0));
    let mut clicked = None;
    area.show(ui, |ui| {
        ui.set_width(width);
        let hidden_count = app.notifications.0.len().saturating_sub(MAX_DISPLAYED);
        for (index, notification) in app.notifications.0.iter().enumerate().skip(hidden_count) {
            clicked = ui
                .push_id(index, |ui| show_notification(ui, notification))
                .inner
                .map(|button_index| (index, button_index))
                .or(clicked);
        }
    });
    if let Some((index, button_index)) = clicked {
        app.notifications.0.remove(index).buttons.invoke_callback(app, button_index);
    }
}

/// Returns the index of the clicked button. Dismiss has the index after the last label.
fn show_notification(ui: &mut Ui, notification: &Notification) -> Option<usize> {
    let colours = theme::get_colours(ui);
    let mut clicked_index = None;
    Frame::popup(ui.style()).inner_margin(10).show(ui, |ui| {
        ui.set_width(ui.available_width());
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            if widgets::small_button(ui, Icon::X, "Dismiss").clicked() {
                clicked_index = Some(notification.buttons.labels.len());
            }
            for (index, label) in notification.buttons.labels.iter().enumerate().rev() {
                let button =
                    if index == 0 { widgets::primary_button(ui, label) } else { ui.button(label) };
                clicked_index = button.clicked().then_some(index).or(clicked_index);
            }
            ui.scope_builder(UiBuilder::new().layout(Layout::left_to_right(Align::Min)), |ui| {
                let (icon, colour) = match notification.kind {
                    NotificationKind::Confirmation => (Icon::CircleCheck, colours.success),
                    NotificationKind::Refusal => (Icon::Lock, colours.warning),
                    NotificationKind::Warning | NotificationKind::Prompt => {
                        (Icon::TriangleAlert, colours.warning)
                    }
                };
                ui.label(widgets::icon(icon, 17.0).color(colour));
                ui.add(Label::new(&notification.text).wrap());
            });
        });
    });
    clicked_index
}
