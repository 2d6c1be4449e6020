//! Word-parallel scans along rows and columns.

use glam::Vec2Swizzles;

use super::bit_grid::{BitGrid, WINDOW_BITS};
use crate::level::Cell;

pub struct ScanGrids {
    pub rows: BitGrid,
    columns: BitGrid,
}

impl ScanGrids {
    pub fn new(rows: BitGrid) -> Self {
        Self { columns: rows.transposed(), rows }
    }

    /// Returns the number of steps from `from` to the first jump point (a cell just past the end of
    /// a wall), or else to the last free cell, and whether it is a jump point. The cell at
    /// `max_steps` counts as a jump point.
    #[inline(always)]
    pub fn scan_to_jump_point(&self, from: Cell, offset: Cell, max_steps: usize) -> (i32, bool) {
        let (grid, from) =
            if offset.y == 0 { (&self.rows, from) } else { (&self.columns, from.yx()) };
        let index = grid.to_index(from);
        let mut step_count = 0;
        loop {
            let (wall_distance, jump_distance) = if offset.element_sum() > 0 {
                let [above, centre, below] = grid.read_rightward(index + step_count);
                let jump_points = above & !(above << 1) | below & !(below << 1);
                ((!centre).trailing_zeros(), (jump_points & !1).trailing_zeros())
            } else {
                let [above, centre, below] = grid.read_leftward(index - step_count);
                let jump_points = above & !(above >> 1) | below & !(below >> 1);
                ((!centre).leading_zeros(), (jump_points & u64::MAX >> 1).leading_zeros())
            };
            let wall_distance = wall_distance as usize;
            let jump_distance = (jump_distance as usize).min(max_steps - step_count);
            if wall_distance.min(jump_distance) <= WINDOW_BITS {
                return (
                    (step_count + jump_distance.min(wall_distance - 1)) as i32,
                    jump_distance < wall_distance,
                );
            }
            step_count += WINDOW_BITS;
        }
    }
}
