//! Visits the waypoints of a route in order, using path finding to avoid walls.

use super::{path_following, recovery};
use crate::i18n::numbers::format_point;
use crate::level::{PatrolMode, Point};
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

/// The number of waypoints reached in the current cycle. With `BackAndForth`, a cycle covers both
/// directions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub struct WaypointIndex(usize);

pub fn decide_move(context: &mut DecisionContext, route: &[Point], mode: PatrolMode) -> MoveIntent {
    let cycle_length = match mode {
        PatrolMode::BackAndForth => (2 * route.len()).saturating_sub(2).max(route.len()),
        PatrolMode::Loop | PatrolMode::Once => route.len(),
    };
    for _ in 0..cycle_length {
        let WaypointIndex(cycle_index) = context.behaviour_state_mut().patrol;
        if cycle_index >= cycle_length {
            break;
        }
        let index =
            if cycle_index < route.len() { cycle_index } else { cycle_length - cycle_index };
        let point = route[index];
        if !path_following::has_arrived(context, point) {
            context.recorder.add_line("Route", || {
                format!("point {} of {}: {}", index + 1, route.len(), format_point(point))
            });
            context.recorder.annotate(|| Annotation::Aim(point, "next point"));
            return path_following::move_to_point(context, point);
        }
        recovery::reset_monitor(context);
        context.behaviour_state_mut().patrol = WaypointIndex(if mode == PatrolMode::Once {
            cycle_index + 1
        } else {
            (cycle_index + 1) % cycle_length
        });
    }
    context.recorder.set_default_reason(|| "it has no more points to visit".into());
    MoveIntent::Stay
}
