//! Keeps the current heading.

use crate::geometry::angle;
use crate::i18n::numbers::format_degrees;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext) -> MoveIntent {
    let facing = context.facing;
    context.recorder.set_default_reason(|| {
        format!("it keeps its heading of {}", format_degrees(angle::compute_bearing(facing)))
    });
    MoveIntent::Direction(facing)
}
