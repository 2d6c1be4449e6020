//! A path, stored as its corners.

use crate::level::Cell;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path {
    /// The start, each turn and the end. Consecutive corners share a row, column or diagonal.
    pub corners: Vec<Cell>,
}

impl Path {
    /// Builds the path through `cells`, dropping collinear cells.
    pub(super) fn from_cells(cells: impl IntoIterator<Item = Cell>) -> Self {
        let mut corners: Vec<Cell> = Vec::new();
        for cell in cells {
            match corners.as_mut_slice() {
                [.., last] if *last == cell => {}
                [.., previous, last] if (*last - *previous).signum() == (cell - *last).signum() => {
                    *last = cell;
                }
                _ => corners.push(cell),
            }
        }
        Self { corners }
    }
}
