//! Which member of a team a path finder pursues.
//!
//! It chooses again at every decision. A detour, or losing sight of one target, can make it
//! alternate between targets, or between a target and the position where it last saw it. After too
//! many switches it locks onto one.

use super::{Observation, cheapest, path_following};
use crate::level::{Cell, Point, round_to_cell};
use crate::sim::{ActorId, DecisionContext};

/// The number of target switches with no reduction in distance after which the target is locked.
const MAX_SWITCHES: u8 = 8;
/// A commitment ends once its target is more than this many cells from its `anchor`.
const MAX_TARGET_DISPLACEMENT: i32 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum TargetPolicy {
    CheapestPath,
    NearestReachable,
    /// As `NearestReachable`, for a rule that is not steered by the choice.
    Scent,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Commitment {
    pub(super) target: ActorId,
    respawn_count: u32,
    /// The target's cell when it was chosen.
    anchor: Cell,
    /// Whether it is walking to where it last saw the target. Seeing one again is a switch.
    is_lost: bool,
    switch_count: u8,
    /// The least squared distance in cells to any target since the count of switches began.
    min_squared_distance: i32,
}

impl Commitment {
    fn new(target: Observation, switch_count: u8, min_squared_distance: i32) -> Self {
        let anchor = round_to_cell(target.position);
        let Observation { id, respawn_count, .. } = target;
        Self {
            target: id,
            respawn_count,
            anchor,
            is_lost: false,
            switch_count,
            min_squared_distance,
        }
    }

    fn is_locked(&self) -> bool {
        self.switch_count >= MAX_SWITCHES
    }

    fn is_valid(&self, context: &DecisionContext) -> bool {
        let state = context.proximity.actor_state(self.target);
        let displacement = (round_to_cell(state.position) - self.anchor).abs().max_element();
        state.is_active()
            && state.respawn_count == self.respawn_count
            && displacement <= MAX_TARGET_DISPLACEMENT
            && context.pathfinder.is_connected(context.cell(), round_to_cell(state.position))
    }
}

/// Returns the target and the reason for selecting it. Returns `None` if no target is visible, or
/// the locked target is not visible.
pub fn select_target(
    context: &mut DecisionContext,
    policy: TargetPolicy,
) -> Option<(Observation, &'static str)> {
    let group = context.compiled_actor.links.target_group?;
    let commitment =
        context.controller.behaviour_state.as_mut().and_then(|state| state.commitment.take());
    let commitment = commitment.filter(|commitment| commitment.is_valid(context));
    if let Some(lock) = commitment.filter(Commitment::is_locked) {
        let is_visible = context.is_visible(lock.target);
        if is_visible || context.behaviour_state_mut().last_seen.is_some() {
            context.behaviour_state_mut().commitment = commitment;
            return is_visible
                .then(|| (context.observe_actor(lock.target), "to which it has committed"));
        }
    }
    let commitment = commitment.filter(|commitment| !commitment.is_locked());
    let Some(nearest) = context.find_target() else {
        if let Some(commitment) = commitment
            && context.behaviour_state_mut().last_seen.is_some()
        {
            context.behaviour_state_mut().commitment =
                Some(Commitment { is_lost: true, ..commitment });
        }
        return None;
    };
    let is_alone = context.scenario().group(group).members.ids.len() == 1;
    let choice = match policy {
        _ if is_alone => Some(nearest),
        // No path is shorter than a straight line to the nearest.
        TargetPolicy::CheapestPath
            if !context.actor.motion.is_grid()
                && path_following::is_line_clear(context, nearest.position) =>
        {
            Some(nearest)
        }
        TargetPolicy::CheapestPath => cheapest::find_cheapest_target(context, group),
        _ if context.pathfinder.is_connected(context.cell(), round_to_cell(nearest.position)) => {
            Some(nearest)
        }
        _ => context.find_reachable_target(|| ()),
    };
    let Some(target) = choice else { return Some((nearest, "the nearest; all are walled off")) };
    let can_switch_target = !is_alone && policy != TargetPolicy::Scent;
    let can_lose_standing_target =
        !context.actor.has_unlimited_vision() && target.velocity == Point::ZERO;
    if can_switch_target || can_lose_standing_target {
        context.behaviour_state_mut().commitment =
            Some(update_commitment(context, commitment, target));
    }
    let reason = match policy {
        _ if is_alone => "the only one",
        TargetPolicy::CheapestPath => "which has the cheapest path",
        TargetPolicy::NearestReachable | TargetPolicy::Scent => "the nearest that it can reach",
    };
    Some((target, reason))
}

fn update_commitment(
    context: &DecisionContext,
    previous: Option<Commitment>,
    target: Observation,
) -> Commitment {
    let squared_distance = context.cell().distance_squared(round_to_cell(target.position));
    match previous.filter(|previous| previous.min_squared_distance <= squared_distance) {
        None => Commitment::new(target, 0, squared_distance),
        Some(previous) if previous.target == target.id && !previous.is_lost => previous,
        Some(previous) => {
            Commitment::new(target, previous.switch_count + 1, previous.min_squared_distance)
        }
    }
}

/// Locks `target` until it is caught or moves more than `MAX_TARGET_DISPLACEMENT` cells.
pub fn lock_target(context: &mut DecisionContext, target: Observation) {
    context.behaviour_state_mut().commitment = Some(Commitment::new(target, MAX_SWITCHES, 0));
}

pub fn is_locked(context: &DecisionContext) -> bool {
    context
        .behaviour_state()
        .and_then(|state| state.commitment)
        .is_some_and(|lock| lock.is_locked())
}
