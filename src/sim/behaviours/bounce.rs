//! Keeps the current heading, and reflects off walls.

use crate::geometry::angle;
use crate::i18n::numbers::format_degrees;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext) -> MoveIntent {
    let facing = context.facing;
    context.recorder.add_line("Heading", || format_degrees(angle::compute_bearing(facing)));
    context.recorder.set_default_reason(|| "the way ahead is clear".into());
    MoveIntent::Reflect
}
