//! A question with a button for each answer. Esc is always Cancel.

use egui::{Label, ScrollArea, Ui};

use super::Dialog;
use crate::gui::{App, widgets};

type ButtonCallback = Box<dyn FnOnce(&mut App, usize) + Send>;

/// Button labels, and the callback to call when one is clicked.
#[derive(Default)]
pub struct PromptButtons {
    pub labels: Vec<String>,
    callback: Option<ButtonCallback>,
}

impl PromptButtons {
    /// Each of `choices` pairs a label with the value that is passed to `callback`.
    pub fn new<T: Send + 'static>(
        choices: impl IntoIterator<Item = (impl Into<String>, T)>,
        callback: impl FnOnce(&mut App, T) + Send + 'static,
    ) -> Self {
        let (labels, mut values): (_, Vec<T>) =
            choices.into_iter().map(|(label, value)| (label.into(), value)).unzip();
        Self {
            labels,
            callback: Some(Box::new(move |app, index| callback(app, values.swap_remove(index)))),
        }
    }

    /// Calls the callback for `button_index`. An index past the last label is Cancel, and does
    /// nothing.
    pub fn invoke_callback(self, app: &mut App, button_index: usize) {
        if let Some(callback) = self.callback.filter(|_| button_index < self.labels.len()) {
            callback(app, button_index);
        }
    }
}

pub struct Prompt {
    title: String,
    body: String,
    buttons: PromptButtons,
    /// The button that Enter activates. Cancel follows the last of `buttons`.
    default_index: usize,
    needs_focus: bool,
}

impl Prompt {
    pub fn new(title: impl Into<String>, body: impl ToString) -> Self {
        Self {
            title: title.into(),
            body: widgets::quote_code_spans(&body.to_string()),
            buttons: PromptButtons::default(),
            default_index: 0,
            needs_focus: true,
        }
    }

    pub fn with_buttons<T: Send + 'static>(
        self,
        choices: impl IntoIterator<Item = (impl Into<String>, T)>,
        callback: impl FnOnce(&mut App, T) + Send + 'static,
    ) -> Self {
        Self { buttons: PromptButtons::new(choices, callback), ..self }
    }

    pub fn with_button(
        self,
        label: &str,
        callback: impl FnOnce(&mut App) + Send + 'static,
    ) -> Self {
        self.with_buttons([(label, ())], |app, ()| callback(app))
    }

    /// For a prompt that follows a file dialog, where a second Enter must not destroy or leak.
    pub fn with_cancel_as_default(self) -> Self {
        Self { default_index: self.buttons.labels.len(), ..self }
    }

    pub fn open_dialog(self, app: &mut App) {
        app.tool_controller.release(&mut app.document);
        app.dialog = Some(Dialog::Prompt(self));
    }

    pub(super) fn show(mut self, app: &mut App, ui: &mut Ui) -> Option<Self> {
        ui.add(Label::new(egui::RichText::new(&self.title).heading()).wrap());
        ui.add_space(2.0);
        ScrollArea::vertical()
            .id_salt("body")
            .max_height(260.0)
            .show(ui, |ui| ui.add(Label::new(&self.body).wrap().selectable(true)));
        ui.add_space(10.0);
        let cancel_label = if self.buttons.labels.is_empty() { "OK" } else { "Cancel" };
        let mut clicked_index = None;
        ScrollArea::vertical().id_salt("answers").max_height(260.0).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                for (index, label) in
                    self.buttons.labels.iter().map(String::as_str).chain([cancel_label]).enumerate()
                {
                    let is_default = index == self.default_index;
                    let button = if is_default {
                        widgets::primary_button(ui, label)
                    } else {
                        ui.button(label)
                    };
                    if is_default && !ui.is_sizing_pass() && std::mem::take(&mut self.needs_focus) {
                        button.request_focus();
                    }
                    clicked_index = button.clicked().then_some(index).or(clicked_index);
                }
            });
        });
        let Some(clicked_index) = clicked_index else { return Some(self) };
        self.buttons.invoke_callback(app, clicked_index);
        None
    }
}
