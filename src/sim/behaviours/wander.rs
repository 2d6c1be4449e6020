//! Random walk: a random unblocked step for a grid body, and a small random turn for a free body.

use crate::geometry::{Direction, angle};
use crate::i18n::numbers::{format_count, format_degrees};
use crate::sim::{DecisionContext, MoveIntent};

/// The maximum turn in a move of one cell, in degrees.
const MAX_TURN_DEGREES: f64 = 40.0;

pub fn decide_move(context: &mut DecisionContext) -> MoveIntent {
    if context.actor.motion.is_grid() {
        choose_random_step(context)
    } else {
        choose_random_turn(context)
    }
}

fn choose_random_step(context: &mut DecisionContext) -> MoveIntent {
    let connectivity = context.connectivity();
    let open_steps: Vec<Direction> =
        connectivity.open_directions(context.map, context.cell()).collect();
    context.recorder.add_line("Choices", || format_count(open_steps.len() as f64, "open step"));
    if open_steps.is_empty() {
        context.recorder.set_default_reason(|| "walls close it in".into());
        return MoveIntent::Stay;
    }
    let step = open_steps[context.rng_mut().next_index(open_steps.len())];
    context.recorder.score_neighbours(connectivity, |step| {
        open_steps.contains(&step).then(|| format!("1/{}", open_steps.len()))
    });
    context.recorder.set_default_reason(|| format!("chance picks {step}"));
    MoveIntent::Direction(step.offset().as_dvec2())
}

fn choose_random_turn(context: &mut DecisionContext) -> MoveIntent {
    // The actor has no goal, so reset the pressure that would push it past a teammate.
    if let Some(state) = &mut context.controller.behaviour_state {
        state.pressure = Default::default();
    }
    // Random turns accumulate as the square root of their count, so scaling by √speed gives the
    // same curvature at any speed.
    let max_angle = if context.is_at_wall {
        180.0
    } else {
        (MAX_TURN_DEGREES * context.actor.speed.sqrt()).min(90.0)
    };
    let turn_angle = max_angle * (2.0 * context.rng_mut().next_f64() - 1.0);
    context.recorder.add_line("Swerve", || {
        format!("{} of up to ±{}", format_degrees(turn_angle), format_degrees(max_angle))
    });
    let cause = if context.is_at_wall { "it met a wall, so " } else { "" };
    context
        .recorder
        .set_default_reason(|| format!("{cause}chance turns it by {}", format_degrees(turn_angle)));
    MoveIntent::Direction(context.facing.rotate(angle::to_unit_vector(turn_angle)))
}
