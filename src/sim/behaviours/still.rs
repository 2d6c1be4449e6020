//! Does not move.

use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext) -> MoveIntent {
    context.recorder.set_default_reason(|| "it keeps still".into());
    MoveIntent::Stay
}
