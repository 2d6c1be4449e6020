//! Waypoint arrival for an actor that is limited by `turn_rate`, `accel` or `spacing`.

use super::recovery;
use crate::geometry::{DISTANCE_EPSILON, angle, shape_cast};
use crate::i18n::numbers::format_point;
use crate::level::{Point, round_to_cell};
use crate::sim::locomotion::{limiter, spacing};
use crate::sim::scenario::GroupSide;
use crate::sim::{DecisionContext, MoveIntent};

/// Returns whether the actor has reached `point`, at which it is to stop.
pub fn is_at_point(context: &DecisionContext, point: Point) -> bool {
    let actor = context.actor;
    let is_exact = actor.turn_rate.is_none() && actor.spacing == 0.0;
    is_within(context, point, if is_exact { DISTANCE_EPSILON } else { actor.radius })
}

/// Returns whether the actor has reached `point`, which it passes at full speed and may overshoot.
pub fn is_passing(context: &DecisionContext, point: Point) -> bool {
    let actor = context.actor;
    let is_exact = !limiter::is_limited(actor) || recovery::is_recovering(context);
    is_within(
        context,
        point,
        if is_exact { DISTANCE_EPSILON } else { actor.radius.max(actor.speed) },
    )
}

fn is_within(context: &DecisionContext, point: Point, tolerance: f64) -> bool {
    if context.actor.motion.is_grid() {
        return context.cell() == round_to_cell(point);
    }
    context.position.distance(point) <= tolerance || is_blocked_by_teammate(context, point)
}

/// Returns whether the actor is near `point` and a teammate's spacing blocks the rest of the path.
fn is_blocked_by_teammate(context: &DecisionContext, point: Point) -> bool {
    let actor = context.actor;
    let mut is_occupied = false;
    if actor.spacing > 0.0
        && context.position.distance(point) <= actor.spacing + actor.radius
        && let Some(team) = context.compiled_actor.links.team
    {
        // An oncoming teammate that the actor is already passing does not occupy `point`. If it
        // did, two patrols on a short route would both turn back just before they pass.
        let is_passing_teammate = spacing::is_passing_teammate(context);
        let check_teammate = |teammate| {
            let state = context.proximity.actor_state(teammate);
            let is_leaving = state.facing.dot(point - state.position) < 0.0;
            is_occupied |= teammate != context.id && !(is_passing_teammate && is_leaving);
        };
        context.proximity.visit_within_radius(
            (team, GroupSide::Members),
            point,
            actor.spacing,
            check_teammate,
        );
    }
    is_occupied && spacing::is_in_same_room(context, point)
}

/// Returns whether `point` is inside the turning circle, so that at full speed the actor would
/// orbit it.
pub fn is_inside_turning_circle(context: &DecisionContext, point: Point) -> bool {
    compute_reduced_step(context, point).is_some()
}

/// Moves straight to `point`. Slows down if the turning circle is too large, and rotates in place
/// if turning while moving would put a wall between the actor and `point`.
pub fn arrive_at(context: &mut DecisionContext, point: Point) -> MoveIntent {
    let reduced_step = compute_reduced_step(context, point);
    if is_turn_obstructed(context, point, reduced_step.map_or(context.actor.speed, Point::length)) {
        context
            .recorder
            .set_default_reason(|| "a wall leaves it no room to turn as it goes".into());
        return MoveIntent::Face(point - context.position);
    }
    let Some(step) = reduced_step else { return MoveIntent::Arrive(point) };
    context
        .recorder
        .add_line("Slowing", || format!("{} is inside its turning circle", format_point(point)));
    MoveIntent::Arrive(context.position + step)
}

/// Moves to a path corner. An actor with a `turn_rate` or `accel` limit stops on `corner`, to avoid
/// overshooting it.
pub fn approach_corner(context: &mut DecisionContext, corner: Point) -> MoveIntent {
    let is_unconstrained = context.actor.turn_rate.is_none() && context.actor.accel.is_none();
    if is_unconstrained { MoveIntent::Waypoint(corner) } else { arrive_at(context, corner) }
}

fn is_turn_obstructed(context: &DecisionContext, point: Point, step_length: f64) -> bool {
    let Some((turn_rate, desired_angle)) = find_excessive_turn(context, point) else {
        return false;
    };
    let next_position = context.position
        + context.facing.rotate(angle::to_unit_vector(turn_rate.copysign(desired_angle)))
            * step_length;
    let is_clear =
        |from, to| shape_cast::is_path_clear(context.map, from, to, context.actor.radius);
    !(is_clear(context.position, next_position) && is_clear(next_position, point))
}

/// Returns the displacement for which the tightest turn passes through `point`, if it is shorter
/// than `speed`.
fn compute_reduced_step(context: &DecisionContext, point: Point) -> Option<Point> {
    let (turn_rate, desired_angle) = find_excessive_turn(context, point)?;
    // The lengths of two chords of a circle are proportional to the sines of their angles to the
    // tangent.
    let sine = |degrees: f64| libm::sin(degrees.to_radians());
    let step = (point - context.position) * sine(turn_rate / 2.0)
        / sine(desired_angle.abs() - turn_rate / 2.0);
    (step.length() < context.actor.speed).then_some(step)
}

/// Returns the turn rate and the signed angle to `point`, if the rate is positive and the angle
/// exceeds it. Returns `None` during stall recovery, which rotates in place.
fn find_excessive_turn(context: &DecisionContext, point: Point) -> Option<(f64, f64)> {
    let turn_rate = context
        .actor
        .turn_rate
        .filter(|&turn_rate| turn_rate > 0.0 && !context.actor.motion.is_grid())?;
    let desired_angle = angle::compute_signed_angle(context.facing, point - context.position);
    (desired_angle.abs() > turn_rate && !recovery::is_recovering(context))
        .then_some((turn_rate, desired_angle))
}
