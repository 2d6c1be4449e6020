//! A dense grid, faster than a `Map` for single-cell writes.

use std::ops::{Index, IndexMut};

use crate::level::{Cell, CellRect, Map, Tile};

pub struct DenseGrid<T> {
    pub size: Cell,
    /// In row-major order.
    pub cells: Vec<T>,
}

impl<T: Clone> DenseGrid<T> {
    pub fn new(size: Cell, value: T) -> Self {
        Self { size, cells: vec![value; size.element_product() as usize] }
    }

    pub fn bounds(&self) -> CellRect {
        CellRect::from_min_size(Cell::ZERO, self.size)
    }

    pub fn fill(&mut self, rect: CellRect, value: T) {
        rect.cells().for_each(|cell| self[cell] = value.clone());
    }
}

impl<T: Copy + Into<Tile>> DenseGrid<T> {
    pub fn to_map(&self) -> Map {
        Map::from_fn(self.size, |cell| self[cell].into())
    }
}

impl<T> Index<Cell> for DenseGrid<T> {
    type Output = T;

    fn index(&self, cell: Cell) -> &T {
        &self.cells[(cell.y * self.size.x + cell.x) as usize]
    }
}

impl<T> IndexMut<Cell> for DenseGrid<T> {
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        &mut self.cells[(cell.y * self.size.x + cell.x) as usize]
    }
}

pub const NEIGHBOUR_OFFSETS: [Cell; 4] = [Cell::X, Cell::Y, Cell::NEG_X, Cell::NEG_Y];
