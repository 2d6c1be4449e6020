//! The list of validation issues, updated as the level is edited.

use egui::{Label, Ui};
use lucide_icons::Icon;

use super::SidePage;
use crate::editor::Selection;
use crate::gui::{App, theme, widgets};

const MAX_LISTED_ISSUES: usize = 100;

pub fn show(app: &mut App, ui: &mut Ui) {
    let colours = theme::get_colours(ui);
    let issues = app.playback.issues();
    if issues.is_empty() {
        widgets::note(ui, "Nothing is wrong with this level.");
    }
    let mut clicked_actor = None;
    for (issue_index, issue) in issues.iter().take(MAX_LISTED_ISSUES).enumerate() {
        let (icon, colour) = if issue.is_error() {
            (Icon::CircleX, colours.error)
        } else {
            (Icon::TriangleAlert, colours.warning)
        };
        widgets::card(ui, |ui| {
            ui.horizontal_top(|ui| {
                ui.label(widgets::icon(icon, 16.0).color(colour));
                ui.vertical(|ui| {
                    ui.add(Label::new(widgets::quote_code_spans(&issue.message)).wrap());
                    let actor = issue
                        .actor_index()
                        .and_then(|index| Some((index, app.level().actors.get(index)?)));
                    if let Some((index, actor)) = actor
                        && ui
                            .push_id(issue_index, |ui| {
                                widgets::link(ui, &format!("Go to {}", actor.name))
                            })
                            .inner
                            .clicked()
                    {
                        clicked_actor = Some((index, actor.at));
                    }
                });
            });
        });
    }
    if issues.len() > MAX_LISTED_ISSUES {
        widgets::note(ui, format!("and {} more", issues.len() - MAX_LISTED_ISSUES));
    }
    if let Some((index, position)) = clicked_actor {
        app.document.set_selection(Selection::from_actors([index]));
        if position.is_finite() {
            app.canvas.camera.scroll_into_view(position);
        }
        app.open_page(SidePage::Actors);
    }
}
