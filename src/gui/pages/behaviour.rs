//! The behaviour picker, and the parameters of the selected behaviour.

use egui::Ui;

use super::form::ActorForm;
use crate::editor::assign_behaviour;
use crate::editor::tools::Tool;
use crate::gui::{App, theme, widgets};
use crate::i18n::numbers::format_count;
use crate::level::{Actor, Behaviour, BehaviourCategory, PatrolMode};

#[derive(Clone, Copy, PartialEq)]
pub enum BehaviourSlot {
    Main,
    Idle,
}

pub fn show_rows(app: &mut App, ui: &mut Ui, slot: BehaviourSlot) {
    let Some(mut form) = ActorForm::new(&mut app.document) else { return };
    let (label, field): (_, fn(&mut Actor) -> &mut Behaviour) = match slot {
        BehaviourSlot::Main => ("Behaviour", |actor| &mut actor.behaviour),
        BehaviourSlot::Idle => ("When idle", |actor| &mut actor.idle),
    };
    let mut behaviour = field(&mut form.actor).clone();
    let is_offered = |choice: &Behaviour| {
        slot == BehaviourSlot::Main || choice.category() == BehaviourCategory::Moving
    };
    let selected = widgets::labelled_row(ui, &form.format_label(label, field), |ui| {
        widgets::behaviour_picker(ui, label, &behaviour.to_string(), is_offered)
    });
    if let Some(selected) = selected.filter(|selected| {
        selected.to_string() != behaviour.to_string()
            || form.document.selection().single_actor().is_none()
    }) {
        return form.document.edit("Set behaviour", |level, selection| {
            selection
                .actors
                .iter()
                .for_each(|&index| assign_behaviour(level, index, &selected, field));
        });
    }
    ui.add_space(-3.0);
    show_aligned_note(ui, behaviour.description());

    let max_position = (form.document.level().map.size() - 1).as_dvec2();
    let mut is_route_clicked = false;
    let mut is_script_clicked = false;
    let changed = match &mut behaviour {
        Behaviour::Navigate { gain } => widgets::labelled_row(ui, "Gain", |ui| {
            widgets::slider_with_input(
                ui,
                "Gain",
                gain,
                0.0..=1000.0,
                &[0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 8.0],
                |gain| format!("{gain} × the turn"),
            )
        }),
        Behaviour::Arrive { within } => widgets::labelled_row(ui, "Slows", |ui| {
            let formatter = |distance| format!("within {}", format_count(distance, "cell"));
            widgets::slider_with_input(
                ui,
                "Slows within",
                within,
                0.01..=6000.0,
                &[1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0],
                formatter,
            )
        }),
        Behaviour::Orbit { around } => widgets::labelled_row(ui, "Around", |ui| {
            widgets::point_input(ui, "Centre", around, max_position)
        }),
        Behaviour::Patrol { route, repeat } => {
            is_route_clicked = widgets::labelled_row(ui, "Route", |ui| {
                ui.label(format_count(route.len() as f64, "point"));
                widgets::align_right(ui, |ui| widgets::link(ui, "Draw on the map")).clicked()
            });
            let choices = [
                (PatrolMode::Loop, "Loop"),
                (PatrolMode::BackAndForth, "To and fro"),
                (PatrolMode::Once, "Once"),
            ];
            widgets::labelled_row(ui, "Repeat", |ui| {
                widgets::segmented_control(ui, repeat, &choices)
            })
        }
        Behaviour::Script(_) => {
            is_script_clicked =
                widgets::labelled_row(ui, "", |ui| ui.button("Edit the script").clicked());
            false
        }
        _ => false,
    };
    if changed {
        form.update_selected(label, |actor| match (field(actor), &behaviour) {
            // Each actor keeps its own route.
            (Behaviour::Patrol { repeat, .. }, Behaviour::Patrol { repeat: new_repeat, .. }) => {
                *repeat = *new_repeat
            }
            (target, source)
                if std::mem::discriminant(target) == std::mem::discriminant(source) =>
            {
                *target = source.clone()
            }
            _ => {}
        });
    }
    if is_script_clicked {
        app.open_page(super::SidePage::Script);
    } else if is_route_clicked {
        app.select_tool(Tool::Route);
    }
}

/// Shows `text` aligned with the controls, with a smaller indent if it would otherwise wrap.
fn show_aligned_note(ui: &mut Ui, text: &str) {
    let indent = widgets::compute_label_width(ui) + ui.spacing().item_spacing.x;
    let width = ui
        .painter()
        .layout_no_wrap(text.into(), theme::make_regular_font(12.0), egui::Color32::PLACEHOLDER)
        .size()
        .x;
    let left = indent.min(ui.available_width() - width - 1.0).max(0.0) as i8;
    egui::Frame::new()
        .inner_margin(egui::Margin { left, ..Default::default() })
        .show(ui, |ui| widgets::note(ui, text));
}
