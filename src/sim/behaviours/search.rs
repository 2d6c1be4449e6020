//! Follows the path that the selected `SearchAlgorithm` finds. `IncrementalSearch` implements the
//! search.

use super::Observation;
use super::path_following::{self, PathStrategy};
use crate::level::SearchAlgorithm;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(
    context: &mut DecisionContext,
    target: Observation,
    algorithm: SearchAlgorithm,
) -> MoveIntent {
    context.recorder.add_line("Order", || {
        match algorithm {
            SearchAlgorithm::AStar => "least g + h first",
            SearchAlgorithm::Dijkstra => "least g first",
            SearchAlgorithm::BreadthFirst => "fewest steps first",
            SearchAlgorithm::BestFirst => "least h first",
        }
        .into()
    });
    path_following::pursue_target(context, target, PathStrategy::Incremental(algorithm))
}
