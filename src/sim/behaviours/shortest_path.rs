//! Take one step along a shortest path to the target.

use super::Observation;
use super::path_following::{self, PathStrategy};
use crate::sim::{DecisionContext, MoveIntent};

/// A distance field serves any number of chasers, and costs about as much as this many searches.
const SEARCHES_PER_FIELD: usize = 64;

pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    let target_group = context
        .compiled_actor
        .links
        .target_group
        .map(|target_group| context.scenario().group(target_group));
    let is_shared = target_group.is_some_and(|group| {
        group.shortest_path_chaser_count >= SEARCHES_PER_FIELD * group.members.ids.len()
    });
    path_following::pursue_target(
        context,
        target,
        if is_shared { PathStrategy::DistanceField } else { PathStrategy::Search },
    )
}
