//! The solver page: the result with perfect play, from the current state and from every cell.

use std::sync::Arc;

use egui::{Label, RichText, Ui};

use crate::gui::pages::SidePage;
use crate::gui::panels::explanation;
use crate::gui::{App, theme, widgets};
use crate::level::{Behaviour, TurnMode};
use crate::scene::heat_map::{self, HeatMap, SolverHeatMap};
use crate::sim::explanation::Candidate;
use crate::sim::{ActorId, Explanation, World};
use crate::solver::{GameValue, Side, SolveError, SolvedGame};
use crate::timeline::{Frame, InputLog, PlaybackCommand, PlaybackSnapshot};

/// The cached heat map, with the frame and actor that it was computed for.
#[derive(Default)]
pub struct HeatMapCache(Option<(Arc<Frame>, ActorId, Arc<SolverHeatMap>)>);

impl App {
    /// Returns the solved game and the playback snapshot, if both belong to the same level.
    fn get_solved_game(&self) -> Option<(&SolvedGame, &PlaybackSnapshot)> {
        Some((self.playback.analysis().solved_game.as_ref()?.as_deref().ok()?, self.snapshot()?))
            .filter(|_| self.playback.analysis().matches_snapshot)
    }

    /// Returns the actor to evaluate: the one to move, otherwise the selected one, otherwise the
    /// prey.
    fn find_queried_actor(&self, game: &SolvedGame) -> ActorId {
        let selected = self.playback.awaited_player().map(|(_, id)| id).or(self
            .document
            .selection()
            .single_actor()
            .map(ActorId::new));
        selected.filter(|&id| game.side(id).is_some()).unwrap_or(game.prey())
    }

    /// Describes the result with perfect play, from the start and from the current tick.
    pub(in crate::gui) fn describe_perfect_play(&self) -> Option<String> {
        let (game, snapshot) = self.get_solved_game()?;
        let start_value = game.evaluate_world(&World::initial(&snapshot.frames.scenario))?;
        let current_value = game
            .evaluate_world(&snapshot.frames.current.world)
            .filter(|_| snapshot.tick > 0 && !snapshot.is_over);
        let current_text = current_value
            .map(|current_value| format!(" From here, {}.", format_game_value(current_value)))
            .unwrap_or_default();
        Some(format!(
            "With perfect play from the start, {}.{current_text}",
            format_game_value(start_value)
        ))
    }

    /// Returns the caption that explains the heat map's numbers.
    pub(in crate::gui) fn describe_heat_map(&self) -> Option<String> {
        let (game, snapshot) =
            self.get_solved_game().filter(|_| !matches!(self.page, SidePage::CatchMap))?;
        let name = snapshot.frames.scenario.name(self.find_queried_actor(game));
        Some(format!("Each cell gives the ticks left if {name} stood there."))
    }

    /// Returns the game value of each move of actor `id`, as an `Explanation` for the explanation
    /// card.
    pub(in crate::gui) fn explain_move_values(&self, id: ActorId) -> Option<Explanation> {
        let (game, snapshot) = self.get_solved_game()?;
        let pending_moves = self.playback.list_pending_moves();
        let chosen_steps = pending_moves
            .iter()
            .flat_map(|pending| pending.steps.iter().map(|&step| (pending.player, step)));
        let evaluations =
            game.evaluate_moves_after(&snapshot.frames.current.world, id, chosen_steps.collect())?;
        let directions =
            crate::geometry::Connectivity::from(snapshot.frames.scenario.actor(id).motion)
                .directions();
        let to_candidate = |&direction| Candidate {
            direction,
            score: evaluations.find_value(Some(direction)).map(|value| value.label()),
        };
        let mut explanation = Explanation::default();
        explanation.candidates = directions.iter().map(to_candidate).collect();
        explanation.chosen_step = evaluations.best.0;
        let (step, value) = evaluations.best;
        (explanation.action, explanation.reason) = if evaluations
            .moves
            .iter()
            .all(|other| other.1 == value)
        {
            ("All moves are equal".into(), format!("after any of them, {value}"))
        } else {
            let best = step.map_or("to wait".into(), |step| step.to_string());
            let wait_value = evaluations.find_value(None).filter(|_| step.is_some());
            let wait_text = wait_value.map(|value| format!(". Waiting: {}", value.label()));
            (format!("Best is {best}"), format!("then {value}{}", wait_text.unwrap_or_default()))
        };
        Some(explanation)
    }
}

fn format_game_value(value: GameValue) -> String {
    match value.ticks() {
        None | Some(0) => value.to_string(),
        Some(1) => format!("{value} tick"),
        Some(_) => format!("{value} ticks"),
    }
}

