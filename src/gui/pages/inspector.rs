//! The inspector for the selected actors. Only the settings that apply to them are displayed.

use std::collections::BTreeSet;

use egui::{Ui, Vec2};

use super::form::{ActorForm, show_optional_limit};
use super::{appearance, behaviour};
use crate::editor::actors;
use crate::gui::App;
use crate::gui::command::{Command, EditAction};
use crate::gui::panels::command_button;
use crate::gui::widgets::{
    self, ButtonStyle, collapsing_section, number_input, segmented_control, slider_with_input,
};
use crate::i18n::numbers::{format_count, format_degrees};
use crate::level::{
    Behaviour, CatchResponse, Gun, MovementModel, WallResponse, limits, round_to_cell,
};

const SPEED_PRESETS: [f64; 16] =
    [0.05, 0.1, 0.2, 0.25, 0.5, 0.75, 0.9, 1.0, 1.25, 1.5, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0];
const INTERVAL_PRESETS: [f64; 10] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0];

pub fn show(app: &mut App, ui: &mut Ui) {
    let selection = app.document.selection().clone();
    let name = selection
        .single_actor()
        .and_then(|index| app.level().actors.get(index))
        .map(|actor| actor.name.clone());
    if selection.is_empty() {
        if !app.level().actors.is_empty() {
            widgets::note(
                ui,
                "Select an actor, here or on the map, to change it and to see why it moves.",
            );
        }
        return;
    }
    ui.add_space(-6.0);
    ui.horizontal(|ui| {
        widgets::align_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let arrange_actions = if name.is_some() && selection.rect.is_none() {
                [EditAction::MoveLater, EditAction::MoveEarlier]
            } else {
                [EditAction::Rotate, EditAction::FlipHorizontal]
            };
            for action in
                [EditAction::Delete, EditAction::Duplicate].into_iter().chain(arrange_actions)
            {
                command_button(
                    app,
                    ui,
                    Command::Edit(action),
                    Vec2::splat(24.0),
                    ButtonStyle::Flat,
                );
            }
            let title = name.unwrap_or_else(|| {
                match selection.rect.filter(|_| selection.actors.is_empty()) {
                    Some(rect) => format!("{} × {} cells", rect.size().x, rect.size().y),
                    None => format_count(selection.actors.len() as f64, "actor"),
                }
            });
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                widgets::heading(ui, &title)
            });
        });
    });
    ui.add_space(-4.0);
    // A per-actor ID keeps uncommitted text from being applied to the next selected actor.
    ui.push_id(selection.actors.first(), |ui| {
        behaviour::show_rows(app, ui, behaviour::BehaviourSlot::Main);
        let Some(mut form) = ActorForm::new(&mut app.document) else { return };
        show_movement(&mut form, ui);
        ui.spacing_mut().item_spacing.y = 4.0;
        collapsing_section(ui, "Name and start", |ui| show_identity(app, ui));
        collapsing_section(ui, "Look", |ui| appearance::show_for_actors(app, ui));
        collapsing_section(ui, "Sight and walls", |ui| {
            show_perception(app, ui);
            show_collision(app, ui);
        });
        let Some(mut form) = ActorForm::new(&mut app.document) else { return };
        if form.actor.motion == MovementModel::Free
            || form.actor.turn_rate.or(form.actor.accel).is_some()
            || form.actor.spacing > 0.0
        {
            collapsing_section(ui, "Steering", |ui| show_steering(&mut form, ui));
        }
        collapsing_section(ui, "Gun", |ui| show_gun(&mut form, ui));
    });
}

