//! Locomotion: converts a `MoveIntent` into a valid move, applying speed limits and wall
//! collisions.

mod free;
mod grid;
pub(super) mod limiter;
pub(super) mod spacing;

use super::DecisionContext;
use super::explanation::Annotation;
use crate::geometry::angle;
use crate::i18n::numbers::{format_degrees, format_point};
use crate::level::Point;

#[inline]
pub fn move_actor(context: &mut DecisionContext) {
    if context.actor.motion.is_grid() {
        grid::move_actor(context)
    } else {
        free::move_actor(context)
    }
}

/// Rotates towards `direction`, as far as the body's limits allow.
pub fn face_direction(context: &mut DecisionContext, direction: Point) {
    let facing = if context.actor.motion.is_grid() {
        context.connectivity().find_closest_direction(direction).map(|step| step.unit_vector())
    } else {
        direction.try_normalize().map(|unit| limiter::turn_towards(context, unit))
    };
    context.facing = facing.unwrap_or(context.facing);
}

#[inline]
fn record_bearing(context: &mut DecisionContext, direction: Point) {
    // In the argument order of atan2: y first.
    let arguments = Point::new(direction.y, direction.x);
    context.recorder.add_line("Bearing", move || {
        format!(
            "atan2{} = {}",
            format_point(arguments),
            format_degrees(angle::compute_bearing(direction))
        )
    });
}

/// Records the end position of the whole move in the explanation.
#[inline(always)]
fn record_move_end(context: &mut DecisionContext, verb: &str) {
    if context.recorder.explanation().is_none() {
        return;
    }
    let from = context.trajectory.from;
    let to = context.position;
    if from == to {
        context.recorder.set_action(move || format!("Stays at {}", format_point(to)));
    } else {
        context.recorder.set_action(move || format!("{verb} to {}", format_point(to)));
        let is_grid = context.actor.motion.is_grid();
        context.recorder.annotate(move || {
            if is_grid {
                Annotation::NextCell(to.as_ivec2())
            } else {
                Annotation::Arrow(from, to - from)
            }
        });
    }
}
