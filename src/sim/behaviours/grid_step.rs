//! Support for behaviours that choose one grid step at a time. A free body follows the steps
//! between cell centres.

use super::{Observation, compute_offset, path_following, waypoint};
use crate::geometry::Direction;
use crate::i18n::numbers::format_point;
use crate::level::{Cell, round_to_cell};
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

/// Steps with `choose_step` until the actor is in the cell of `target`, then moves straight to
/// `target`.
pub fn chase_by_steps(
    context: &mut DecisionContext,
    target: Observation,
    choose_step: impl FnOnce(&mut DecisionContext) -> Option<Direction>,
) -> MoveIntent {
    if round_to_cell(target.position) != context.cell() {
        return move_by_steps(context, choose_step);
    }
    context.behaviour_state_mut().next_cell = None;
    context.recorder.set_default_reason(|| "it is in its target's cell".into());
    compute_offset(context, context.position, target.position);
    path_following::approach_target(context, target)
}

/// Takes the unblocked step that `choose_step` returns, or waits if it returns `None`.
pub fn move_by_steps(
    context: &mut DecisionContext,
    choose_step: impl FnOnce(&mut DecisionContext) -> Option<Direction>,
) -> MoveIntent {
    if context.actor.motion.is_grid() {
        return choose_step(context)
            .map_or(MoveIntent::Stay, |step| MoveIntent::Direction(step.offset().as_dvec2()));
    }
    let pending_cell = context
        .behaviour_state_mut()
        .next_cell
        .take()
        .filter(|&cell| is_step_in_progress(context, cell));
    if let Some(cell) = pending_cell {
        context
            .recorder
            .add_line("Step", || format!("on its way to {}", format_point(cell.as_dvec2())));
        context.recorder.set_default_reason(|| "it chooses again when it gets there".into());
    }
    let Some(cell) = pending_cell
        .or_else(|| choose_step(context).map(|step| find_first_waypoint(context, step)))
    else {
        return MoveIntent::Stay;
    };
    context.behaviour_state_mut().next_cell = Some(cell);
    context.recorder.annotate(|| Annotation::NextCell(cell));
    MoveIntent::Waypoint(cell.as_dvec2())
}

fn is_step_in_progress(context: &DecisionContext, cell: Cell) -> bool {
    let centre = cell.as_dvec2();
    centre.distance(context.position) < 2.0
        && !has_reached_cell(context, cell)
        && path_following::is_line_clear(context, centre)
}

/// Returns the cell that `step` leads to, or the current cell if a wall corner blocks the straight
/// line.
fn find_first_waypoint(context: &DecisionContext, step: Direction) -> Cell {
    let current_cell = context.cell();
    let next_cell = context.cell() + step.offset();
    if path_following::is_line_clear(context, next_cell.as_dvec2())
        || has_reached_cell(context, current_cell)
    {
        next_cell
    } else {
        current_cell
    }
}

/// Returns whether the actor is at the centre of `cell`, or that centre is inside its turning
/// circle.
fn has_reached_cell(context: &DecisionContext, cell: Cell) -> bool {
    waypoint::is_passing(context, cell.as_dvec2())
        || waypoint::is_inside_turning_circle(context, cell.as_dvec2())
}
