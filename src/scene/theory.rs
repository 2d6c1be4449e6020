//! Draws the curves and points of analytic solutions.

use super::DisplayList;
use crate::analysis::theory::{AnalyticSolution, PlotPrimitive};

pub(super) fn draw(display_list: &mut DisplayList, solutions: &[AnalyticSolution]) {
    let stroke = display_list.create_stroke(2.0, display_list.colour_scheme.theory);
    for primitive in solutions.iter().flat_map(|solution| &solution.primitives) {
        match primitive {
            PlotPrimitive::Curve(points) => {
                display_list.draw_polyline(points.iter().copied(), stroke.dashed())
            }
            PlotPrimitive::Circle(centre, radius) => {
                display_list.draw_circle(*centre, *radius, stroke.dashed())
            }
            PlotPrimitive::Point(position, label) => {
                display_list.fill_circle(
                    *position,
                    display_list.viewport.points_to_cells(4.0),
                    stroke.colour,
                );
                display_list.draw_offset_tag(label, *position, 30.0, stroke.colour);
            }
        }
    }
}
