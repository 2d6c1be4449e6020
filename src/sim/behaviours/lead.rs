//! Reynolds' pursuit: aims at the target's predicted position after the time needed to cover the
//! current distance.

use super::{Observation, compute_offset};
use crate::geometry::DISTANCE_EPSILON;
use crate::i18n::numbers::{format_count, format_number, format_point};
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    let offset = compute_offset(context, context.position, target.position);
    let speed_per_tick = context.actor.speed_per_tick();
    let ticks =
        if speed_per_tick > DISTANCE_EPSILON { offset.length() / speed_per_tick } else { 0.0 };
    let lead = target.velocity * ticks;
    let aim = target.position + lead;
    context.recorder.add_line("Lead", || {
        format!(
            "{} ÷ {} = {}",
            format_number(offset.length()),
            format_number(speed_per_tick),
            format_count(ticks, "tick")
        )
    });
    context.recorder.add_line("Aim", || {
        format!(
            "{} + {} = {}",
            format_point(target.position),
            format_point(lead),
            format_point(aim)
        )
    });
    if (offset + lead).dot(offset) <= DISTANCE_EPSILON {
        context.recorder.set_default_reason(|| {
            "its aim lies behind it, so it heads straight for its target".into()
        });
        return MoveIntent::Direction(offset);
    }
    context.recorder.annotate(|| Annotation::Arrow(target.position, lead));
    context.recorder.annotate(|| Annotation::Aim(aim, "aim"));
    context.recorder.set_default_reason(|| {
        format!("it aims {} ahead of its target", format_count(ticks, "tick"))
    });
    MoveIntent::Direction(offset + lead)
}
