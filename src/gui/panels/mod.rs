//! The permanent panels of the window.

pub mod explanation;
pub mod menu;
pub mod presentation;
pub mod status;
pub mod timeline;
pub mod tools;
pub mod transport;

use egui::{Response, Ui, Vec2};

use super::App;
use super::command::Command;
use super::widgets::{self, ButtonStyle};

/// Panel state that lasts while one level is open.
#[derive(Default)]
pub struct PanelState {
    pub search_stepper: explanation::SearchStepper,
    pub actor_filter: super::pages::ActorFilter,
    /// The selected actor, and the largest height that its explanation card has required.
    pub explanation_height: Option<(Option<usize>, f32)>,
    timeline: timeline::TimelineState,
}

/// Formats the label and the keyboard shortcut of `command`.
pub fn format_tooltip(ui: &Ui, command: Command) -> String {
    match (command.spec().label, command.format_shortcut(ui)) {
        (label, shortcut) if shortcut.is_empty() => label,
        (label, shortcut) => format!("{label}  ({shortcut})"),
    }
}

/// An icon button that runs `command` when clicked.
pub fn command_button(
    app: &mut App,
    ui: &mut Ui,
    command: Command,
    size: Vec2,
    style: ButtonStyle,
) -> Response {
    let spec = command.spec();
    let tooltip = format_tooltip(ui, command);
    let style = if app.is_checked(command) { ButtonStyle::Filled } else { style };
    let button = ui.add_enabled_ui(app.is_enabled(command), |ui| {
        widgets::icon_button(ui, spec.icon, &spec.label, size, style)
    });
    let response = button.inner.on_hover_text(&tooltip).on_disabled_hover_text(&tooltip);
    if response.clicked() {
        app.run_command(command);
    }
    response
}
