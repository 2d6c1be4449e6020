//! Computes the intercept point of a constant-velocity target, and moves towards it.

use super::{Observation, compute_offset};
use crate::geometry::DISTANCE_EPSILON;
use crate::i18n::numbers::{format_count, format_number, format_point};
use crate::level::Point;
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    let position = context.position;
    let offset = compute_offset(context, context.position, target.position);
    let speed_per_tick = context.actor.speed_per_tick();
    context.recorder.add_line("Solve", || {
        format!(
            "|{} + {}t| = {}t",
            format_point(offset),
            format_point(target.velocity),
            format_number(speed_per_tick)
        )
    });
    let Some(ticks) = compute_intercept_time(offset, target.velocity, speed_per_tick) else {
        context
            .recorder
            .set_default_reason(|| "they cannot meet, so it heads straight for its target".into());
        return MoveIntent::Direction(offset);
    };
    let intercept_point = target.position + target.velocity * ticks;
    context.recorder.add_line("Meeting", || {
        format!("t = {}, at {}", format_number(ticks), format_point(intercept_point))
    });
    context
        .recorder
        .annotate(|| Annotation::Arrow(target.position, intercept_point - target.position));
    context.recorder.annotate(|| Annotation::Aim(intercept_point, "meeting point"));
    if let Some((centre, radius)) = compute_apollonius_circle(
        position,
        target.position,
        target.velocity.length() / speed_per_tick,
    ) {
        context.recorder.annotate(|| Annotation::Circle(centre, radius));
    }
    context.recorder.set_default_reason(|| {
        format!("on this course they meet in {}", format_count(ticks, "tick"))
    });
    MoveIntent::Direction(intercept_point - position)
}

/// Returns the smallest positive t for which |`offset` + `velocity` × t| = `speed_per_tick` × t.
pub fn compute_intercept_time(offset: Point, velocity: Point, speed_per_tick: f64) -> Option<f64> {
    let a = velocity.length_squared() - speed_per_tick * speed_per_tick;
    let b = offset.dot(velocity);
    let c = offset.length_squared();
    // The standard formula for at² + 2bt + c = 0 divides by a, which is zero at equal speeds.
    let divisor = (b * b - a * c).sqrt() - b;
    // The square root amplifies rounding errors, so reject intercepts beyond 1e6 times the current
    // distance.
    (divisor > 1e-6 * speed_per_tick * offset.length()).then(|| c / divisor)
}

/// Returns the centre and radius of the circle of points that `chaser` and `target` reach
/// simultaneously. `speed_ratio` is the target's speed over the chaser's. Returns `None` at equal
/// speeds, where the circle degenerates to a line.
pub fn compute_apollonius_circle(
    chaser: Point,
    target: Point,
    speed_ratio: f64,
) -> Option<(Point, f64)> {
    let scale = 1.0 - speed_ratio * speed_ratio;
    (speed_ratio > DISTANCE_EPSILON && speed_ratio.is_finite() && scale.abs() > 1e-3).then(|| {
        (
            (target - speed_ratio * speed_ratio * chaser) / scale,
            speed_ratio * chaser.distance(target) / scale.abs(),
        )
    })
}
