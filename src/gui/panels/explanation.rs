//! The explanation ("Why") card: the selected actor's decision for the next tick.

use std::sync::Arc;

use egui::{Align2, Label, Rect, RichText, Sense, Ui, Vec2, vec2};
use lucide_icons::Icon;

use crate::gui::{App, theme, widgets};
use crate::level::{Actor, Cell};
use crate::scene::{ImageSource, SearchSnapshot};
use crate::sim::Explanation;

/// Drawing more expansions would exceed the frame budget.
const MAX_EXPANSIONS: usize = 10_000;

/// Steps through the selected actor's search, one expansion at a time.
#[derive(Default)]
pub struct SearchStepper {
    /// The explanation that the other fields were computed from.
    explanation: Option<Arc<Explanation>>,
    total_expansions: usize,
    /// The number of expansions to display. `None` displays all of them.
    requested_expansions: Option<usize>,
    search_snapshot: Option<SearchSnapshot>,
}

impl SearchStepper {
    pub fn search_snapshot(&self) -> Option<&SearchSnapshot> {
        self.search_snapshot.as_ref()
    }
}

impl App {
    /// Synchronises the search stepper with the displayed explanation.
    pub(in crate::gui) fn sync_search_stepper(&mut self) {
        let stepper = &mut self.panels.search_stepper;
        let Some((snapshot, (_, explanation))) = self
            .playback
            .snapshot()
            .and_then(|snapshot| Some((snapshot, snapshot.explanation.as_ref()?)))
        else {
            *stepper = SearchStepper::default();
            return;
        };
        let map = &snapshot.frames.current.world.map;
        if !stepper.explanation.as_ref().is_some_and(|cached| Arc::ptr_eq(cached, explanation)) {
            let search_snapshot =
                SearchSnapshot::from_explanation(explanation, map, MAX_EXPANSIONS);
            let total_expansions =
                search_snapshot.as_ref().map_or(0, |search| search.visited.len());
            *stepper = SearchStepper {
                explanation: Some(explanation.clone()),
                total_expansions,
                requested_expansions: None,
                search_snapshot,
            };
        }
        if let Some(requested_expansions) =
            stepper.requested_expansions.filter(|&requested_expansions| {
                stepper
                    .search_snapshot()
                    .is_some_and(|search| search.visited.len() != requested_expansions)
            })
        {
            stepper.search_snapshot =
                SearchSnapshot::from_explanation(explanation, map, requested_expansions);
        }
    }
}

pub fn show(app: &mut App, ui: &mut Ui) {
    let Some(snapshot) = app.playback.snapshot().cloned() else { return };
    let tick = snapshot.frames.current.tick();
    let Some((id, explanation)) = &snapshot.explanation else {
        widgets::heading(ui, "Why");
        let hint = if snapshot.frames.current.world.is_over {
            "The run is over. Step back to see why."
        } else {
            "Select one actor to see why it moves."
        };
        widgets::note(ui, hint);
        return;
    };
    let actor = snapshot.frames.scenario.actor(*id);
    let name_suffix = if app.is_presenting { format!(" {}", actor.name) } else { String::new() };
    widgets::heading(ui, &format!("Why{name_suffix}: tick {tick} to {}", tick + 1));
    widgets::card(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 5.0;
        ui.spacing_mut().interact_size.y = 0.0;
        show_search_stepper(app, ui);
        for (label, text) in &explanation.lines {
            show_line(ui, label, text);
        }
        ui.add_space(2.0);
        // A player's decision is not known yet, but the solver may have a value for each move.
        let evaluation = actor.is_player().then(|| app.explain_move_values(*id)).flatten();
        show_decision(app, ui, evaluation.as_ref().unwrap_or(explanation), actor);
    });
}

/// Shows the scored neighbour cells, and beside them the action and its reason.
pub fn show_decision(app: &mut App, ui: &mut Ui, explanation: &Explanation, actor: &Actor) {
    ui.horizontal_top(|ui| {
        if !explanation.candidates.is_empty() {
            show_candidates(app, ui, explanation, actor);
            ui.add_space(4.0);
        }
        ui.vertical(|ui| {
            ui.add_space(if explanation.candidates.is_empty() { 0.0 } else { 12.0 });
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.add(
                Label::new(
                    RichText::new(format!("{}:", explanation.action))
                        .font(theme::make_bold_font(13.5)),
                )
                .wrap(),
            );
            widgets::note(ui, format!("{}.", widgets::quote_code_spans(&explanation.reason)));
        });
    });
}

