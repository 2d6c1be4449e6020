//! Finding the target with the cheapest path.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Observation;
use crate::level::{Cell, GroupId, SearchAlgorithm, TurnMode, round_to_cell};
use crate::pathfinding::{Cost, GoalSet, IncrementalSearch, convert_to_cells, estimate_cost};
use crate::sim::scenario::{GroupSide, compute_sight_range};
use crate::sim::{ActorId, DecisionContext};

/// The work of testing one candidate, in the unit of [`GoalSet::add_work`].
const CANDIDATE_WORK: usize = 4;
const EXPANSION_WORK: usize = 16;
/// With more candidates than this, a single outward search is tried first.
const MAX_SEPARATE_SEARCHES: usize = 16;
/// The outward search aborts after this many expansions per candidate.
const EXPANSIONS_PER_CANDIDATE: usize = 32;

/// Returns the visible member of `group` with the cheapest path. Ties go to the lowest ID. Returns
/// `None` if no member is reachable.
pub fn find_cheapest_target(context: &DecisionContext, group: GroupId) -> Option<Observation> {
    let goals = find_shared_goals(context, group);
    let query = TargetQuery { context, group, goals: goals.as_deref() };
    query
        .look_up_field()
        .unwrap_or_else(|| query.search_candidates())
        .map(|id| context.observe_actor(id))
}

/// Returns `None` if the actor's candidates are not the whole of `group`.
fn find_shared_goals(context: &DecisionContext, group: GroupId) -> Option<Arc<GoalSet>> {
    if !context.actor.has_unlimited_vision() || context.compiled_actor.links.team == Some(group) {
        return None;
    }
    let members = &context.scenario().group(group).members.ids;
    let list_cells = || {
        members
            .iter()
            .map(|&id| context.proximity.actor_state(id).active_position().map(round_to_cell))
            .collect()
    };
    context.pathfinder.goal_set(group.index(), context.connectivity(), list_cells)
}

#[derive(Clone, Copy)]
struct TargetQuery<'a> {
    context: &'a DecisionContext<'a>,
    group: GroupId,
    goals: Option<&'a GoalSet>,
}

impl TargetQuery<'_> {
    /// Returns the result from the shared distance field, or `None` if there is no valid field.
    fn look_up_field(self) -> Option<Option<ActorId>> {
        let context = self.context;
        let goals = self.goals?;
        let field = goals.distance_field(context.map)?;
        let members = &context.scenario().group(self.group).members.ids;
        let target_id = field.find_goal_index(context.cell()).map(|index| members[index]);
        if context.scenario().level.rules.turns == TurnMode::Together {
            return Some(target_id);
        }
        // Targets may have moved or been caught earlier in this tick. Only `target_id` must still
        // be active.
        let is_valid = members.iter().zip(goals.cells()).all(|(&id, &cell)| {
            match context.proximity.actor_state(id).active_position() {
                Some(position) => cell == Some(round_to_cell(position)),
                None => target_id != Some(id),
            }
        });
        is_valid.then_some(target_id)
    }

    /// Branch and bound: the path cost without walls is a lower bound for each candidate.
    fn search_candidates(mut self) -> Option<ActorId> {
        let context = self.context;
        let nearest = context.find_reachable_target(|| self.add_work(CANDIDATE_WORK))?.id;
        let mut best = (self.measure_cost(nearest)?, nearest);

        // Each end of a path is up to half a diagonal from the centre of its cell.
        let radius = (convert_to_cells(best.0) + 1.5).min(compute_sight_range(context.actor));
        let mut other_candidates = SmallVec::<[(Cost, ActorId); 8]>::new();
        context.proximity.visit_within_radius(
            (self.group, GroupSide::Members),
            context.position,
            radius,
            |id| {
                let offset =
                    round_to_cell(context.proximity.actor_state(id).position) - context.cell();
                let bound = (estimate_cost(offset, context.connectivity()), id);
                if bound < best && id != nearest {
                    other_candidates.push(bound);
                }
            },
        );
        self.add_work(CANDIDATE_WORK * other_candidates.len());
        if other_candidates.len() > MAX_SEPARATE_SEARCHES {
            let candidates = other_candidates.iter().map(|&(_, id)| id).chain([nearest]);
            if let Some(target_id) = self.search_outward(candidates) {
                return Some(target_id);
            }
        }
        other_candidates.sort_unstable();

        for bound @ (_, id) in other_candidates {
            if bound >= best {
                break;
            }
            if self.goals.is_some_and(|goals| goals.distance_field(context.map).is_some()) {
                match self.look_up_field() {
                    Some(target_id) => return target_id,
                    None => self.goals = None,
                }
            }
            if context.is_visible(id)
                && let Some(cost) = self.measure_cost(id)
            {
                best = best.min((cost, id));
            }
        }
        Some(best.1)
    }

    /// Dijkstra's search to the first of `candidates`. Returns `None` if they are all too far.
    fn search_outward(self, candidates: impl Iterator<Item = ActorId>) -> Option<ActorId> {
        let context = self.context;
        let mut occupants = FxHashMap::<Cell, ActorId>::default();
        for id in candidates.filter(|&id| context.is_visible(id)) {
            let first = occupants
                .entry(round_to_cell(context.proximity.actor_state(id).position))
                .or_insert(id);
            *first = id.min(*first);
        }
        // A goal off the map is never reached, so the search does not stop by itself.
        let mut search = IncrementalSearch::new(
            context.map,
            context.cell(),
            Cell::NEG_ONE,
            context.connectivity(),
            SearchAlgorithm::Dijkstra,
        );
        let mut nodes = std::iter::from_fn(|| search.expand_next());
        let found = (nodes.by_ref().take(EXPANSIONS_PER_CANDIDATE * occupants.len()))
            .find_map(|node| Some((node.g, *occupants.get(&node.cell)?)));
        let target_id = found.map(|(distance, id)| {
            let ties = nodes.take_while(|node| node.g == distance);
            ties.filter_map(|node| occupants.get(&node.cell).copied()).fold(id, ActorId::min)
        });
        self.add_work(EXPANSION_WORK * search.visited().len());
        target_id
    }

    fn measure_cost(self, target: ActorId) -> Option<Cost> {
        let context = self.context;
        let goal = round_to_cell(context.proximity.actor_state(target).position);
        let measurement =
            context.pathfinder.measure_path(context.cell(), goal, context.connectivity())?;
        self.add_work(measurement.work);
        Some(measurement.cost)
    }

    fn add_work(self, work: usize) {
        if let Some(goals) = self.goals {
            goals.add_work(work);
        }
    }
}
