//! Perception: which other actors are visible to an actor.

use super::nearest::{DistanceKey, NearestActor};
use super::scenario::{GroupSide, compute_sight_range};
use super::{ActorId, ActorState, DecisionContext};
use crate::geometry::{DISTANCE_EPSILON, angle, raycast};
use crate::level::{Actor, GroupId, Map, Point, round_to_cell};

/// The observable state of another actor.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub id: ActorId,
    pub position: Point,
    pub facing: Point,
    /// In cells per tick.
    pub velocity: Point,
    pub respawn_count: u32,
}

impl DecisionContext<'_> {
    /// Returns the nearest visible member of the target group.
    #[inline(always)]
    pub fn find_target(&self) -> Option<Observation> {
        let cached_nearest = self.proximity.get_cached_nearest(GroupSide::Members, self.id);
        Some(self.observe_actor(self.find_nearest_visible(
            (self.compiled_actor.links.target_group?, GroupSide::Members),
            cached_nearest,
        )?))
    }

    /// Like [`Self::find_target`], among the reachable members. Calls `on_test` for each one
    /// tested.
    pub fn find_reachable_target(&self, on_test: impl Fn()) -> Option<Observation> {
        let region = self.pathfinder.find_component(self.cell());
        let accept = |id, position| {
            on_test();
            self.pathfinder.find_component(round_to_cell(position)) == region
                && self.is_other_in_view(id, position)
        };
        let actor_set = (self.compiled_actor.links.target_group?, GroupSide::Members);
        Some(self.observe_actor(self.proximity.find_nearest(
            actor_set,
            self.position,
            compute_sight_range(self.actor),
            accept,
        )?))
    }

    /// Returns whether `id` is another actor that is active and visible.
    pub fn is_visible(&self, id: ActorId) -> bool {
        id != self.id && self.proximity.actor_state(id).is_active() && self.can_see_actor(id)
    }

    /// Returns the nearest visible chaser.
    #[inline]
    pub fn find_threat(&self) -> Option<Observation> {
        let nearest = self.compiled_actor.links.prey_groups().filter_map(|group| {
            self.find_nearest_visible(
                (group, GroupSide::Chasers),
                self.proximity.get_cached_nearest_chaser(group, self.id),
            )
        });
        let distance_key = |&id: &ActorId| {
            DistanceKey::new(
                self.proximity.actor_state(id).position.distance_squared(self.position),
                id,
            )
        };
        Some(self.observe_actor(nearest.min_by_key(distance_key)?))
    }

    /// Returns every visible chaser, in turn order.
    pub fn list_threats(&self) -> Vec<Observation> {
        let mut ids = Vec::new();
        for group in self.compiled_actor.links.prey_groups() {
            self.proximity.visit_within_radius(
                (group, GroupSide::Chasers),
                self.position,
                compute_sight_range(self.actor),
                |id| ids.push(id),
            );
        }
        ids.sort_unstable();
        ids.into_iter()
            .map(|id| self.observe_actor(id))
            .filter(|other| self.is_other_in_view(other.id, other.position))
            .collect()
    }

    #[inline]
    pub fn observe_actor(&self, id: ActorId) -> Observation {
        let ActorState { position, facing, velocity, respawn_count, .. } =
            *self.proximity.actor_state(id);
        Observation { id, position, facing, velocity, respawn_count }
    }

    /// Uses `cached_nearest` instead of a search, unless the actor has moved in this tick or cannot
    /// see the cached actor.
    #[inline(always)]
    fn find_nearest_visible(
        &self,
        actor_set: (GroupId, GroupSide),
        cached_nearest: NearestActor,
    ) -> Option<ActorId> {
        match cached_nearest {
            _ if self.trajectory.has_segments() => self.search_nearest_visible(actor_set),
            NearestActor::OutOfRange => None,
            NearestActor::Found { id, .. }
                if id != self.id
                    && (self.actor.has_unlimited_vision() || self.can_see_actor(id)) =>
            {
                Some(id)
            }
            _ => self.search_nearest_visible(actor_set),
        }
    }

    #[inline(never)]
    fn search_nearest_visible(&self, actor_set: (GroupId, GroupSide)) -> Option<ActorId> {
        self.proximity.find_nearest(
            actor_set,
            self.position,
            compute_sight_range(self.actor),
            |id, position| self.is_other_in_view(id, position),
        )
    }

    #[inline(never)]
    fn can_see_actor(&self, id: ActorId) -> bool {
        can_see(
            self.map,
            self.actor,
            self.position,
            self.facing,
            self.proximity.actor_state(id).position,
        )
    }

    #[inline]
    fn is_other_in_view(&self, id: ActorId, position: Point) -> bool {
        id != self.id
            && (self.actor.has_unlimited_vision()
                || is_in_view(self.map, self.actor, self.position, self.facing, position))
    }
}

/// Returns whether `actor`, at `from` and with direction `facing`, can see the point `to`.
pub fn can_see(map: &Map, actor: &Actor, from: Point, facing: Point, to: Point) -> bool {
    let is_in_range =
        to.distance_squared(from) <= compute_sight_range(actor) * compute_sight_range(actor);
    actor.has_unlimited_vision() || (is_in_range && is_in_view(map, actor, from, facing, to))
}

fn is_in_view(map: &Map, actor: &Actor, from: Point, facing: Point, to: Point) -> bool {
    let is_in_cone = actor.view >= 360.0
        || angle::compute_signed_angle(facing, to - from).abs()
            <= actor.view / 2.0 + DISTANCE_EPSILON;
    (is_in_cone || from == to) && raycast::has_line_of_sight(map, from, to)
}
