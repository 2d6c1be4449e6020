//! Follows a Bresenham line to the target, and recomputes the line when the target changes cell.

use super::{Observation, compute_offset};
use crate::geometry::Connectivity;
use crate::i18n::numbers::format_point;
use crate::level::{Cell, Point, round_to_cell};
use crate::sim::explanation::Annotation;
use crate::sim::{DecisionContext, MoveIntent};

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct BresenhamLine {
    from: Cell,
    to: Cell,
    connectivity: Connectivity,
}

pub fn decide_move(context: &mut DecisionContext, target: Observation) -> MoveIntent {
    let new_line = BresenhamLine {
        from: context.cell(),
        to: round_to_cell(target.position),
        connectivity: context.connectivity(),
    };
    if new_line.from == new_line.to {
        return MoveIntent::Direction(compute_offset(context, context.position, target.position));
    }
    let cached_line = validate_cached_line(context, new_line.to);
    let line = *context.behaviour_state_mut().line.insert(cached_line.unwrap_or(new_line));
    let next_step = line.count_steps_to(context.cell()) + 1;
    let step_count = line.count_steps_to(line.to);
    context.recorder.add_line("Line", || {
        let endpoints = format!(
            "{} to {}",
            format_point(line.from.as_dvec2()),
            format_point(line.to.as_dvec2())
        );
        cached_line
            .map_or_else(|cause| format!("{cause}: {endpoints}"), |_| format!("keeps {endpoints}"))
    });
    context.recorder.add_line("Step", || {
        format!("{next_step} of {step_count}: {}", format_point(line.point_at(next_step)))
    });
    context
        .recorder
        .annotate(|| Annotation::Path((0..=step_count).map(|step| line.point_at(step)).collect()));
    context.recorder.set_default_reason(|| "the next cell of its line".into());
    MoveIntent::Waypoint(line.point_at(next_step))
}

/// Returns the cached line, or the reason why it is invalid.
fn validate_cached_line(
    context: &mut DecisionContext,
    target: Cell,
) -> Result<BresenhamLine, &'static str> {
    let line = context.behaviour_state_mut().line.ok_or("new")?;
    let completed_steps = line.count_steps_to(context.cell());
    if line.to != target {
        Err("its target moved")
    } else if completed_steps >= line.count_steps_to(line.to)
        || line.point_at(completed_steps).distance(context.position) >= 1.0
    {
        Err("it left the old one")
    } else {
        Ok(line)
    }
}

impl BresenhamLine {
    fn count_steps_to(self, cell: Cell) -> i32 {
        let extent = (cell - self.from).abs();
        if self.connectivity == Connectivity::Eight {
            extent.max_element()
        } else {
            extent.element_sum()
        }
    }

    /// Returns the cell after `step` steps: the exact line, rounded to the grid.
    fn point_at(self, step: i32) -> Point {
        let displacement = self.to - self.from;
        let step_count = self.count_steps_to(self.to);
        let mut offset = (2 * step * displacement.abs() + step_count) / (2 * step_count);
        if self.connectivity == Connectivity::Four {
            offset.y = step - offset.x;
        }
        (self.from + offset * displacement.signum()).as_dvec2()
    }
}
