//! The brush tool. The eraser is a brush that paints floor.

use super::{BrushSettings, Gesture, PointerState};
use crate::editor::{Document, rasterise};
use crate::level::{Cell, CellRect};

struct BrushGesture {
    settings: BrushSettings,
    last_cell: Cell,
}

pub(super) fn begin_gesture(
    settings: BrushSettings,
    pointer: PointerState,
    last_painted: Option<Cell>,
) -> Box<dyn Gesture> {
    Box::new(BrushGesture { settings, last_cell: find_start_cell(pointer, last_painted) })
}

pub(super) fn find_start_cell(pointer: PointerState, last_painted: Option<Cell>) -> Cell {
    last_painted.filter(|_| pointer.shift).unwrap_or(pointer.cell())
}

/// Returns the spans of a continuous stroke between `from` and `to`, however far apart they are.
pub(super) fn rasterise_stroke(settings: BrushSettings, from: Cell, to: Cell) -> Vec<CellRect> {
    rasterise::dilate_spans(&rasterise::rasterise_line(from, to), settings.size)
}

impl Gesture for BrushGesture {
    fn drag(&mut self, document: &mut Document, pointer: PointerState) {
        let settings = self.settings;
        let to = pointer.cell();
        let from = std::mem::replace(&mut self.last_cell, to);
        if from != to || !document.has_transaction() {
            document.update_transaction(&settings.format_label("Paint"), |level, _| {
                settings.fill_rects(&mut level.map, rasterise_stroke(settings, from, to))
            });
        }
    }

    fn hint(&self) -> String {
        self.settings.format_label("Paint")
    }
}