pub(super) fn get_heat_map(app: &mut App) -> Option<Arc<dyn HeatMap>> {
    let (game, snapshot) = app.get_solved_game()?;
    let id = app.find_queried_actor(game);
    let frame = &snapshot.frames.current;
    let cached = app.analysis.solver_heat_map.0.clone().filter(|(cached_frame, cached_id, _)| {
        Arc::ptr_eq(cached_frame, frame) && *cached_id == id
    });
    let cached = cached.or_else(|| {
        Some((
            frame.clone(),
            id,
            Arc::new(SolverHeatMap::new(game.evaluate_cells(&frame.world, id)?)),
        ))
    })?;
    Some(app.analysis.solver_heat_map.0.insert(cached).2.clone())
}

pub fn show(app: &mut App, ui: &mut Ui) {
    match app.playback.analysis().solved_game.clone() {
        None => {
            _ = widgets::note(
                ui,
                if app.snapshot().is_some() || app.playback.solver_progress().is_some() {
                    "Solving…"
                } else {
                    "Mend the level's errors first."
                },
            )
        }
        Some(Err(SolveError::Cancelled)) => {
            if ui.button("Solve again").clicked() {
                app.playback.restart_solving();
            }
        }
        Some(Err(SolveError::UnsupportedSetting { .. }))
            if app.level().rules.turns == TurnMode::Together =>
        {
            ui.label(
                "The solver does not cover simultaneous moves. Perfect play needs the actors to \
                 move one after another, as in a board game.",
            );
            if widgets::primary_button(ui, "Take turns in order").clicked() {
                app.document.edit("Change rules", |level, _| level.rules.turns = TurnMode::InOrder);
            }
        }
        Some(Err(error)) => {
            widgets::message_label(
                ui,
                theme::get_colours(ui).warning,
                &format!("No result: {error}."),
            );
            widgets::note(
                ui,
                "Perfect play is for one prey and up to three chasers that move on the grid, in order.",
            );
        }
        Some(Ok(_)) => show_solved_game(app, ui),
    }
}

fn show_solved_game(app: &mut App, ui: &mut Ui) {
    let (Some(description), Some((game, snapshot))) =
        (app.describe_perfect_play(), app.get_solved_game())
    else {
        return;
    };
    ui.add(Label::new(RichText::new(description).font(theme::make_bold_font(14.0))).wrap());
    if let Some(summary) =
        snapshot.frames.summary.as_ref().filter(|_| {
            snapshot.is_over || (app.is_preview_enabled() && !app.playback.has_player())
        })
    {
        ui.add(
            Label::new(format!("In this run: {}.", widgets::quote_code_spans(&summary.sentence)))
                .wrap(),
        );
    }
    let id = app.find_queried_actor(game);
    let actor = snapshot.frames.scenario.actor(id).clone();
    if let Some(evaluation) = app.explain_move_values(id) {
        ui.add_space(6.0);
        widgets::heading(ui, &format!("The moves of {}", actor.name));
        widgets::card(ui, |ui| explanation::show_decision(app, ui, &evaluation, &actor));
    }
    ui.add_space(6.0);
    widgets::note(
        ui,
        format!(
            "The map shows how it would end if {} stood in each cell. Select another actor to ask about that one.",
            actor.name
        ),
    );
    widgets::colour_scale(ui, "caught soon", "caught late");
    widgets::colour_key(
        ui,
        &[
            (heat_map::NEVER_COLOUR, "∞  never caught"),
            (heat_map::ESCAPE_COLOUR, "reaches an exit"),
        ],
    );

    ui.add_space(6.0);
    widgets::heading(ui, "Play against it");
    ui.horizontal(|ui| {
        for (side, label) in [(Side::Prey, "As the prey"), (Side::Chasers, "As the chasers")] {
            if ui.button(label).clicked() {
                start_game_as(app, side);
            }
        }
    });
}

/// Assigns `side` to the keyboard and the other side to the solver, and starts a turn-based game.
fn start_game_as(app: &mut App, side: Side) {
    let Some((game, snapshot)) = app.get_solved_game() else { return };
    let sides: Vec<_> = snapshot
        .frames
        .scenario
        .ids()
        .filter_map(|id| Some((id.index(), game.side(id)?)))
        .collect();
    app.document.edit("Play against the solver", |level, selection| {
        for (index, actor_side) in sides {
            level.actors[index].behaviour =
                if actor_side == side { Behaviour::Keys } else { Behaviour::Perfect };
        }
        *selection = Default::default();
    });
    if app.report_refusal() {
        return;
    }
    app.playback.pause_and_seek(PlaybackCommand::Restart(InputLog::default()));
    app.playback.is_turn_based = true;
    app.playback.play_from_start(None);
    app.playback.breakpoints.clear();
    app.notifications.push_confirmation(
        "Your side now has the behaviour Keys, and the other Perfect. Undo puts them back.",
    );
}
