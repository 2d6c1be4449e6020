//! Proportional navigation: turns by `gain` times the rotation of the line of sight.

use super::{Observation, compute_offset};
use crate::geometry::angle;
use crate::i18n::numbers::format_number;
use crate::level::Point;
use crate::sim::explanation::Annotation;
use crate::sim::world::HashableFloat;
use crate::sim::{ActorId, DecisionContext, MoveIntent};

/// The line of sight at the previous move, and the target's ID and respawn count.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct LineOfSightSample {
    line_of_sight: HashableFloat<Point>,
    target: (ActorId, u32),
}

pub fn decide_move(context: &mut DecisionContext, target: Observation, gain: f64) -> MoveIntent {
    let position = context.position;
    let line_of_sight = compute_offset(context, context.position, target.position);
    let sample = LineOfSightSample {
        line_of_sight: HashableFloat(line_of_sight),
        target: (target.id, target.respawn_count),
    };
    let previous_sample = context
        .behaviour_state_mut()
        .line_of_sight
        .replace(sample)
        .filter(|previous| previous.target == sample.target);
    // The line of sight is also constant when the actor and the target are moving apart.
    if context.facing.dot(line_of_sight) < 0.0 || context.is_at_wall {
        let cause = if context.is_at_wall { "it met a wall" } else { "its target is behind it" };
        context.recorder.set_default_reason(|| format!("{cause}, so it aims afresh"));
        return MoveIntent::Direction(line_of_sight);
    }
    let Some(LineOfSightSample { line_of_sight: HashableFloat(previous_line), .. }) =
        previous_sample
    else {
        context
            .recorder
            .set_default_reason(|| "with only one sighting so far, it keeps its heading".into());
        return MoveIntent::Direction(context.facing);
    };
    let rotation = angle::compute_signed_angle(previous_line, line_of_sight);
    context
        .recorder
        .add_line("Drift", || format!("the sight line turned {}°", format_number(rotation)));
    context.recorder.add_line("Steer", || {
        format!(
            "{} × {}° = {}°",
            format_number(gain),
            format_number(rotation),
            format_number(gain * rotation)
        )
    });
    context.recorder.annotate(|| Annotation::Arrow(position, previous_line));
    context.recorder.set_default_reason(|| "it steers to hold its line of sight still".into());
    MoveIntent::Direction(context.facing.rotate(angle::to_unit_vector(gain * rotation)))
}