fn show_movement(form: &mut ActorForm, ui: &mut Ui) {
    let level = form.document.level().clone();
    let own_name = form.actor.name.clone();
    let is_single_selection = form.document.selection().single_actor().is_some();
    let teams =
        || level.actors.iter().filter_map(|actor| actor.team.as_ref()).collect::<BTreeSet<_>>();
    let other_names = level
        .actors
        .iter()
        .map(|actor| &actor.name)
        .filter(|&name| *name != own_name || !is_single_selection);
    let names = std::iter::once_with(teams).flatten().chain(other_names);
    let label = form.format_label("Chases", |actor| &mut actor.chases);
    if let Some(target) = widgets::labelled_row(ui, &label, |ui| {
        widgets::name_picker(ui, "Chases", form.actor.chases.as_deref(), Some("Nobody"), names)
    }) {
        form.update_selected("Target", |actor| {
            actor.chases = target.clone().filter(|target| *target != actor.name)
        });
    }

    let mut motion = form.actor.motion;
    let choices = [
        (MovementModel::Grid4, "4 ways"),
        (MovementModel::Grid8, "8 ways"),
        (MovementModel::Free, "Freely"),
    ];
    if widgets::labelled_row(ui, &form.format_label("Moves", |actor| &mut actor.motion), |ui| {
        segmented_control(ui, &mut motion, &choices)
    }) {
        form.update_selected("Motion", |actor| {
            actor.motion = motion;
            if motion.is_grid() {
                actor.at = round_to_cell(actor.at).as_dvec2();
            }
        });
    }
    if form.actor.behaviour != Behaviour::Still {
        form.show_row(
            ui,
            "Speed",
            |actor| &mut actor.speed,
            |ui, speed| {
                slider_with_input(
                    ui,
                    "Speed",
                    speed,
                    0.0..=limits::MAX_SPEED,
                    &SPEED_PRESETS,
                    |speed| format!("{} a move", format_count(speed, "cell")),
                )
            },
        );
        form.show_row(
            ui,
            "Interval",
            |actor| &mut actor.interval,
            |ui, interval| {
                slider_with_input(
                    ui,
                    "Interval",
                    interval,
                    1..=1_000_000,
                    &INTERVAL_PRESETS,
                    format_interval,
                )
            },
        );
    }
    let is_chased = level.actors.len() > 2000
        || level
            .actors
            .iter()
            .filter_map(|other| other.chases.as_deref())
            .any(|name| form.actor.matches_name(name));
    if is_chased || form.actor.chases.is_none() {
        form.show_row(
            ui,
            "If caught",
            |actor| &mut actor.when_caught,
            |ui, catch_response| {
                segmented_control(
                    ui,
                    catch_response,
                    &[
                        (CatchResponse::Remove, "Remove"),
                        (CatchResponse::Respawn, "Respawn"),
                        (CatchResponse::Stay, "Stay"),
                    ],
                )
            },
        );
    }
}

fn format_interval(ticks: f64) -> String {
    if ticks == 1.0 { "every tick".into() } else { format!("every {ticks} ticks") }
}

/// A number input that fills the row.
fn full_width_number_input<T: egui::emath::Numeric>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    range: std::ops::RangeInclusive<T>,
    formatter: impl Fn(f64) -> String,
) -> bool {
    number_input(ui, name, value, range, ui.available_width(), formatter)
}

fn show_identity(app: &mut App, ui: &mut Ui) {
    let Some(mut form) = ActorForm::new(&mut app.document) else { return };
    let single_index = form.document.selection().single_actor();
    let actor = form.actor.clone();
    if let Some(index) = single_index
        && let Some(name) = widgets::labelled_row(ui, "Name", |ui| {
            widgets::deferred_text_input(ui, "Name", &actor.name, "")
        })
    {
        match actors::find_name_error(form.document.level(), index, &name) {
            Some(error) => {
                app.notifications.push_warning(format!("{} keeps its name. {error}", actor.name))
            }
            None => {
                form.document.edit("Rename", |level, _| actors::rename_actor(level, index, &name))
            }
        }
    }
    let team = widgets::labelled_row(ui, "Team", |ui| {
        widgets::deferred_text_input(ui, "Team", actor.team.as_deref().unwrap_or_default(), "none")
    });
    match team.as_deref() {
        Some(team) if form.document.level().find_actor_index(team).is_some() => {
            app.notifications.push_warning("A team cannot have the name of an actor.")
        }
        Some(team) => form.document.edit("Set team", |level, selection| {
            actors::set_team(level, &selection.actors, Some(team).filter(|team| !team.is_empty()));
        }),
        None => {}
    }
    if single_index.is_some() {
        let max_position = (form.document.level().map.size() - 1).as_dvec2();
        form.show_row(
            ui,
            "Starts at",
            |actor| &mut actor.at,
            |ui, position| {
                let changed = widgets::point_input(ui, "Start", position, max_position);
                if actor.motion.is_grid() {
                    *position = position.round();
                }
                changed
            },
        );
    }
    form.show_row(
        ui,
        "Heading",
        |actor| &mut actor.heading,
        |ui, heading| {
            let preset_values: Vec<f64> = (0..24).map(|step| f64::from(step) * 15.0).collect();
            slider_with_input(ui, "Heading", heading, -360.0..=360.0, &preset_values, |angle| {
                format!("{} from east", format_degrees(angle))
            })
        },
    );
    form.show_row(
        ui,
        "Delay",
        |actor| &mut actor.delay,
        |ui, delay| {
            full_width_number_input(ui, "Delay", delay, 0..=1_000_000, |ticks| {
                format!("waits {} first", format_count(ticks, "tick"))
            })
        },
    );
}

