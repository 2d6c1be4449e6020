//! Flee: moves directly away from the nearest chaser.

use super::{Observation, compute_offset};
use crate::level::Point;
use crate::sim::{DecisionContext, MoveIntent};

#[inline]
pub fn decide_move(context: &mut DecisionContext, threat: Observation) -> MoveIntent {
    let direction = compute_offset(context, threat.position, context.position);
    // At zero distance every direction increases the distance, so keep the current one.
    MoveIntent::Direction(if direction == Point::ZERO { context.facing } else { direction })
}
