//! Stall detection and recovery for a free body that follows a path.
//!
//! A body with `turn_rate`, `accel` or `spacing` can orbit a corner or stay blocked by a wall.
//! After a timeout without progress, it moves from waypoint to waypoint instead: it brakes, rotates
//! in place, and follows a collision-free straight line. This always reaches the goal.

use super::path_following;
use crate::geometry::{DISTANCE_EPSILON, angle, shape_cast};
use crate::i18n::numbers::format_point;
use crate::level::{Actor, Cell, Point, WallResponse, round_to_cell};
use crate::sim::explanation::Annotation;
use crate::sim::locomotion::{limiter, spacing};
use crate::sim::world::HashableFloat;
use crate::sim::{ActorId, DecisionContext, MoveIntent};

/// The bounds of the moves that a timeout allows for turning and braking.
const MIN_MANOEUVRE_MOVES: f64 = 16.0;
const MAX_MANOEUVRE_MOVES: f64 = 192.0;
/// A timeout also allows for travelling this many cells.
const TRAVEL_DISTANCE: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct ProgressMonitor {
    /// The actor's cell and its goal's at the start of the timeout.
    checkpoint: Cell,
    checkpoint_goal: Cell,
    /// The latest target and its cell. `None` if the goal is a fixed point.
    target: Option<(ActorId, Cell)>,
    /// Whether a target has changed cell. A switch to another target does not count.
    has_goal_moved: bool,
    remaining_moves: u32,
    is_recovering: bool,
    /// The point that a recovering body is moving to.
    waypoint: Option<HashableFloat<Point>>,
}

/// Returns the intent of `decide`, which leads to `goal`, or a slower, exact intent after a stall.
/// `target` is the actor at `goal`, if there is one.
#[inline]
pub fn decide_with_recovery(
    context: &mut DecisionContext,
    goal: Point,
    target: Option<ActorId>,
    decide: impl FnOnce(&mut DecisionContext) -> MoveIntent,
) -> MoveIntent {
    if !can_stall(context, goal) {
        reset_monitor(context);
        return decide(context);
    }
    let monitor = update_monitor(context, goal, target);
    context.behaviour_state_mut().progress_monitor = Some(monitor);
    if !monitor.is_recovering {
        let intent = decide(context);
        if intent == MoveIntent::Stay {
            reset_monitor(context);
        }
        return intent;
    }

    context
        .recorder
        .add_line("Recovery", || "it made no progress, so it stops at each waypoint".into());
    let is_ahead = |&point: &Point| {
        point.distance(context.position) > DISTANCE_EPSILON
            && path_following::is_line_clear(context, point)
    };
    let waypoint = match monitor.waypoint.map(|HashableFloat(point)| point).filter(is_ahead) {
        Some(point) => point,
        None if !can_stop(context) => {
            context.recorder.set_default_reason(|| "it brakes before it chooses a waypoint".into());
            return MoveIntent::Stay;
        }
        None => match decide(context) {
            MoveIntent::Arrive(point) | MoveIntent::Waypoint(point) => {
                find_waypoint(context, point)
            }
            MoveIntent::Direction(offset) => find_waypoint(context, context.position + offset),
            intent => return intent,
        },
    };
    context.behaviour_state_mut().progress_monitor =
        Some(ProgressMonitor { waypoint: Some(HashableFloat(waypoint)), ..monitor });
    move_exactly(context, waypoint)
}

pub fn is_recovering(context: &DecisionContext) -> bool {
    context
        .behaviour_state()
        .and_then(|state| state.progress_monitor)
        .is_some_and(|monitor| monitor.is_recovering)
}

/// Call when the actor has arrived, or is waiting intentionally.
pub fn reset_monitor(context: &mut DecisionContext) {
    if let Some(state) = &mut context.controller.behaviour_state {
        state.progress_monitor = None;
    }
}

fn can_stall(context: &DecisionContext, goal: Point) -> bool {
    let actor = context.actor;
    // Recovery is impossible for a body that cannot move or cannot turn.
    if actor.motion.is_grid() || actor.speed == 0.0 || actor.turn_rate == Some(0.0) {
        return false;
    }
    // An unlimited body can hit a wall only on the last segment, inside the cell of `goal`.
    limiter::is_limited(actor)
        || (actor.at_wall == WallResponse::Stop
            && context.cell() == round_to_cell(goal)
            && (context.is_at_wall || is_recovering(context)))
}

