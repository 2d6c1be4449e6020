//! The presentation mode layout: the canvas, the explanation and the playback controls.

use egui::{Frame, Panel, RichText, ScrollArea, Ui, Vec2};

use super::{command_button, explanation, timeline, transport};
use crate::gui::command::{Command, ViewAction};
use crate::gui::pages::SidePage;
use crate::gui::widgets::{self, ButtonStyle};
use crate::gui::{App, analysis, lesson, theme};
use crate::level::Overlay;

pub fn show(app: &mut App, ui: &mut Ui, frame: Frame) {
    Panel::bottom("projected transport").exact_size(96.0).frame(frame).show(ui, |ui| {
        let rect = ui.max_rect();
        ui.horizontal(|ui| {
            ui.set_height(46.0);
            transport::show_buttons(app, ui);
        });
        ui.horizontal(|ui| transport::show_speed_slider(app, ui));
        timeline::show(app, ui, rect.with_min_x(rect.left() + transport::CONTROLS_WIDTH));
    });
    let width_fraction = if matches!(app.page, SidePage::Script) { 0.46 } else { 0.32 };
    let width = (ui.available_width() * width_fraction).clamp(270.0, 520.0);
    Panel::right("projected side").resizable(false).exact_size(width).frame(frame).show(ui, |ui| {
        ui.horizontal(|ui| {
            widgets::align_right(ui, |ui| {
                let exit_button = widgets::small_button(
                    ui,
                    lucide_icons::Icon::Minimize,
                    "Stop presenting (Esc)",
                );
                command_button(
                    app,
                    ui,
                    Command::View(ViewAction::ToggleTheme),
                    Vec2::splat(24.0),
                    ButtonStyle::Flat,
                );
                if exit_button.clicked() {
                    app.run_command(Command::View(ViewAction::TogglePresentation));
                }
                ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                    ui.add(
                        egui::Label::new(
                            RichText::new(app.level_name()).font(theme::make_bold_font(17.0)),
                        )
                        .wrap(),
                    );
                });
            });
        });
        lesson::card::show_navigation(app, ui);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            lesson::card::show_body(app, ui);
            if app.is_comparing() {
                analysis::comparison::show_ranking(app, ui);
            }
            if matches!(app.page, SidePage::Script) {
                analysis::script_editor::show(app, ui);
            } else if app.overlays.contains(&Overlay::Why)
                && (app.lesson.is_none() || app.document.selection().single_actor().is_some())
            {
                ui.add_space(8.0);
                explanation::show(app, ui);
            }
        });
    });
}
