//! Moving target search (Ishida and Korf). Steps to the neighbour with the lowest heuristic
//! estimate h of the remaining cost, and raises any estimate that proves too low, until the local
//! minimum is removed.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

use super::{Observation, grid_step, path_following};
use crate::geometry::{Connectivity, DISTANCE_EPSILON, Direction};
use crate::i18n::numbers::{format_count, format_number};
use crate::level::{Cell, CellRect};
use crate::sim::explanation::Annotation;
use crate::sim::world::HashableFloat;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    // Estimates for an unreachable goal would increase without bound.
    let goal = path_following::find_closest_reachable_cell(context, target.position);
    grid_step::chase_by_steps(context, target, |context| {
        let mut table = std::mem::take(&mut context.behaviour_state_mut().heuristic_table);
        update_for_goal_move(context, &mut table, goal);
        let step = choose_step_and_learn(context, &mut table, goal);
        context
            .recorder
            .add_line("Learned", || format_count(table.raised_estimates.len() as f64, "estimate"));
        context.recorder.annotate(|| Annotation::Values(table.list_estimates(goal)));
        context.behaviour_state_mut().heuristic_table = table;
        step
    })
}

/// By the triangle inequality, the cost to the previous goal is at least the cost to `goal` minus
/// the distance between the two.
fn update_for_goal_move(context: &DecisionContext, table: &mut HeuristicTable, goal: Cell) {
    let current_cell = context.cell();
    let connectivity = context.connectivity();
    if let Some(previous_goal) = table.goal.replace(goal)
        && context.map.is_clear(CellRect::from_corners(previous_goal, goal))
    {
        table.raise_estimate(
            connectivity,
            current_cell,
            previous_goal,
            table.get_estimate(connectivity, current_cell, goal)
                - connectivity.distance(goal - previous_goal),
        );
    }
}

fn choose_step_and_learn(
    context: &mut DecisionContext,
    table: &mut HeuristicTable,
    goal: Cell,
) -> Option<Direction> {
    let map = context.map;
    let current_cell = context.cell();
    let connectivity = context.connectivity();
    if current_cell == goal {
        context.recorder.set_default_reason(|| "it can get no closer".into());
        return None;
    }
    let total_cost = |step: Direction| {
        step.length() + table.get_estimate(connectivity, current_cell + step.offset(), goal)
    };
    context.recorder.score_neighbours(connectivity, |step| {
        step.is_open(map, current_cell).then(|| format_number(total_cost(step)))
    });
    let min_cost =
        connectivity.open_directions(map, current_cell).map(total_cost).min_by(f64::total_cmp)?;
    let best_steps = connectivity
        .open_directions(map, current_cell)
        .filter(|&step| total_cost(step) <= min_cost + DISTANCE_EPSILON);
    let step =
        best_steps.min_by_key(|step| (goal - current_cell - step.offset()).length_squared())?;

    let previous_estimate = table.get_estimate(connectivity, current_cell, goal);
    let is_raised = table.raise_estimate(connectivity, current_cell, goal, min_cost);
    context.recorder.add_line("h here", || match is_raised {
        true => format!(
            "raised from {} to {}",
            format_number(previous_estimate),
            format_number(min_cost)
        ),
        false => format!("stays {}", format_number(previous_estimate)),
    });
    context.recorder.set_default_reason(|| {
        format!("step + h is least to the {step}: {}", format_number(min_cost))
    });
    Some(step)
}

/// The raised heuristic estimates, in a persistent map: clones share structure.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct HeuristicTable {
    /// Keyed by the target's cell, then the actor's cell.
    raised_estimates: imbl::OrdMap<[[i32; 2]; 2], f64>,
    /// A hash of `raised_estimates`, updated incrementally because the state is hashed on every
    /// tick.
    digest: u64,
    goal: Option<Cell>,
}

impl HeuristicTable {
    /// Returns the raised estimate from `from` to `goal`, or by default the distance without walls.
    fn get_estimate(&self, connectivity: Connectivity, from: Cell, goal: Cell) -> f64 {
        let raised_estimates = self.raised_estimates.get(&[goal.into(), from.into()]);
        raised_estimates.copied().unwrap_or_else(|| connectivity.distance(goal - from))
    }

    fn raise_estimate(
        &mut self,
        connectivity: Connectivity,
        from: Cell,
        goal: Cell,
        estimate: f64,
    ) -> bool {
        let is_higher = estimate > self.get_estimate(connectivity, from, goal) + DISTANCE_EPSILON;
        if is_higher {
            let key = [goal.into(), from.into()];
            let hash = |estimate: f64| FxBuildHasher.hash_one((key, HashableFloat(estimate)));
            self.digest ^=
                hash(estimate) ^ self.raised_estimates.insert(key, estimate).map_or(0, hash);
        }
        is_higher
    }

    fn list_estimates(&self, goal: Cell) -> Vec<(Cell, f64)> {
        let key_range = [goal.into(), [i32::MIN; 2]]..=[goal.into(), [i32::MAX; 2]];
        self.raised_estimates
            .range(key_range)
            .map(|(&[_, from], &estimate)| (from.into(), estimate))
            .collect()
    }

    pub fn estimate_memory_bytes(&self) -> usize {
        self.raised_estimates.len() * size_of::<([Cell; 2], f64)>()
    }
}

impl Hash for HeuristicTable {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.digest, self.goal).hash(hasher);
    }
}