fn update_monitor(
    context: &DecisionContext,
    goal: Point,
    target: Option<ActorId>,
) -> ProgressMonitor {
    let previous =
        context.behaviour_state().and_then(|state| state.progress_monitor).filter(|monitor| {
            // A catch, or the first observation of a target, restarts the monitor.
            monitor
                .target
                .map_or(target.is_none(), |(id, _)| context.proximity.actor_state(id).is_active())
        });
    let previous_target = previous.and_then(|monitor| monitor.target);
    let restarted = ProgressMonitor {
        checkpoint: context.cell(),
        checkpoint_goal: round_to_cell(goal),
        target: target.map(|id| (id, round_to_cell(goal))).or(previous_target),
        has_goal_moved: false,
        remaining_moves: compute_timeout(context.actor),
        is_recovering: false,
        waypoint: None,
    };
    let Some(mut monitor) = previous else { return restarted };
    monitor.has_goal_moved |=
        previous_target.is_some_and(|(id, cell)| target == Some(id) && cell != round_to_cell(goal));
    monitor.target = restarted.target;
    // Recovery continues while the goal is stationary.
    if monitor.is_recovering && !monitor.has_goal_moved {
        return monitor;
    }
    if let Some(remaining_moves) = monitor.remaining_moves.checked_sub(1) {
        return ProgressMonitor { remaining_moves, ..monitor };
    }
    ProgressMonitor { is_recovering: has_stalled(context, &monitor, goal), ..restarted }
}

/// Returns the number of moves within which a body that is not stalled makes measurable progress.
fn compute_timeout(actor: &Actor) -> u32 {
    let turning = actor.turn_rate.map_or(0.0, |rate| 360.0 / rate);
    let braking = actor.accel.map_or(0.0, |accel| 2.0 * actor.speed / accel);
    let manoeuvring = (MIN_MANOEUVRE_MOVES + turning + braking).min(MAX_MANOEUVRE_MOVES);
    let queueing = spacing::compute_max_wait(actor);
    (manoeuvring + queueing + TRAVEL_DISTANCE / actor.speed) as u32
}

fn has_stalled(context: &DecisionContext, monitor: &ProgressMonitor, goal: Point) -> bool {
    if monitor.has_goal_moved {
        // A target that outruns or evades the actor in open space does not count as a stall.
        let displacement = (context.cell() - monitor.checkpoint).abs().max_element();
        return displacement <= 1 && !path_following::is_line_clear(context, goal);
    }
    let measure_cost = |from, goal| {
        let goal = context.pathfinder.find_closest_reachable(from, goal);
        Some(context.pathfinder.measure_path(from, goal, context.connectivity())?.cost)
    };
    measure_cost(context.cell(), round_to_cell(goal))
        >= measure_cost(monitor.checkpoint, monitor.checkpoint_goal)
}

/// Returns the next waypoint towards `point` that the body can reach in a straight line.
fn find_waypoint(context: &DecisionContext, point: Point) -> Point {
    let candidates =
        [point, shape_cast::find_clear_position(context.map, point, context.actor.radius)];
    // The line from a cell's centre to any valid position in that cell is collision-free.
    let centre = context.cell().as_dvec2();
    candidates
        .into_iter()
        .find(|&candidate| path_following::is_line_clear(context, candidate))
        .unwrap_or(centre)
}

fn can_stop(context: &mut DecisionContext) -> bool {
    context.actor.accel.is_none_or(|accel| {
        context.behaviour_state_mut().momentum.0.length() <= accel + DISTANCE_EPSILON
    })
}

/// Moves only along the straight line to `waypoint`, and stops on it.
fn move_exactly(context: &mut DecisionContext, waypoint: Point) -> MoveIntent {
    let offset = waypoint - context.position;
    let momentum = context.behaviour_state_mut().momentum.0;
    let is_drifting = momentum.perp_dot(offset).abs() > DISTANCE_EPSILON * offset.length();
    let must_turn = |rate| angle::compute_signed_angle(context.facing, offset).abs() > rate;
    context.recorder.annotate(|| Annotation::Aim(waypoint, "waypoint"));
    if is_drifting || context.actor.turn_rate.is_some_and(must_turn) {
        context
            .recorder
            .override_reason(|| format!("it stops and turns towards {}", format_point(waypoint)));
        return MoveIntent::Face(offset);
    }
    context.recorder.override_reason(|| format!("it goes straight to {}", format_point(waypoint)));
    MoveIntent::Arrive(waypoint)
}
