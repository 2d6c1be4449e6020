//! Arrival: seeks the target, at a speed proportional to the distance inside the slowing radius.

use super::{Observation, compute_offset};
use crate::i18n::numbers::format_number;
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(
    context: &mut DecisionContext,
    target: Observation,
    slowing_radius: f64,
) -> MoveIntent {
    let offset = compute_offset(context, context.position, target.position);
    let speed_fraction = offset.length() / slowing_radius;
    context.recorder.add_line("Gap", || {
        format!(
            "{} ÷ {} = {}",
            format_number(offset.length()),
            format_number(slowing_radius),
            format_number(speed_fraction)
        )
    });
    context.recorder.annotate(|| Annotation::Circle(target.position, slowing_radius));
    if speed_fraction >= 1.0 {
        context
            .recorder
            .set_default_reason(|| "it is outside the circle, so it goes at full speed".into());
        return MoveIntent::Direction(offset);
    }
    context
        .recorder
        .set_default_reason(|| format!("it slows to {:.0}% of its speed", 100.0 * speed_fraction));
    MoveIntent::Throttled(offset, speed_fraction)
}
