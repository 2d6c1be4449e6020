//! Rows that edit one field of every selected actor.

use egui::Ui;

use crate::editor::{Document, transform};
use crate::gui::widgets;
use crate::level::Actor;

pub struct ActorForm<'a> {
    pub document: &'a mut Document,
    /// The first selected actor, whose values are displayed.
    pub actor: Actor,
}

impl<'a> ActorForm<'a> {
    pub fn new(document: &'a mut Document) -> Option<Self> {
        let actor = document.level().actors.get(*document.selection().actors.first()?)?.clone();
        Some(Self { document, actor })
    }

    /// `control` returns whether the user changed the value. Only then is it applied to every
    /// selected actor.
    pub fn show_row<T: Clone + PartialEq>(
        &mut self,
        ui: &mut Ui,
        label: &str,
        field: impl Fn(&mut Actor) -> &mut T,
        control: impl FnOnce(&mut Ui, &mut T) -> bool,
    ) {
        let mut value = field(&mut self.actor).clone();
        let displayed_label = self.format_label(label, &field);
        if widgets::labelled_row(ui, &displayed_label, |ui| control(ui, &mut value)) {
            self.update_selected(label, |actor| *field(actor) = value.clone());
        }
    }

    pub fn update_selected(&mut self, label: &str, update: impl Fn(&mut Actor)) {
        let label = format!("Set {}", label.to_lowercase());
        self.document.update_transaction(&label, |level, selection| {
            transform::for_each_actor(level, selection, &update)
        });
        update(&mut self.actor);
    }

    /// Returns `label`, with a marker if `field` differs between the selected actors. Large
    /// selections are sampled.
    pub fn format_label<T: PartialEq>(
        &mut self,
        label: &str,
        field: impl Fn(&mut Actor) -> &mut T,
    ) -> String {
        let level = self.document.level();
        let selected = &self.document.selection().actors;
        let sample = selected.iter().skip(1).take(24).chain(selected.last());
        let mut others = sample.filter_map(|&index| level.actors.get(index));
        let is_mixed = others.any(|other| field(&mut other.clone()) != field(&mut self.actor));
        if is_mixed { format!("{label} ≠") } else { label.into() }
    }
}

/// Shows an optional limit: a checkbox, then its value. Returns whether `value` changed.
pub fn show_optional_limit(
    ui: &mut Ui,
    name: &str,
    value: &mut Option<f64>,
    default_value: f64,
    max_value: f64,
    formatter: impl Fn(f64) -> String,
) -> bool {
    let mut is_limited = value.is_some();
    let is_toggled =
        widgets::checkbox(ui, &mut is_limited, if value.is_some() { "" } else { "No limit set" })
            .accessible_name(format!("Limit {name}"))
            .changed();
    if is_toggled {
        *value = is_limited.then_some(default_value);
    }
    let width = ui.available_width();
    is_toggled
        || value.as_mut().is_some_and(|value| {
            widgets::number_input(ui, name, value, 0.001..=max_value, width, formatter)
        })
}
