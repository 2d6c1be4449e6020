//! Separation from teammates, and deadlock avoidance.
//!
//! Separation alone deadlocks head-on and at a door. So `pressure` increases while teammates hold a
//! body below `MIN_PROGRESS`, and decreases otherwise. As it increases the body first sidesteps,
//! then accepts less spacing, and finally none. Its average progress is therefore at least
//! `MIN_PROGRESS`.

use smallvec::SmallVec;

use crate::geometry::{DISTANCE_EPSILON, shape_cast};
use crate::i18n::numbers::{format_number, format_point};
use crate::level::{Actor, Cell, GroupId, Map, Point, WallResponse, round_to_cell};
use crate::sim::contact::CONTACT_EPSILON;
use crate::sim::explanation::Annotation;
use crate::sim::scenario::GroupSide;
use crate::sim::{DecisionContext, behaviours};

/// The fraction of its desired move below which a body counts as blocked.
const MIN_PROGRESS: f64 = 0.25;
/// The pressure change of an unblocked move, relative to the change at a standstill.
const UNBLOCKED_PRESSURE_CHANGE: f64 = 1.0 - 1.0 / MIN_PROGRESS;
/// The pressures at which a body sidesteps, begins to accept less spacing, and accepts none.
const SIDESTEP_PRESSURE: f64 = 1.0;
const COMPRESSION_PRESSURE: f64 = 2.0;
const MAX_PRESSURE: f64 = 4.0;
/// At a standstill, pressure rises by 1 in the moves that it takes to travel `spacing`, within
/// these bounds.
const MIN_MOVES_PER_PRESSURE: f64 = 4.0;
const MAX_MOVES_PER_PRESSURE: f64 = 32.0;
/// The maximum number of cells along a wall that are checked for an opening.
const MAX_OPENING_DISTANCE: i32 = 64;

/// Returns the `desired` displacement, constrained by the spacing from teammates.
pub fn apply_spacing(context: &mut DecisionContext, desired: Point) -> Point {
    let actor = context.actor;
    let Some(team) = context.compiled_actor.links.team.filter(|_| actor.spacing > 0.0) else {
        return desired;
    };
    let pressure = get_pressure(context);
    let compression = (pressure - COMPRESSION_PRESSURE) / (MAX_PRESSURE - COMPRESSION_PRESSURE);
    let spacing = actor.spacing * (1.0 - compression.clamp(0.0, 1.0));

    let mut allowed = desired;
    if spacing > 0.0 && !behaviours::is_recovering(context) {
        allowed = apply_separation(context, team, spacing, desired);
    }
    if allowed != desired {
        context.recorder.override_reason(|| "it keeps its distance from its team-mates".into());
        if pressure >= SIDESTEP_PRESSURE
            && let Some(sidestep) = find_sidestep(context, desired, allowed)
        {
            allowed = apply_separation(context, team, spacing, sidestep);
            context
                .recorder
                .override_reason(|| "team-mates block its way, so it steps aside".into());
        }
        context.recorder.add_line("Spacing", || {
            format!("team-mates change {} to {}", format_point(desired), format_point(allowed))
        });
        let position = context.position;
        context.recorder.annotate(|| Annotation::Circle(position, spacing));
    }
    if spacing < actor.spacing {
        context
            .recorder
            .add_line("Blocked", || format!("it accepts a spacing of {}", format_number(spacing)));
    }
    update_pressure(context, team, pressure, desired, allowed);
    allowed
}

/// Returns whether teammates have blocked the actor for long enough that it sidesteps or pushes.
pub fn is_passing_teammate(context: &DecisionContext) -> bool {
    get_pressure(context) >= SIDESTEP_PRESSURE
}

fn get_pressure(context: &DecisionContext) -> f64 {
    context.behaviour_state().map_or(0.0, |state| state.pressure.0)
}

