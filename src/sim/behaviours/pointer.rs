//! Moves to the mouse pointer, and stops on it.

use super::compute_offset;
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext) -> MoveIntent {
    let Some(pointer) = context.input.pointer else {
        context.recorder.set_default_reason(|| "the mouse is not over the map".into());
        return MoveIntent::Stay;
    };
    compute_offset(context, context.position, pointer);
    context.recorder.annotate(|| Annotation::Aim(pointer, "mouse"));
    MoveIntent::Arrive(pointer)
}
