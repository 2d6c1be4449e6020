//! Steps by the signs of dx and dy: the simplest chase algorithm.

use super::{Observation, compute_offset};
use crate::i18n::numbers::format_point;
use crate::level::Point;
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    let position = context.position;
    let offset = compute_offset(context, context.position, target.position);
    // An offset below half a cell counts as 0; otherwise a free body would oscillate.
    let signs = offset.round().as_ivec2().signum().as_dvec2();
    if signs == Point::ZERO {
        return MoveIntent::Direction(offset);
    }
    context.recorder.add_line("Signs", || format_point(signs));
    context.recorder.annotate(|| Annotation::Arrow(position, signs));
    context.recorder.set_default_reason(|| "it goes by the signs of dx and dy".into());
    MoveIntent::Direction(signs)
}
