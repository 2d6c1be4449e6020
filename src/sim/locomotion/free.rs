//! Locomotion of a circular body that moves in any direction.

use super::limiter;
use crate::geometry::{DISTANCE_EPSILON, shape_cast};
use crate::i18n::numbers::{format_count, format_point};
use crate::level::{Point, WallResponse};
use crate::sim::{DecisionContext, MoveIntent, behaviours};

/// Sufficient for the maximum speed between walls or corners that are half a cell apart.
const MAX_SEGMENTS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum CollisionResponse {
    Stop,
    Slide,
    Reflect,
}

#[inline]
pub fn move_actor(context: &mut DecisionContext) {
    for decision_index in 0..MAX_SEGMENTS {
        if decision_index > 0 {
            context.recorder.begin_decision(decision_index);
        }
        let intent = behaviours::decide_move(context);
        if !apply_intent(context, &intent) {
            break;
        }
    }
    super::record_move_end(context, "Moves");
}

/// Returns whether the actor passed a waypoint before the end of the tick, and so must decide
/// again.
#[inline]
fn apply_intent(context: &mut DecisionContext, intent: &MoveIntent) -> bool {
    let actor = context.actor;
    let time = context.trajectory.duration();
    let remaining_distance = actor.speed * (1.0 - time);
    let (direction, distance) = match *intent {
        // Stopping at the target's previous position would never catch even a slower prey.
        MoveIntent::Direction(Point::ZERO) if time > 0.0 => (context.facing, remaining_distance),
        MoveIntent::Stay => (Point::ZERO, 0.0),
        MoveIntent::Face(direction) => (direction, 0.0),
        MoveIntent::Direction(direction) => (direction, remaining_distance),
        MoveIntent::Throttled(direction, fraction) => (direction, remaining_distance * fraction),
        MoveIntent::Arrive(point) if let Some(accel) = actor.accel => {
            limiter::compute_braking_move(point - context.position, remaining_distance, accel)
        }
        MoveIntent::Arrive(point) => {
            (point - context.position, remaining_distance.min(point.distance(context.position)))
        }
        MoveIntent::Waypoint(point) => (point - context.position, remaining_distance),
        MoveIntent::ExactStep(key) => (key.unit_vector(), remaining_distance),
        MoveIntent::Reflect => (context.facing, remaining_distance),
    };
    let mut displacement = Point::ZERO;
    // Equivalent to `try_normalize`, whose check is longer and depends on the result of the
    // division.
    let length_squared = direction.length_squared();
    if length_squared > 0.0 && length_squared < f64::MAX {
        let unit = direction * length_squared.sqrt().recip();
        super::record_bearing(context, direction);
        context.facing = limiter::turn_towards(context, unit);
        displacement = context.facing * distance;
        context.recorder.set_default_reason(move || {
            format!("{} along its heading", format_count(distance, "cell"))
        });
    }
    context.recorder.set_default_reason(|| "it is there already".into());

    if limiter::is_limited(actor) {
        displacement = limiter::apply_limits(context, displacement);
    } else if let MoveIntent::Arrive(point) | MoveIntent::Waypoint(point) = *intent {
        let point_distance = point.distance(context.position);
        if point_distance > 0.0
            && point_distance <= remaining_distance + DISTANCE_EPSILON
            && shape_cast::is_path_clear(context.map, context.position, point, actor.radius)
        {
            let should_continue = matches!(intent, MoveIntent::Waypoint(_))
                && point_distance < remaining_distance - DISTANCE_EPSILON;
            context.position = point;
            context.trajectory.push_segment(
                point,
                if should_continue { time + point_distance / actor.speed } else { 1.0 },
            );
            return should_continue;
        }
    }

    let velocity = if displacement != Point::ZERO
        && time == 0.0
        && shape_cast::is_trivially_clear(context.map, context.position, displacement, actor.radius)
    {
        context.position += displacement;
        context.trajectory.push_segment(context.position, 1.0);
        displacement
    } else {
        move_and_slide(
            context,
            displacement,
            match (intent, actor.at_wall) {
                (MoveIntent::Reflect, _) => CollisionResponse::Reflect,
                (_, WallResponse::Slide) => CollisionResponse::Slide,
                (_, WallResponse::Stop) => CollisionResponse::Stop,
            },
        )
    };
    if actor.accel.is_some() {
        context.behaviour_state_mut().momentum.0 = velocity;
    }
    false
}

/// Moves by `displacement` over the rest of the tick, resolving wall collisions. Returns the
/// remaining velocity.
#[inline(never)]
fn move_and_slide(
    context: &mut DecisionContext,
    displacement: Point,
    mut response: CollisionResponse,
) -> Point {
    let mut time = context.trajectory.duration();
    let mut velocity = displacement / (1.0 - time);
    let mut stall_count = 0;
    for _ in 0..MAX_SEGMENTS {
        let displacement = velocity * (1.0 - time);
        if displacement == Point::ZERO {
            return velocity;
        }
        let Some(hit) = shape_cast::cast_circle(
            context.map,
            context.position,
            displacement,
            context.actor.radius,
        ) else {
            context.position += displacement;
            context.trajectory.push_segment(context.position, 1.0);
            return velocity;
        };
        context.record_wall_hit();
        if hit.time_of_impact * displacement.length() > DISTANCE_EPSILON {
            context.position += displacement * hit.time_of_impact;
            time += (1.0 - time) * hit.time_of_impact;
            context.trajectory.push_segment(context.position, time);
            stall_count = 0;
        } else {
            stall_count += 1;
        }
        // A body cannot reflect in a corridor of its own width, and cannot slide in a corner.
        match (stall_count, response) {
            (3, CollisionResponse::Reflect) => response = CollisionResponse::Slide,
            (6.., _) => break,
            _ => {}
        }
        let normal_velocity = hit.normal * velocity.dot(hit.normal);
        let (verb, remaining_velocity) = match response {
            CollisionResponse::Stop => ("stops at", Point::ZERO),
            CollisionResponse::Slide => ("slides along", velocity - normal_velocity),
            CollisionResponse::Reflect => ("bounces off", velocity - 2.0 * normal_velocity),
        };
        velocity = if remaining_velocity.length() > DISTANCE_EPSILON {
            remaining_velocity
        } else {
            Point::ZERO
        };
        if response == CollisionResponse::Reflect {
            context.facing = velocity.try_normalize().unwrap_or(context.facing);
        }
        if stall_count < 2 {
            let position = context.position;
            context.recorder.add_line("Wall", || {
                format!(
                    "met at {}, leaving {}",
                    format_point(position),
                    format_point(velocity * (1.0 - time))
                )
            });
        }
        context.recorder.override_reason(|| {
            format!("it {verb} the wall in {}", format_point(hit.cell.as_dvec2()))
        });
    }
    Point::ZERO
}