/// The moves for which a body may make no progress in a queue that is moving.
pub fn compute_max_wait(actor: &Actor) -> f64 {
    if actor.spacing > 0.0 { 4.0 * MAX_PRESSURE * compute_moves_per_pressure(actor) } else { 0.0 }
}

fn compute_moves_per_pressure(actor: &Actor) -> f64 {
    (actor.spacing / actor.speed).clamp(MIN_MOVES_PER_PRESSURE, MAX_MOVES_PER_PRESSURE)
}

/// Each of two teammates may use half of the distance in excess of `spacing`, and corrects half of
/// any deficit.
fn apply_separation(
    context: &DecisionContext,
    team: GroupId,
    spacing: f64,
    desired: Point,
) -> Point {
    let speed = context.actor.speed;
    let position = context.position;
    let mut teammates = SmallVec::<[_; 16]>::new();
    let radius = spacing + 2.0 * speed;
    context
        .proximity
        .visit_within_radius((team, GroupSide::Members), position, radius, |id| teammates.push(id));
    // Sorted by ID, so that the result does not depend on the query order.
    teammates.sort_unstable();
    let mut allowed = desired;
    for teammate in teammates {
        let offset = context.proximity.actor_state(teammate).position - position;
        // Two actors at the same position separate sideways, with the side chosen by ID.
        let sidestep = context.facing.perp() * if teammate < context.id { 1.0 } else { -1.0 };
        let direction = offset.normalize_or(sidestep);
        let excess = allowed.dot(direction) - (offset.length() - spacing) / 2.0;
        if teammate != context.id && excess > 0.0 {
            allowed -= direction * excess;
        }
    }
    if allowed == desired { desired } else { allowed.clamp_length_max(speed) }
}

/// Returns `allowed` plus a sideways step, if walls permit one. Prefers the side to which the body
/// is already deflected, or else its right, so two bodies that meet head-on take opposite sides.
fn find_sidestep(context: &DecisionContext, desired: Point, allowed: Point) -> Option<Point> {
    let right = desired.perp();
    let preferred = if allowed.dot(right) < -DISTANCE_EPSILON { -right } else { right };
    let steps = [preferred, -preferred].map(|side| allowed + side);
    let is_clear = |step: &Point| {
        shape_cast::is_path_clear(
            context.map,
            context.position,
            context.position + *step,
            context.actor.radius,
        )
    };
    // Along a wall, a step to the side of `desired` is a step forward or back.
    if !is_clear(&desired) {
        return None;
    }
    steps.map(|step| step.clamp_length_max(desired.length())).into_iter().find(is_clear)
}

fn update_pressure(
    context: &mut DecisionContext,
    team: GroupId,
    pressure: f64,
    desired: Point,
    allowed: Point,
) {
    if allowed == desired && pressure == 0.0 {
        return;
    }
    let mut change = measure_pressure_change(context, desired, allowed);
    if change > 0.0 && is_gathered_at_target(context, team) {
        behaviours::reset_monitor(context);
        change = UNBLOCKED_PRESSURE_CHANGE;
    }
    let updated = (pressure + change / compute_moves_per_pressure(context.actor)).max(0.0);
    if updated != pressure {
        context.behaviour_state_mut().pressure.0 = updated;
    }
}

/// Compares the progress of `allowed` with that of `desired`, given the walls. Returns 1 at a
/// standstill, 0 at `MIN_PROGRESS`, and `UNBLOCKED_PRESSURE_CHANGE` if teammates are not what stops
/// the body.
fn measure_pressure_change(context: &DecisionContext, desired: Point, allowed: Point) -> f64 {
    let unobstructed = predict_displacement(context, desired);
    if unobstructed.length() <= DISTANCE_EPSILON || is_behind_unbroken_wall(context, desired) {
        return UNBLOCKED_PRESSURE_CHANGE;
    }
    let achieved = predict_displacement(context, allowed).dot(unobstructed);
    let progress = (achieved / unobstructed.length_squared()).clamp(-1.0, 1.0);
    let change = 1.0 - progress / MIN_PROGRESS;
    // A slow slide along a wall recovers little of the progress that one push loses.
    if change < 0.0 { change * unobstructed.length() / desired.length() } else { change }
}

