//! An optional value per map cell, with memory proportional to the area written.

use crate::level::{Cell, CellRect};

const PAGE_SIZE: i32 = 16;

/// Square pages, each allocated on its first write. Unlike a hash table, it stores neighbouring
/// cells together.
#[derive(Clone, Debug)]
pub struct SparseGrid<T> {
    rect: CellRect,
    column_count: i32,
    /// The start index in `values` of each page. The first page is empty, and is shared by all
    /// unallocated pages.
    page_starts: Vec<u32>,
    values: Vec<Option<T>>,
}

impl<T: Copy> SparseGrid<T> {
    const EMPTY_PAGE: [Option<T>; (PAGE_SIZE * PAGE_SIZE) as usize] = [None; _];

    pub fn new(size: Cell) -> Self {
        let rect = CellRect::from_min_size(Cell::ZERO, size);
        let pages = (size + PAGE_SIZE - 1) / PAGE_SIZE;
        let page_starts = vec![0; pages.element_product() as usize];
        Self { rect, column_count: pages.x, page_starts, values: Self::EMPTY_PAGE.into() }
    }

    #[inline]
    pub fn get(&self, cell: Cell) -> Option<T> {
        let (page, offset) = self.rect.contains(cell).then(|| self.locate_cell(cell))?;
        self.values[self.page_starts[page] as usize + offset]
    }

    /// `cell` must be inside the map.
    #[inline]
    pub fn get_mut(&mut self, cell: Cell) -> &mut Option<T> {
        let (page, offset) = self.locate_cell(cell);
        if self.page_starts[page] == 0 {
            self.page_starts[page] = self.values.len() as u32;
            self.values.extend_from_slice(&Self::EMPTY_PAGE);
        }
        &mut self.values[self.page_starts[page] as usize + offset]
    }

    #[inline]
    fn locate_cell(&self, cell: Cell) -> (usize, usize) {
        let [x, y] = cell.to_array().map(|coordinate| coordinate as usize);
        let page_size = PAGE_SIZE as usize;
        (
            y / page_size * self.column_count as usize + x / page_size,
            y % page_size * page_size + x % page_size,
        )
    }
}