fn show_collision(app: &mut App, ui: &mut Ui) {
    let Some(mut form) = ActorForm::new(&mut app.document) else { return };
    form.show_row(
        ui,
        "At a wall",
        |actor| &mut actor.at_wall,
        |ui, wall_response| {
            segmented_control(
                ui,
                wall_response,
                &[(WallResponse::Slide, "Slide along"), (WallResponse::Stop, "Stop")],
            )
        },
    );
    form.show_row(
        ui,
        "Body radius",
        |actor| &mut actor.radius,
        |ui, radius| {
            slider_with_input(
                ui,
                "Radius",
                radius,
                0.001..=limits::MAX_RADIUS,
                &[0.01, 0.05, 0.1, 0.2, 0.25, 0.3, 0.4, 0.5],
                |radius| format_count(radius, "cell"),
            )
        },
    );
}

fn show_perception(app: &mut App, ui: &mut Ui) {
    let Some(mut form) = ActorForm::new(&mut app.document) else { return };
    if !form.actor.behaviour.is_reactive() {
        return;
    }
    form.show_row(
        ui,
        "Sight",
        |actor| &mut actor.sight,
        |ui, sight| {
            show_optional_limit(ui, "sight", sight, 6.0, 6000.0, |range| {
                format_count(range, "cell")
            })
        },
    );
    form.show_row(
        ui,
        "View",
        |actor| &mut actor.view,
        |ui, view_angle| {
            let formatter = |view_angle| {
                if view_angle == 360.0 {
                    "all round".into()
                } else {
                    format!("a {} cone", format_degrees(view_angle))
                }
            };
            slider_with_input(
                ui,
                "View",
                view_angle,
                1.0..=360.0,
                &[15.0, 30.0, 45.0, 60.0, 90.0, 100.0, 120.0, 180.0, 270.0, 360.0],
                formatter,
            )
        },
    );
    behaviour::show_rows(app, ui, behaviour::BehaviourSlot::Idle);
}

fn show_steering(form: &mut ActorForm, ui: &mut Ui) {
    form.show_row(
        ui,
        "Turn rate",
        |actor| &mut actor.turn_rate,
        |ui, rate| {
            show_optional_limit(ui, "turn rate", rate, 15.0, 180.0, |rate| {
                format!("{} a move", format_degrees(rate))
            })
        },
    );
    form.show_row(
        ui,
        "Acceleration",
        |actor| &mut actor.accel,
        |ui, accel| {
            show_optional_limit(ui, "acceleration", accel, 0.1, limits::MAX_SPEED, |accel| {
                format!("{} a move²", format_count(accel, "cell"))
            })
        },
    );
    form.show_row(
        ui,
        "Spacing",
        |actor| &mut actor.spacing,
        |ui, spacing| {
            full_width_number_input(ui, "Spacing", spacing, 0.0..=100.0, |distance| {
                format!("{} from team-mates", format_count(distance, "cell"))
            })
        },
    );
}

fn show_gun(form: &mut ActorForm, ui: &mut Ui) {
    let mut is_armed = form.actor.gun.is_some();
    if widgets::checkbox(ui, &mut is_armed, "Catches by shooting").changed() {
        form.update_selected("Gun", |actor| {
            actor.gun = is_armed.then(|| actor.gun.unwrap_or_default())
        });
    }
    let Some(mut gun) = form.actor.gun else { return };
    let mut show_row = |label: &str,
                        control: &mut dyn FnMut(&mut Ui, &mut Gun) -> bool,
                        copy_field: fn(&mut Gun, Gun)| {
        if widgets::labelled_row(ui, label, |ui| control(ui, &mut gun)) {
            form.update_selected("Gun", |actor| {
                actor.gun.iter_mut().for_each(|target| copy_field(target, gun))
            });
        }
    };
    show_row(
        "Fires",
        &mut |ui, gun| {
            full_width_number_input(ui, "Fires", &mut gun.every, 1..=1_000_000, format_interval)
        },
        |target, source| target.every = source.every,
    );
    show_row(
        "Bullets",
        &mut |ui, gun| {
            full_width_number_input(
                ui,
                "Bullet speed",
                &mut gun.speed,
                0.01..=limits::MAX_SPEED,
                |speed| format!("{} a tick", format_count(speed, "cell")),
            )
        },
        |target, source| target.speed = source.speed,
    );
    show_row(
        "Range",
        &mut |ui, gun| {
            full_width_number_input(ui, "Range", &mut gun.range, 0.5..=6000.0, |range| {
                format_count(range, "cell")
            })
        },
        |target, source| target.range = source.range,
    );
}
