//! Breakpoints: the conditions that pause playback.

use std::mem::discriminant;

use egui::Ui;

use crate::gui::App;
use crate::gui::widgets::{self, labelled_row, number_input};
use crate::i18n::numbers::format_count;
use crate::level::Tick;
use crate::timeline::Breakpoint;

pub fn show(app: &mut App, ui: &mut Ui) {
    let level = app.document.level();
    let tick = app.playback.tick();
    let defaults = [
        (Breakpoint::Catch, "Anyone is caught"),
        (Breakpoint::DistanceBelow(2.0), "A chaser comes close"),
        (Breakpoint::WallHit, "Anyone meets a wall"),
        (Breakpoint::Tick(tick + 10), "A tick is reached"),
        (Breakpoint::CellEntered(None, level.map.size() / 2), "An actor enters a cell"),
    ];
    let breakpoints = &mut app.playback.breakpoints;
    for (default_breakpoint, label) in defaults {
        let is_same_kind =
            |breakpoint: &Breakpoint| discriminant(breakpoint) == discriminant(&default_breakpoint);
        let mut is_enabled = breakpoints.iter().any(is_same_kind);
        if widgets::checkbox(ui, &mut is_enabled, label).changed() {
            breakpoints.retain(|breakpoint| !is_same_kind(breakpoint));
            breakpoints.extend(is_enabled.then_some(default_breakpoint));
        }
        match breakpoints.iter_mut().find(|breakpoint| is_same_kind(breakpoint)) {
            Some(Breakpoint::DistanceBelow(distance)) => {
                labelled_row(ui, "Gap", |ui| {
                    number_input(
                        ui,
                        "Gap",
                        distance,
                        0.01..=6000.0,
                        ui.available_width(),
                        |distance| format!("below {}", format_count(distance, "cell")),
                    )
                });
            }
            Some(Breakpoint::Tick(tick)) => {
                labelled_row(ui, "At", |ui| {
                    number_input(
                        ui,
                        "Pause at tick",
                        tick,
                        1..=Tick::from(u32::MAX),
                        ui.available_width(),
                        |tick| format!("tick {tick}"),
                    )
                });
            }
            Some(Breakpoint::CellEntered(_, cell)) => {
                let actor_name = &mut app.playback.breakpoint_actor_name;
                if let Some(selected) = widgets::actor_picker_row(
                    ui,
                    "Who",
                    actor_name.as_deref(),
                    Some("Anyone"),
                    level,
                ) {
                    *actor_name = selected;
                }
                let mut point = cell.as_dvec2();
                labelled_row(ui, "Cell", |ui| {
                    widgets::point_input(ui, "Cell", &mut point, (level.map.size() - 1).as_dvec2())
                });
                *cell = point.round().as_ivec2();
                widgets::note(ui, "Or click the cell on the map.");
            }
            _ => {}
        }
    }
    ui.add_space(6.0);
    widgets::note(
        ui,
        "Play pauses when any of these comes true, and the line above the map says which.",
    );
}
