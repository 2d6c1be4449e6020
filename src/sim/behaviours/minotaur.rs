//! The Minotaur of Robert Abbott's puzzle: steps horizontally if that reduces the distance, else
//! vertically, else waits.

use super::{Observation, compute_offset, grid_step};
use crate::geometry::Direction;
use crate::level::round_to_cell;
use crate::sim::{DecisionContext, MoveIntent};

pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    grid_step::chase_by_steps(context, target, |context| {
        let current_cell = context.cell();
        let offset = compute_offset(
            context,
            current_cell.as_dvec2(),
            round_to_cell(target.position).as_dvec2(),
        )
        .as_ivec2();
        for (axis, component) in [("Sideways", offset.with_y(0)), ("Up or down", offset.with_x(0))]
        {
            match Direction::from_signs(component) {
                None => context.recorder.add_line(axis, || "no gap to close".into()),
                Some(step) if step.is_open(context.map, current_cell) => {
                    context.recorder.add_line(axis, || format!("{step} is open"));
                    context.recorder.set_default_reason(|| {
                        format!("{step} is the first step that closes the gap")
                    });
                    return Some(step);
                }
                Some(step) => context.recorder.add_line(axis, || format!("{step} is blocked")),
            }
        }
        context.recorder.set_default_reason(|| "no open step closes the gap".into());
        None
    })
}
