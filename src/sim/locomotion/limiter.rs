//! Limits on a free body's desired move: turn rate, spacing and acceleration.

use super::spacing;
use crate::geometry::{DISTANCE_EPSILON, angle};
use crate::i18n::numbers::{format_degrees, format_number, format_point};
use crate::level::{Actor, Point};
use crate::sim::DecisionContext;
use crate::sim::explanation::Annotation;

#[inline]
pub fn is_limited(actor: &Actor) -> bool {
    actor.turn_rate.is_some() || actor.accel.is_some() || actor.spacing > 0.0
}

/// Returns the heading closest to `direction` that is reachable in one move.
#[inline]
pub fn turn_towards(context: &mut DecisionContext, direction: Point) -> Point {
    let Some(turn_rate) = context.actor.turn_rate else { return direction };
    turn_at_rate(context, direction, turn_rate)
}

#[inline(never)]
fn turn_at_rate(context: &mut DecisionContext, direction: Point, turn_rate: f64) -> Point {
    let desired_angle = angle::compute_signed_angle(context.facing, direction);
    if desired_angle.abs() <= turn_rate {
        return direction;
    }
    context.recorder.add_line("Turn rate", || {
        format!(
            "wants {}, can turn {}",
            format_degrees(desired_angle.abs()),
            format_degrees(turn_rate)
        )
    });
    if turn_rate > 0.0 {
        let radius = context.actor.speed / (2.0 * libm::sin(turn_rate.to_radians() / 2.0));
        let centre = context.position + context.facing.perp() * radius.copysign(desired_angle);
        context.recorder.annotate(|| Annotation::Circle(centre, radius));
    }
    context
        .facing
        .rotate(angle::to_unit_vector(turn_rate.copysign(desired_angle)))
        .normalize_or(direction)
}

/// Returns the direction and length of the longest move, up to `max_distance`, after which the body
/// can still stop at `offset`.
#[inline(never)]
pub fn compute_braking_move(offset: Point, max_distance: f64, accel: f64) -> (Point, f64) {
    let distance = offset.length();
    // `distance` is the sum of `move_count` moves, each shorter by `accel` than the previous one.
    let move_count = ((0.25 + 2.0 * distance / accel).sqrt() - 0.5).ceil().max(1.0);
    let first_distance = distance / move_count + accel * (move_count - 1.0) / 2.0;
    if distance > DISTANCE_EPSILON {
        (offset, max_distance.min(first_distance))
    } else {
        (Point::ZERO, 0.0)
    }
}

pub fn apply_limits(context: &mut DecisionContext, displacement: Point) -> Point {
    let displacement = spacing::apply_spacing(context, displacement);
    limit_acceleration(context, displacement)
}

fn limit_acceleration(context: &mut DecisionContext, desired: Point) -> Point {
    let Some(accel) = context.actor.accel else { return desired };
    let previous = context.behaviour_state_mut().momentum.0;
    if previous.distance(desired) <= accel {
        return desired;
    }
    let limited = previous + (desired - previous).clamp_length_max(accel);
    context.recorder.add_line("Velocity", || {
        format!(
            "{} wants {}, gets {}",
            format_point(previous),
            format_point(desired),
            format_point(limited)
        )
    });
    context.recorder.override_reason(|| {
        format!("its velocity can change by only {} a move", format_number(accel))
    });
    limited
}
