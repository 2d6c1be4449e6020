//! The playback controls, beside the timeline.

use egui::{Rect, RichText, Shape, Stroke, Ui, Vec2, vec2};

use super::{command_button, format_tooltip, timeline};
use crate::gui::command::{Command, PlaybackAction};
use crate::gui::playback::RATES;
use crate::gui::widgets::{self, ButtonStyle};
use crate::gui::{App, theme};
use crate::level::Tick;
use crate::timeline::PlaybackCommand;

/// The width that the controls take from the timeline.
pub const CONTROLS_WIDTH: f32 = 312.0;

pub fn show(app: &mut App, ui: &mut Ui) {
    let rect = ui.max_rect();
    ui.scope_builder(
        egui::UiBuilder::new().max_rect(rect.with_max_x(rect.left() + CONTROLS_WIDTH - 12.0)),
        |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.horizontal(|ui| {
                ui.set_height(47.0);
                show_buttons(app, ui);
            });
            ui.horizontal(|ui| show_speed_slider(app, ui));
            ui.horizontal(|ui| {
                for action in [
                    PlaybackAction::Reset,
                    PlaybackAction::Rewind,
                    PlaybackAction::Breakpoints,
                    PlaybackAction::Pin,
                    PlaybackAction::Events,
                    PlaybackAction::ToggleTurnBased,
                ] {
                    if action != PlaybackAction::ToggleTurnBased || app.playback.has_player() {
                        let has_breakpoints = action == PlaybackAction::Breakpoints
                            && !app.playback.breakpoints.is_empty();
                        command_button(
                            app,
                            ui,
                            Command::Playback(action),
                            vec2(34.0, 24.0),
                            if has_breakpoints { ButtonStyle::Outlined } else { ButtonStyle::Flat },
                        );
                    }
                }
            });
        },
    );
    timeline::show(app, ui, rect.with_min_x(rect.left() + CONTROLS_WIDTH));
}

/// Shows the start, step back, play, step and end buttons, and the tick input.
pub fn show_buttons(app: &mut App, ui: &mut Ui) {
    let show_button = |app: &mut App, ui: &mut Ui, action| {
        command_button(app, ui, Command::Playback(action), Vec2::splat(34.0), ButtonStyle::Normal)
    };
    show_button(app, ui, PlaybackAction::SeekToStart);
    show_button(app, ui, PlaybackAction::StepBack);
    show_play_button(app, ui);
    show_button(app, ui, PlaybackAction::Step);
    show_button(app, ui, PlaybackAction::SeekToEnd);
    ui.add_space(8.0);
    ui.allocate_ui_with_layout(vec2(80.0, 46.0), egui::Layout::top_down(egui::Align::Min), |ui| {
        show_tick_input(app, ui)
    });
}

fn show_play_button(app: &mut App, ui: &mut Ui) {
    let command = Command::Playback(PlaybackAction::Play);
    let is_playing = app.playback.is_playing();
    ui.add_enabled_ui(app.is_enabled(command), |ui| {
        let (response, colour) = widgets::blank_button(
            ui,
            Vec2::splat(46.0),
            if is_playing { "Pause" } else { "Play" },
            ButtonStyle::Filled,
            23.0,
        );
        let centre = response.rect.center();
        if is_playing {
            for x_offset in [-5.0, 5.0] {
                ui.painter().rect_filled(
                    Rect::from_center_size(centre + vec2(x_offset, 0.0), vec2(5.5, 18.0)),
                    1.5,
                    colour,
                );
            }
        } else {
            let corners = [vec2(-6.0, -10.0), vec2(11.0, 0.0), vec2(-6.0, 10.0)]
                .map(|corner| centre + corner);
            ui.painter().add(Shape::convex_polygon(corners.into(), colour, Stroke::NONE));
        }
        if response.on_hover_text(format_tooltip(ui, command)).clicked() {
            app.run_command(command);
        }
    });
}

/// Shows the current tick. Entering another value seeks to it.
fn show_tick_input(app: &mut App, ui: &mut Ui) {
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.label(
        RichText::new("Tick")
            .font(theme::make_regular_font(11.0))
            .color(theme::get_colours(ui).weak_text),
    );
    let mut tick = app.playback.tick();
    let style = ui.style_mut();
    style.text_styles.insert(
        egui::TextStyle::Button,
        theme::make_bold_font(if tick < 100_000 { 23.0 } else { 15.0 }),
    );
    style.spacing.button_padding = vec2(0.0, 0.0);
    style.spacing.interact_size.x = 0.0;
    style.visuals.widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
    style.visuals.widgets.inactive.bg_stroke.color = egui::Color32::TRANSPARENT;
    let input = egui::DragValue::new(&mut tick)
        .range(0..=Tick::from(u32::MAX))
        .speed(0.2)
        .update_while_editing(false);
    if ui
        .add(input)
        .accessible_name("Tick")
        .on_hover_text("Click and type a tick to jump there")
        .changed()
    {
        app.playback.pause_and_seek(PlaybackCommand::Seek(tick));
    }
}

pub fn show_speed_slider(app: &mut App, ui: &mut Ui) {
    ui.label(RichText::new("Speed").color(theme::get_colours(ui).weak_text));
    widgets::stepped_slider(ui, "Play speed", &mut app.playback.rate, &RATES, 120.0);
    ui.label(match app.playback.rate {
        f64::INFINITY => "as fast as possible".into(),
        rate => format!("{}/s", crate::i18n::numbers::format_count(rate, "tick")),
    });
}
