//! Steps to the neighbour with the highest scent concentration. `sim::diffusion_cache` provides the
//! field.
//!
//! If the scent cannot lead to a reachable target, the actor follows a shortest path instead.

use super::{Observation, grid_step, shortest_path, targeting};
use crate::geometry::Direction;
use crate::i18n::numbers::format_count;
use crate::level::{Cell, Point, round_to_cell};
use crate::pathfinding::diffusion::DiffusionField;
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

/// The actor falls back to a shortest path after a state has repeated this many times.
const MAX_REPEATS: f64 = 16.0;
/// The longest cycle that is detected, in steps.
const MAX_PERIOD: u32 = 32;

/// Detects that the actor cycles or waits while its target is stationary.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct CycleDetector {
    /// The actor's cell and the size of the diffusion field, which changes as an absorbing teammate
    /// moves.
    state: (Cell, usize),
    repeat_count: u32,
    steps_since_repeat: u32,
}

pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    if targeting::is_locked(context) {
        context
            .recorder
            .add_line("Scent", || "it did not lead to its target, so it takes a path".into());
        return shortest_path::decide_move(context, target);
    }
    let private_field = context.diffusion_cache.compute_teammate_field(
        context.compiled_actor,
        round_to_cell(target.position),
        context.cell(),
    );
    let Some(field) = private_field
        .as_ref()
        .or_else(|| context.diffusion_cache.field_for_actor(context.compiled_actor))
    else {
        return MoveIntent::Stay;
    };
    if is_out_of_range(context, field, target) {
        targeting::lock_target(context, target);
        context
            .recorder
            .add_line("Scent", || "it does not carry this far, so it takes a path".into());
        return shortest_path::decide_move(context, target);
    }
    context
        .recorder
        .add_line("Scent", || format!("spread over {}", format_count(field.len() as f64, "cell")));
    context.recorder.annotate(|| Annotation::Values(field.to_log10_values()));
    grid_step::chase_by_steps(context, target, |context| {
        let step = choose_step(context, field, round_to_cell(target.position));
        detect_cycle(context, field, target, step.is_none());
        step
    })
}

fn is_out_of_range(context: &DecisionContext, field: &DiffusionField, target: Observation) -> bool {
    let current_cell = context.cell();
    field.is_truncated
        && context
            .connectivity()
            .open_directions(context.map, current_cell)
            .all(|step| field.concentration_at(current_cell + step.offset()).is_zero())
        && context.pathfinder.is_connected(current_cell, round_to_cell(target.position))
}

fn choose_step(
    context: &mut DecisionContext,
    field: &DiffusionField,
    prey_cell: Cell,
) -> Option<Direction> {
    let map = context.map;
    let current_cell = context.cell();
    let connectivity = context.connectivity();
    let concentration = |step: Direction| field.concentration_at(current_cell + step.offset());
    context.recorder.score_neighbours(connectivity, |step| {
        step.is_open(map, current_cell).then(|| concentration(step).to_string())
    });

    // The field is from the start of the tick, and the target may have moved since.
    if let Some(step) = connectivity
        .open_directions(map, current_cell)
        .find(|step| current_cell + step.offset() == prey_cell)
    {
        context.recorder.set_default_reason(|| "its target is in the next cell".into());
        return Some(step);
    }
    let scented_steps = connectivity
        .open_directions(map, current_cell)
        .filter(|&step| !concentration(step).is_zero());
    let best = scented_steps.max_by(|a, b| concentration(*a).compare(concentration(*b)));
    context.recorder.set_default_reason(|| match best {
        Some(step) => format!("the scent is strongest to the {step}: {}", concentration(step)),
        None if !context.pathfinder.is_connected(current_cell, prey_cell) => {
            "walls keep the scent from it".into()
        }
        None => "its team absorbs all the scent before it gets here".into(),
    });
    best
}

/// Locks onto `target` once the state has repeated `MAX_REPEATS` times.
fn detect_cycle(
    context: &mut DecisionContext,
    field: &DiffusionField,
    target: Observation,
    is_waiting: bool,
) {
    let actor = context.actor;
    let previous =
        context.controller.behaviour_state.as_mut().and_then(|memory| memory.scent_cycle.take());
    let is_reachable =
        || context.pathfinder.is_connected(context.cell(), round_to_cell(target.position));
    if target.velocity != Point::ZERO || actor.speed == 0.0 || !is_reachable() {
        return;
    }
    let state = (context.cell(), field.len());
    let detector = match previous {
        Some(previous) if previous.state == state => {
            let has_repeated = is_waiting || previous.steps_since_repeat > 0;
            let repeat_count = previous.repeat_count + u32::from(has_repeated);
            CycleDetector { state, repeat_count, steps_since_repeat: 0 }
        }
        Some(previous) if previous.steps_since_repeat < MAX_PERIOD => {
            CycleDetector { steps_since_repeat: previous.steps_since_repeat + 1, ..previous }
        }
        _ => CycleDetector { state, repeat_count: 0, steps_since_repeat: 0 },
    };
    // A waiting free body decides once per move, not once per step.
    let is_per_move = is_waiting && !actor.motion.is_grid();
    let repeats_per_step = if is_per_move { actor.speed.recip().max(1.0) } else { 1.0 };
    if f64::from(detector.repeat_count) >= MAX_REPEATS * repeats_per_step {
        targeting::lock_target(context, target);
    } else {
        context.behaviour_state_mut().scent_cycle = Some(detector);
    }
}
