//! The broad phase: spatial grids of the large actor sets, built from the positions at the start of
//! the tick.

use super::contact::CONTACT_EPSILON;
use super::nearest::{ActorGrid, MIN_SEARCHES_PER_THREAD, NearestActor, NearestResults};
use super::scenario::{ActorGroup, ActorSet, GroupSide};
use super::{ActorId, ActorState, Scenario};
use crate::level::{GroupId, TurnMode};

/// Up to this many actors, a linear scan is faster than building a grid.
const MAX_LINEAR_SCAN_COUNT: usize = 24;

pub struct BroadPhase {
    /// For each group, the grids of its members and of its chasers.
    grids: Vec<[Option<Box<ActorGrid>>; 2]>,
    /// For each actor, the nearest member of its target group, and the nearest chaser of its team.
    nearest_results: [NearestResults; 2],
}

impl BroadPhase {
    pub fn new(scenario: &Scenario) -> Self {
        let mut has_spacing = vec![false; scenario.groups.len()];
        for compiled_actor in scenario
            .compiled_actors
            .iter()
            .filter(|compiled_actor| compiled_actor.actor.spacing > 0.0)
        {
            if let Some(team) = compiled_actor.links.team {
                has_spacing[team.index()] = true;
            }
        }
        let create_grids = |(group, has_spacing): (&ActorGroup, bool)| {
            let is_searched = has_spacing || !group.chasers.ids.is_empty();
            [&group.members, &group.chasers].map(|actor_set| {
                (is_searched && actor_set.ids.len() > MAX_LINEAR_SCAN_COUNT).then(Box::default)
            })
        };
        let grids = scenario.groups.iter().zip(has_spacing).map(create_grids).collect();
        Self { grids, nearest_results: Default::default() }
    }

    pub fn rebuild_grids(&mut self, scenario: &Scenario, actor_states: &[ActorState]) {
        for (group, [members, chasers]) in scenario.groups.iter().zip(&mut self.grids) {
            let is_large =
                members.is_some() && group.chasers.ids.len() > 2 * MIN_SEARCHES_PER_THREAD;
            let position_of = |id: ActorId| actor_states[id.index()].active_position();
            let fill = |grid: &mut Option<Box<ActorGrid>>, actor_set: &ActorSet| {
                grid.iter_mut().for_each(|grid| grid.rebuild(&actor_set.ids, position_of));
            };
            run_both(is_large, || fill(chasers, &group.chasers), || fill(members, &group.members));

            if let (Some(members), Some(chasers), TurnMode::Together) =
                (members, chasers, scenario.level.rules.turns)
            {
                let max_extent = |actor_set: &ActorSet| {
                    actor_set.max_displacement + actor_set.max_radius + CONTACT_EPSILON
                };
                let contact_range = max_extent(&group.members) + max_extent(&group.chasers);
                let [nearest_targets, nearest_chasers] = &mut self.nearest_results;
                nearest_targets.find_nearest(
                    chasers,
                    members,
                    group.chasers.max_sight_range,
                    contact_range,
                );
                run_both(
                    is_large,
                    || nearest_targets.publish_results(actor_states.len()),
                    || {
                        nearest_chasers.find_nearest(
                            members,
                            chasers,
                            group.members.max_sight_range,
                            contact_range,
                        )
                    },
                );
                nearest_chasers.publish_results(actor_states.len());
            }
        }
    }

    #[inline]
    pub fn get_grid(&self, group: GroupId, side: GroupSide) -> Option<&ActorGrid> {
        self.grids[group.index()][side as usize].as_deref()
    }

    /// Returns the precomputed nearest member of the target group of `actor_id`, or nearest chaser
    /// of its team, according to `side`.
    #[inline]
    pub fn get_cached_nearest(&self, side: GroupSide, actor_id: ActorId) -> NearestActor {
        self.nearest_results[side as usize].get_result(actor_id)
    }
}

fn run_both(is_parallel: bool, first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
    if is_parallel {
        rayon::join(first, second)
    } else {
        (first(), second())
    };
}
