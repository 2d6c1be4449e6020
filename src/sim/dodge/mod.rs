//! The final collision check on an evader's move.
//!
//! `Evade` plans cell by cell at average speeds. The move that locomotion derives from the plan can
//! still touch a chaser: it may start off centre, turn or brake late, or end between two planned
//! steps. Such a move is rolled back and replaced by the move with the greatest clearance.

mod hazard;

use super::explanation::ExplanationRecorder;
use super::world::ControllerState;
use super::{DecisionContext, MoveIntent, Trajectory, locomotion};
use crate::geometry::{DISTANCE_EPSILON, angle};
use crate::level::Point;
use hazard::{Clearance, Hazard};

/// The number of evenly spaced directions that a free body tries.
const FREE_DIRECTION_COUNT: u32 = 24;

/// Everything that a move changes.
struct Checkpoint {
    position: Point,
    facing: Point,
    controller: ControllerState,
    trajectory: Trajectory,
    recorder: ExplanationRecorder,
    has_hit_wall: bool,
    is_at_wall: bool,
    target_position: Option<Point>,
}

impl Checkpoint {
    fn capture(context: &DecisionContext) -> Self {
        Self {
            position: context.position,
            facing: context.facing,
            controller: context.controller.clone(),
            trajectory: context.trajectory.clone(),
            recorder: context.recorder.clone(),
            has_hit_wall: context.has_hit_wall,
            is_at_wall: context.is_at_wall,
            target_position: context.target_position,
        }
    }

    fn restore(&self, context: &mut DecisionContext) {
        context.position = self.position;
        context.facing = self.facing;
        context.controller.clone_from(&self.controller);
        context.trajectory.clone_from(&self.trajectory);
        context.recorder.clone_from(&self.recorder);
        context.has_hit_wall = self.has_hit_wall;
        context.is_at_wall = self.is_at_wall;
        context.target_position = self.target_position;
    }
}

/// Makes the planned move, unless it risks a contact and another move has more clearance.
#[inline(never)]
pub fn move_clear_of_chasers(context: &mut DecisionContext) {
    let hazards = Hazard::find_all(context);
    if hazards.is_empty() {
        return locomotion::move_actor(context);
    }
    let start = Checkpoint::capture(context);
    locomotion::move_actor(context);
    if !hazards.iter().any(|hazard| hazard.requires_alternatives(context)) {
        return;
    }

    let mut best_move = Checkpoint::capture(context);
    let mut best_clearance = Clearance::measure(context, &hazards);
    for intent in list_alternatives(context) {
        start.restore(context);
        context.dodge_intent = Some(intent);
        locomotion::move_actor(context);
        let clearance = Clearance::measure(context, &hazards);
        if clearance.is_greater_than(best_clearance, DISTANCE_EPSILON) {
            best_move = Checkpoint::capture(context);
            best_clearance = clearance;
        }
    }
    best_move.restore(context);
}

/// Not moving is listed first, so it wins ties. A body with a `turn_rate` keeps turning as planned.
fn list_alternatives(context: &DecisionContext) -> Vec<MoveIntent> {
    let mut intents = vec![MoveIntent::Face(context.facing)];
    if context.actor.motion.is_grid() {
        intents
            .extend(context.connectivity().directions().iter().copied().map(MoveIntent::ExactStep));
    } else {
        let spacing = 360.0 / f64::from(FREE_DIRECTION_COUNT);
        let headings = (0..FREE_DIRECTION_COUNT).map(|index| f64::from(index) * spacing);
        intents
            .extend(headings.map(|heading| MoveIntent::Direction(angle::to_unit_vector(heading))));
    }
    intents
}
