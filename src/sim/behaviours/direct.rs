//! Seek (pure pursuit): moves towards the target's current position.

use super::{Observation, compute_offset};
use crate::sim::{DecisionContext, MoveIntent};

#[inline]
pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    MoveIntent::Direction(compute_offset(context, context.position, target.position))
}
