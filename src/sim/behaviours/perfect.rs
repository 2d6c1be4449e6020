//! Evaluates every step in the solved game, and takes the best.

use crate::sim::{DecisionContext, MoveIntent};
use crate::solver::{GameValue, Side};

pub fn decide_move(context: &mut DecisionContext) -> Option<MoveIntent> {
    let solved_game = match context.scenario().solved_game() {
        Ok(solved_game) => solved_game,
        Err(error) => return Some(context.fail_run(None, error.to_string())),
    };
    if !context.proximity.actor_state(solved_game.prey()).is_active() {
        return None;
    }
    let position_of = |id| {
        Some(if id == context.id {
            context.position
        } else {
            context.proximity.actor_state(id).position
        })
    };
    // An earlier step of this move may have ended the chase.
    let Some(evaluations) = solved_game.evaluate_step(
        context.tick,
        context.id,
        context.trajectory.segments().count(),
        position_of,
    ) else {
        return Some(MoveIntent::Stay);
    };

    let (step, value) = evaluations.best;
    let side = solved_game.side(context.id)?;
    context.recorder.add_line("Best play", || value.to_string());
    context
        .recorder
        .add_line("Waiting", || evaluations.find_value(None).unwrap_or(value).to_string());
    context.recorder.score_neighbours(context.connectivity(), |step| {
        evaluations.find_value(Some(step)).map(GameValue::label)
    });
    context.recorder.set_default_reason(|| describe_reason(side, value).into());
    Some(step.map_or(MoveIntent::Stay, MoveIntent::ExactStep))
}

fn describe_reason(side: Side, value: GameValue) -> &'static str {
    match (side, value) {
        (Side::Chasers, GameValue::Caught(_)) => "no move forces a catch sooner",
        (Side::Chasers, GameValue::Endless) => "no move forces a catch, so it keeps close",
        (Side::Chasers, GameValue::Exit(_)) => "no move keeps the prey from an exit for longer",
        (Side::Prey, GameValue::Caught(_)) => "no move puts off the catch for longer",
        (Side::Prey, GameValue::Endless) => "from there it need never be caught",
        (Side::Prey, GameValue::Exit(_)) => "no move is sure of an exit sooner",
    }
}
