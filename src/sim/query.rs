//! Proximity queries between actors.

use prefetch_index::prefetch_index;

use super::broad_phase::BroadPhase;
use super::nearest::{DistanceKey, NearestActor};
use super::scenario::GroupSide;
use super::{ActorId, ActorState, Scenario};
use crate::level::{GroupId, Point, TurnMode};

/// This many decisions take about as long as one read from main memory.
const PREFETCH_DISTANCE: usize = 4;

/// Spatial queries over the current positions of the actors.
#[derive(Clone, Copy)]
pub struct ProximityQuery<'a> {
    pub scenario: &'a Scenario,
    pub actor_states: &'a [ActorState],
    pub broad_phase: &'a BroadPhase,
}

impl ProximityQuery<'_> {
    #[inline]
    pub fn actor_state(&self, id: ActorId) -> &ActorState {
        &self.actor_states[id.index()]
    }

    /// Returns the precomputed nearest member of the target group of `actor_id`, or nearest chaser
    /// of its team, according to `side`.
    #[inline]
    pub fn get_cached_nearest(&self, side: GroupSide, actor_id: ActorId) -> NearestActor {
        // Prefetch the target state of actor `actor_id + PREFETCH_DISTANCE` to hide the cache miss
        // in a large level.
        let prefetch_id = ActorId::new(actor_id.index() + PREFETCH_DISTANCE);
        if let NearestActor::Found { id, .. } =
            self.broad_phase.get_cached_nearest(side, prefetch_id)
        {
            prefetch_index(self.actor_states, id.index());
        }
        self.broad_phase.get_cached_nearest(side, actor_id)
    }

    /// Returns the precomputed nearest chaser of `group`, or `Unknown` if `group` is not the team
    /// of `prey`.
    #[inline]
    pub fn get_cached_nearest_chaser(&self, group: GroupId, prey: ActorId) -> NearestActor {
        let is_team = self.scenario.archetype(prey).links.team == Some(group);
        if is_team {
            self.get_cached_nearest(GroupSide::Chasers, prey)
        } else {
            NearestActor::Unknown
        }
    }

    /// Returns the nearest actor within `range` for which `accept` returns `true`. Ties go to the
    /// lowest ID.
    #[inline]
    pub fn find_nearest(
        &self,
        (group, side): (GroupId, GroupSide),
        from: Point,
        range: f64,
        accept: impl Fn(ActorId, Point) -> bool,
    ) -> Option<ActorId> {
        let limit = DistanceKey::from_range(range);
        let key_of = |position: Point, id| DistanceKey::new(position.distance_squared(from), id);
        // Fast path: the nearest actor is usually accepted.
        let mut best = self.search_nearest(group, side, from, limit, |best, position, id| {
            best.min_with(from, position, id)
        });
        if best != limit && !accept(best.id(), self.actor_state(best.id()).position) {
            let rejected = best;
            best = self.search_nearest(group, side, from, limit, |best, position, id| {
                let key = key_of(position, id);
                if rejected < key && key < best && accept(id, position) { key } else { best }
            });
        }
        (best != limit).then(|| best.id())
    }

    #[inline]
    fn search_nearest(
        &self,
        group: GroupId,
        side: GroupSide,
        from: Point,
        limit: DistanceKey,
        select_best: impl Fn(DistanceKey, Point, ActorId) -> DistanceKey,
    ) -> DistanceKey {
        let actor_set = || side.select_set(self.scenario.group(group));
        let select_current = |best, id| match self.actor_state(id) {
            state if state.is_active() => select_best(best, state.position, id),
            _ => best,
        };
        match (self.broad_phase.get_grid(group, side), self.scenario.level.rules.turns) {
            (None, _) => actor_set().ids.iter().copied().fold(limit, select_current),
            (Some(grid), TurnMode::Together) => {
                grid.fold_nearest(from, limit, &select_best, DistanceKey::distance)
            }
            // Actors may have moved since the grid was built, each by at most `max_displacement`.
            (Some(grid), TurnMode::InOrder) => {
                let search_radius =
                    |best: DistanceKey| best.distance() + actor_set().max_displacement;
                grid.fold_nearest(
                    from,
                    limit,
                    |best, _, id| select_current(best, id),
                    search_radius,
                )
            }
        }
    }

    /// Calls `visit` for every actor within `radius` of `centre`. May include actors that were
    /// removed in this tick.
    #[inline]
    pub fn visit_within_radius(
        &self,
        (group, side): (GroupId, GroupSide),
        centre: Point,
        radius: f64,
        mut visit: impl FnMut(ActorId),
    ) {
        let actor_set = side.select_set(self.scenario.group(group));
        let is_within =
            |position: Point, radius: f64| position.distance_squared(centre) <= radius * radius;
        let is_currently_within = |id| {
            self.actor_state(id).is_active() && is_within(self.actor_state(id).position, radius)
        };
        let Some(grid) = self.broad_phase.get_grid(group, side) else {
            return actor_set
                .ids
                .iter()
                .copied()
                .filter(|&id| is_currently_within(id))
                .for_each(visit);
        };
        // Under `InOrder`, actors may have moved since the grid was built.
        let is_in_order = self.scenario.level.rules.turns == TurnMode::InOrder;
        let padded_radius = radius + if is_in_order { actor_set.max_displacement } else { 0.0 };
        grid.for_each_near(centre, padded_radius, |position, id| {
            if is_within(position, padded_radius) && (!is_in_order || is_currently_within(id)) {
                visit(id);
            }
        });
    }
}