fn show_line(ui: &mut Ui, label: &str, text: &str) {
    let faint = theme::get_colours(ui).weak_text;
    ui.horizontal_top(|ui| {
        let (rect, _) = ui.allocate_exact_size(vec2(58.0, 15.0), Sense::hover());
        ui.painter().galley(
            rect.min,
            widgets::layout_truncated_line(ui, label, theme::make_regular_font(12.0), faint, 62.0),
            faint,
        );
        ui.add(Label::new(RichText::new(text).font(theme::make_regular_font(12.5))).wrap());
    });
}

/// Shows a 3×3 grid with the actor in the centre and each candidate's score around it.
fn show_candidates(app: &mut App, ui: &mut Ui, explanation: &Explanation, actor: &Actor) {
    const CELL_SIZE: f32 = 33.0;
    let colours = theme::get_colours(ui);
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(CELL_SIZE * 3.0), Sense::hover());
    let get_cell_rect = |offset: Cell| {
        Rect::from_center_size(
            rect.center() + vec2(offset.x as f32, offset.y as f32) * CELL_SIZE,
            Vec2::splat(CELL_SIZE - 2.0),
        )
    };
    for candidate in &explanation.candidates {
        let cell_rect = get_cell_rect(candidate.direction.offset());
        let is_chosen = explanation.chosen_step == Some(candidate.direction);
        ui.painter().rect_filled(
            cell_rect,
            4,
            if is_chosen { colours.accent } else { colours.panel },
        );
        let colour = if is_chosen { colours.on_accent } else { colours.weak_text };
        match &candidate.score {
            Some(score) => {
                let font_size = (52.0 / score.chars().count() as f32).clamp(7.5, 11.0);
                ui.painter().text(
                    cell_rect.center(),
                    Align2::CENTER_CENTER,
                    score,
                    theme::make_regular_font(font_size),
                    colour,
                );
            }
            None => widgets::paint_icon(
                ui,
                Icon::X,
                cell_rect.center(),
                12.0,
                colour.gamma_multiply(0.5),
            ),
        }
    }
    ui.painter().rect_filled(get_cell_rect(Cell::ZERO), 4, colours.panel);
    app.textures.paint_image(
        ui,
        &ImageSource::from_actor(actor),
        get_cell_rect(Cell::ZERO).shrink(4.0),
    );
}

fn show_search_stepper(app: &mut App, ui: &mut Ui) {
    let stepper = &mut app.panels.search_stepper;
    let Some(search_snapshot) = &stepper.search_snapshot else { return };
    let expansion_count = search_snapshot.visited.len();
    let total_expansions = stepper.total_expansions;
    ui.horizontal(|ui| {
        let mut fraction = expansion_count as f64 / total_expansions.max(1) as f64;
        if widgets::small_button(ui, Icon::ChevronLeft, "Previous expansion").clicked() {
            stepper.requested_expansions = Some(expansion_count.saturating_sub(1));
        }
        if widgets::slider(
            ui,
            "Expansions",
            &mut fraction,
            ui.available_width() - 30.0,
            1.0 / total_expansions.max(1) as f64,
        )
        .changed()
        {
            stepper.requested_expansions =
                Some((fraction * total_expansions as f64).round() as usize);
        }
        if widgets::small_button(ui, Icon::ChevronRight, "Next expansion").clicked() {
            stepper.requested_expansions = Some(if expansion_count < total_expansions {
                expansion_count + 1
            } else {
                1.min(total_expansions)
            });
        }
    });
    let total_prefix = if total_expansions == MAX_EXPANSIONS { "of the first" } else { "of" };
    show_line(
        ui,
        "Opened",
        &format!(
            "{expansion_count} {total_prefix} {total_expansions}; {} on the frontier",
            search_snapshot.frontier.len()
        ),
    );
    if let Some(description) = search_snapshot.describe_latest() {
        show_line(ui, "Latest", &description);
    }
}
