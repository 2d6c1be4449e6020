//! Drop-down lists of behaviours and of actor names.

use egui::style::ScrollAnimation;
use egui::{Align, Align2, Ui, vec2};
use strum::IntoEnumIterator;

use super::{ButtonStyle, blank_button, combo_box, drop_down, heading, labelled_row};
use crate::gui::theme;
use crate::level::{Behaviour, BehaviourCategory, Level};

/// A longer list is impractical to browse; the map and the actor table select any actor.
const MAX_NAMES: usize = 200;

/// Selects one of `names`, or `None` if `none_label` is given. Returns `Some` when the user selects
/// an entry.
pub fn name_picker<'a>(
    ui: &mut Ui,
    label: &str,
    mut current: Option<&'a str>,
    none_label: Option<&str>,
    names: impl Iterator<Item = &'a String>,
) -> Option<Option<String>> {
    let names = names.take(MAX_NAMES).map(|name| Some(name.as_str()));
    let choices = none_label.map(|_| None).into_iter().chain(names);
    let formatter = |name: &Option<&str>| name.or(none_label).unwrap_or_default().into();
    combo_box(ui, label, &mut current, choices, formatter).then(|| current.map(Into::into))
}

/// A [`name_picker`] for the actors of `level`, as a form row.
pub fn actor_picker_row(
    ui: &mut Ui,
    label: &str,
    current: Option<&str>,
    none_label: Option<&str>,
    level: &Level,
) -> Option<Option<String>> {
    let names = level.actors.iter().map(|actor| &actor.name);
    labelled_row(ui, label, |ui| name_picker(ui, label, current, none_label, names))
}

/// Lists the behaviours by category, each with its description. `is_offered` is called only while
/// the list is open.
pub fn behaviour_picker(
    ui: &mut Ui,
    name: &str,
    current: &str,
    mut is_offered: impl FnMut(&Behaviour) -> bool,
) -> Option<Behaviour> {
    let selected = drop_down(ui, name, current, |ui| {
        const WIDTH: f32 = 400.0;
        let catalogue = Behaviour::list_defaults();
        let faint = theme::get_colours(ui).weak_text;
        let mut selected = None;
        let is_newly_opened = has_just_opened(ui);
        for category in BehaviourCategory::iter() {
            for (index, choice) in catalogue
                .iter()
                .filter(|behaviour| behaviour.category() == category && is_offered(behaviour))
                .enumerate()
            {
                if index == 0 {
                    egui::Frame::new()
                        .inner_margin(egui::Margin { left: 8, right: 0, top: 8, bottom: 3 })
                        .show(ui, |ui| heading(ui, &category.to_string()));
                }
                let label = choice.to_string();
                let style =
                    if label == current { ButtonStyle::Outlined } else { ButtonStyle::Flat };
                let (response, colour) = blank_button(ui, vec2(WIDTH, 39.0), &label, style, 6.0);
                let left = response.rect.left_center() + vec2(8.0, 0.0);
                ui.painter().text(
                    left - vec2(0.0, 8.0),
                    Align2::LEFT_CENTER,
                    label,
                    theme::make_regular_font(13.0),
                    colour,
                );
                ui.painter().text(
                    left + vec2(0.0, 8.5),
                    Align2::LEFT_CENTER,
                    choice.description(),
                    theme::make_regular_font(11.5),
                    faint,
                );
                if response.gained_focus() {
                    response.scroll_to_me(None);
                } else if is_newly_opened && style == ButtonStyle::Outlined {
                    response.scroll_to_me_animation(Some(Align::Center), ScrollAnimation::none());
                }
                selected = response.clicked().then(|| choice.clone()).or(selected);
            }
        }
        selected
    });
    selected.flatten()
}

/// Returns whether this is the first visible pass since the list was opened.
fn has_just_opened(ui: &Ui) -> bool {
    if ui.is_sizing_pass() {
        return false;
    }
    let id = ui.scope_id().with("seen at");
    let current_pass = ui.cumulative_pass_nr();
    let last_pass = ui.data(|data| data.get_temp::<u64>(id));
    ui.data_mut(|data| data.insert_temp(id, current_pass));
    last_pass.is_none_or(|last_pass| last_pass + 1 < current_pass)
}