/// Returns the effective `displacement` after the first wall collision.
fn predict_displacement(context: &DecisionContext, displacement: Point) -> Point {
    let Some(hit) =
        shape_cast::cast_circle(context.map, context.position, displacement, context.actor.radius)
    else {
        return displacement;
    };
    let blocked = displacement * (1.0 - hit.time_of_impact);
    match context.actor.at_wall {
        WallResponse::Slide => displacement - hit.normal * blocked.dot(hit.normal),
        WallResponse::Stop => displacement - blocked,
    }
}

/// Returns whether `desired` hits a wall that has no opening between the hit cell and the cell
/// opposite the target. Sliding along that wall makes no progress.
fn is_behind_unbroken_wall(context: &DecisionContext, desired: Point) -> bool {
    let hit = shape_cast::cast_circle(context.map, context.position, desired, context.actor.radius);
    let (Some(hit), Some(target)) = (hit, context.target_position) else { return false };
    // The normal of a corner truncates to zero.
    let tangent = hit.normal.as_ivec2().perp();
    let distance = (round_to_cell(target) - hit.cell).dot(tangent);
    let cell_count = distance.abs().min(MAX_OPENING_DISTANCE);
    let is_wall = |index| context.map.is_solid(hit.cell + tangent * distance.signum() * index);
    tangent != Cell::ZERO && (1..=cell_count).all(is_wall)
}

/// Returns whether a teammate has caught the target and still touches it, and the actor is in the
/// cluster around them.
fn is_gathered_at_target(context: &DecisionContext, team: GroupId) -> bool {
    let (Some(target), Some(target_group)) =
        (context.target_position, context.compiled_actor.links.target_group)
    else {
        return false;
    };
    let teammates = &context.scenario().group(team).members;
    let target_radius = context.scenario().group(target_group).members.max_radius + CONTACT_EPSILON;
    let contact_distance = teammates.max_radius + target_radius;
    let cluster_radius = context.actor.spacing * (teammates.ids.len() as f64).sqrt();
    if context.position.distance(target) > contact_distance + cluster_radius {
        return false;
    }
    let mut is_touched = false;
    context.proximity.visit_within_radius(
        (team, GroupSide::Members),
        target,
        contact_distance,
        |id| {
            let teammate = context.scenario().archetype(id);
            let is_catcher =
                teammate.links.target_group == Some(target_group) && teammate.actor.gun.is_none();
            let distance = context.proximity.actor_state(id).position.distance(target);
            // A team can chase itself, in which case the teammate at distance 0 is the target.
            let is_in_contact = distance > 0.0 && distance <= teammate.actor.radius + target_radius;
            is_touched |= id != context.id && is_catcher && is_in_contact;
        },
    );
    is_touched && is_in_same_room(context, target)
}

/// Returns whether the straight line to `point` is collision-free and passes no door or corridor.
pub fn is_in_same_room(context: &DecisionContext, point: Point) -> bool {
    let sample_count = context.position.distance(point).ceil().max(1.0) as u32 * 2;
    let sample = |index| {
        round_to_cell(context.position.lerp(point, f64::from(index) / f64::from(sample_count)))
    };
    let is_narrow = |cell| is_passage(context.map, cell);
    shape_cast::is_path_clear(context.map, context.position, point, context.actor.radius)
        && (is_narrow(round_to_cell(point)) || !(0..sample_count).map(sample).any(is_narrow))
}

/// Returns whether `cell` has walls on two opposite sides.
fn is_passage(map: &Map, cell: Cell) -> bool {
    let is_between_walls = |side: Cell| map.is_solid(cell + side) && map.is_solid(cell - side);
    is_between_walls(Cell::X) || is_between_walls(Cell::Y)
}
