//! Fixes an aim point at the target's position, then moves straight to it without re-aiming.

use super::{Observation, compute_offset, waypoint};
use crate::i18n::numbers::format_point;
use crate::level::Point;
use crate::sim::explanation::Annotation;
use crate::sim::world::HashableFloat;
use crate::sim::{ActorId, ActorStatus, DecisionContext, MoveIntent};

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct AimState {
    position: HashableFloat<Point>,
    target: ActorId,
    respawn_count: u32,
}

pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    let cached_aim = validate_cached_aim(context);
    let new_aim = AimState {
        position: HashableFloat(target.position),
        target: target.id,
        respawn_count: target.respawn_count,
    };
    let aim = *context.behaviour_state_mut().aim.insert(cached_aim.unwrap_or(new_aim));
    let HashableFloat(point) = aim.position;
    context.recorder.add_line("Aim", || match cached_aim {
        Ok(_) => format!("keeps {}", format_point(point)),
        Err(cause) => format!("{cause}, so it aims at {}", format_point(point)),
    });
    context.recorder.annotate(|| Annotation::Aim(point, "aim"));
    match compute_offset(context, context.position, point) {
        Point::ZERO => MoveIntent::Direction(Point::ZERO),
        _ => MoveIntent::Waypoint(point),
    }
}

/// Returns the cached aim, or the reason why it is invalid.
fn validate_cached_aim(context: &mut DecisionContext) -> Result<AimState, &'static str> {
    let aim = context.behaviour_state_mut().aim.ok_or("it has no aim yet")?;
    let target = context.proximity.actor_state(aim.target);
    if target.status == ActorStatus::Escaped {
        Err("its target escaped")
    } else if !target.is_active() || target.respawn_count != aim.respawn_count {
        Err("its target was caught")
    } else if waypoint::is_passing(context, aim.position.0) {
        Err("it reached its aim")
    } else if waypoint::is_inside_turning_circle(context, aim.position.0) {
        Err("its aim is inside its turning circle")
    } else if context.is_at_wall {
        Err("it met a wall")
    } else {
        Ok(aim)
    }
}
