//! The comparison page: one chaser with several behaviours, each in its own simulation, played in
//! sync.

use egui::Ui;

use crate::analysis::comparison::{self, ComparisonResult};
use crate::gui::{App, theme, widgets};
use crate::i18n::numbers;
use crate::level::{Actor, Behaviour, TurnMode};
use crate::sim::ActorId;
use crate::timeline::{FrameWindow, Outcome, PlaybackCommand};
use crate::validation;

/// One per comparison colour of the colour scheme.
const MAX_COMPARED_BEHAVIOURS: usize = 6;

#[derive(Default)]
pub struct ComparisonPage {
    /// Stored by name, because an edit may change the actor's index.
    chaser: String,
    behaviours: Vec<Behaviour>,
    /// The revision, chaser and behaviours of the running comparison.
    cache_key: Option<(u64, String, Vec<Behaviour>)>,
}

impl App {
    /// Synchronises the comparison runs with the level, whichever page is open.
    pub(in crate::gui) fn update_comparison(&mut self) {
        let page = &mut self.analysis.comparison;
        let level = self.document.level();
        let cache_key =
            Some((self.document.revision(), page.chaser.clone(), page.behaviours.clone()))
                .filter(|_| !page.behaviours.is_empty());
        if cache_key == page.cache_key {
            return;
        }
        page.cache_key = cache_key;
        let variants = level.find_actor_index(&page.chaser).and_then(|chaser| {
            let variants = comparison::build_comparison_levels(level, chaser, &page.behaviours);
            // If the level itself is invalid, the error is temporary and no behaviour is removed.
            if variants.is_err() && validation::check_runnable(level).is_ok() {
                let suitable = comparison::filter_applicable_behaviours(
                    level,
                    chaser,
                    page.behaviours.clone(),
                );
                for removed in
                    page.behaviours.iter().filter(|behaviour| !suitable.contains(behaviour))
                {
                    self.notifications.push_confirmation(format!(
                        "{removed} cannot play this level, and has left the race."
                    ));
                }
                page.behaviours = suitable;
            }
            variants.ok()
        });
        self.playback.send_command(PlaybackCommand::SetComparisons(variants.unwrap_or_default()));
    }

    pub(in crate::gui) fn is_comparing(&self) -> bool {
        !self.analysis.comparison.behaviours.is_empty()
    }

    /// Without this, every edit would restart the cancelled solver.
    pub(in crate::gui) fn remove_perfect_from_comparison(&mut self) {
        self.analysis.comparison.behaviours.retain(|behaviour| *behaviour != Behaviour::Perfect);
    }

    /// Returns whether `behaviour`, from the catalogue, is usable by `chaser` in the open level.
    pub(in crate::gui) fn is_behaviour_suitable(
        &mut self,
        chaser: usize,
        behaviour: &Behaviour,
    ) -> bool {
        let level = self.document.level();
        let key = (self.document.revision(), chaser);
        let list_suitable =
            || comparison::filter_applicable_behaviours(level, chaser, Behaviour::list_defaults());
        self.analysis.suitable_behaviours.get_or_compute(key, list_suitable).contains(behaviour)
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let Some(chaser) = show_chaser_row(app, ui) else { return };
    let Actor { name, behaviour: own_behaviour, .. } = app.level().actors[chaser].clone();
    let compared = app.analysis.comparison.behaviours.clone();
    let colour_scheme = theme::get_colours(ui).scene;
    if compared.len() < MAX_COMPARED_BEHAVIOURS {
        let is_offered = |choice: &Behaviour| {
            *choice != own_behaviour
                && !compared.contains(choice)
                && app.is_behaviour_suitable(chaser, choice)
        };
        let selected = widgets::labelled_row(ui, "Against", |ui| {
            widgets::behaviour_picker(ui, "Add an entrant", "Add a behaviour…", is_offered)
        });
        app.analysis.comparison.behaviours.extend(selected);
    }
    let page = &mut app.analysis.comparison;
    page.chaser = name;
    if page.behaviours.is_empty() {
        widgets::note(
            ui,
            "Each behaviour that you add gets its own run of this level. Play runs them all at once.",
        );
        if app.level().rules.turns == TurnMode::Together {
            widgets::note(
                ui,
                "Perfect can enter only if the actors take turns: see Study › Perfect play.",
            );
        }
        return;
    }
    let mut index = 0;
    page.behaviours.retain(|behaviour| {
        let colour = theme::to_color32(colour_scheme.comparison_colour(index));
        index += 1;
        let row = ui.horizontal(|ui| {
            let (dot, _) = ui.allocate_exact_size(egui::vec2(14.0, 14.0), egui::Sense::hover());
            ui.painter().circle_filled(dot.center(), 6.0, colour);
            ui.label(behaviour.to_string());
            widgets::align_right(ui, |ui| {
                widgets::small_button(ui, lucide_icons::Icon::X, &format!("Take {behaviour} out"))
            })
        });
        !row.inner.clicked()
    });
    show_ranking(app, ui);
}

/// Shows the results of the chaser's own behaviour and the compared ones, earliest catch first.
pub fn show_ranking(app: &App, ui: &mut Ui) {
    let (Some(snapshot), Some(chaser)) =
        (app.snapshot(), app.level().find_actor_index(&app.analysis.comparison.chaser))
    else {
        return;
    };
    let own_behaviour = &app.level().actors[chaser].behaviour;
    let get_result = |label: &str, frame_window: &FrameWindow| {
        let is_visible = |tick| app.is_preview_enabled() || tick <= snapshot.tick;
        if let Some(catch) = frame_window.first_catches.get(ActorId::new(chaser))
            && is_visible(catch.tick)
        {
            return Some(ComparisonResult::from_catch(label, catch));
        }
        let summary = frame_window.summary.as_ref().filter(|summary| is_visible(summary.tick))?;
        (chaser < summary.distances_travelled.len())
            .then(|| ComparisonResult::from_summary(label, summary, chaser))
    };
    let comparison_results = snapshot
        .comparisons
        .iter()
        .filter_map(|comparison| get_result(&comparison.label, &comparison.frames));
    let mut results: Vec<ComparisonResult> =
        get_result(&own_behaviour.to_string(), &snapshot.frames)
            .into_iter()
            .chain(comparison_results)
            .collect();
    comparison::sort_results(&mut results);
    ui.add_space(6.0);
    widgets::table(ui, "race", &["Behaviour", "Catch at", "Distance"], results.len(), |row| {
        let ComparisonResult { label, outcome, time, distance, .. } = &results[row];
        let no_catch = match outcome {
            Outcome::Endless { .. } => "never",
            Outcome::Escaped => "escaped",
            _ => "none",
        };
        vec![
            label.clone(),
            time.map_or(no_catch.into(), numbers::format_number),
            numbers::format_number(*distance),
        ]
    });
}

/// Shows the chaser picker. It displays the selected actor if that is a chaser, otherwise the
/// compared chaser, otherwise the first one.
fn show_chaser_row(app: &mut App, ui: &mut Ui) -> Option<usize> {
    let level = app.level();
    let has_target = |actor: &Actor| actor.chases.is_some();
    let is_chaser = |&index: &usize| level.actors.get(index).is_some_and(has_target);
    let selected = app.document.selection().single_actor().filter(is_chaser);
    let find_compared =
        || level.find_actor_index(&app.analysis.comparison.chaser).filter(is_chaser);
    let chaser =
        selected.or_else(find_compared).or_else(|| level.actors.iter().position(has_target));
    super::show_filtered_actor_row(app, ui, "Chaser", chaser, has_target)
}
