//! The line, rectangle, ellipse and fill tools. The shape is redrawn on each pointer move until
//! release.

use super::{BrushSettings, Gesture, PointerState, Tool, brush};
use crate::editor::{Document, flood_fill, rasterise};
use crate::level::{Cell, CellRect, Map, Tile};

struct ShapeGesture {
    tool: Tool,
    settings: BrushSettings,
    from: Cell,
    to: Option<Cell>,
}

pub(super) fn begin_gesture(tool: Tool, settings: BrushSettings, from: Cell) -> Box<dyn Gesture> {
    Box::new(ShapeGesture { tool, settings, from, to: None })
}

/// Returns the spans that a click at `cell` would paint. On a large map, the fill region is
/// displayed only once the button is pressed.
pub(super) fn compute_preview(
    tool: Tool,
    settings: BrushSettings,
    map: &Map,
    cell: Cell,
) -> Vec<CellRect> {
    match tool {
        Tool::Fill if map.size().element_product() > 256 * 256 => {
            vec![CellRect::from_corners(cell, cell)]
        }
        Tool::Fill => {
            flood_fill::find_region(map, cell).find_spans(Tile::Wall, map.bounds()).collect()
        }
        _ => rasterise_shape(tool, settings, cell, cell),
    }
}

fn rasterise_shape(tool: Tool, settings: BrushSettings, from: Cell, to: Cell) -> Vec<CellRect> {
    match tool {
        Tool::Rectangle => {
            rasterise::rasterise_rectangle(CellRect::from_corners(from, to), settings.fill_mode)
        }
        Tool::Ellipse => {
            rasterise::rasterise_ellipse(CellRect::from_corners(from, to), settings.fill_mode)
        }
        _ => brush::rasterise_stroke(settings, from, to),
    }
}

impl Gesture for ShapeGesture {
    fn drag(&mut self, document: &mut Document, pointer: PointerState) {
        let Self { tool, settings, from, .. } = *self;
        let displacement = pointer.cell() - from;
        let to = match tool {
            Tool::Fill => from,
            Tool::Rectangle | Tool::Ellipse if pointer.shift => {
                from + (displacement.signum() | 1) * displacement.abs().max_element()
            }
            _ => pointer.cell(),
        };
        if self.to.replace(to) != Some(to) {
            let verb = if tool == Tool::Fill { "Fill with" } else { "Draw" };
            document.restart_transaction(&settings.format_label(verb), |level, _| match tool {
                Tool::Fill => settings.flood_fill(&mut level.map, from),
                _ => settings.fill_rects(&mut level.map, rasterise_shape(tool, settings, from, to)),
            });
        }
    }

    fn hint(&self) -> String {
        let size = CellRect::from_corners(self.from, self.to.unwrap_or(self.from)).size();
        if self.tool == Tool::Fill {
            "Release to fill".into()
        } else {
            format!("{} × {} cells", size.x, size.y)
        }
    }
}
