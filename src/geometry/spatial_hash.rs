//! A spatial hash by cell, for workloads with many insertions and few queries.

use super::round_to_cell_fast;
use crate::level::{Cell, Point};

/// A hash table with separate chaining.
pub struct SpatialHash<T> {
    /// The index of the most recently inserted entry of each slot.
    heads: Vec<u32>,
    /// An item, and the index of the previous entry of its slot.
    entries: Vec<(T, u32)>,
}

const NO_ENTRY: u32 = u32::MAX;

impl<T> Default for SpatialHash<T> {
    fn default() -> Self {
        Self { heads: vec![NO_ENTRY], entries: Vec::new() }
    }
}

impl<T: Copy> SpatialHash<T> {
    /// Removes all items, and resizes the table for `capacity` items.
    pub fn clear(&mut self, capacity: usize) {
        self.heads.clear();
        self.heads.resize(capacity.max(64).next_power_of_two(), NO_ENTRY);
        self.entries.clear();
    }

    #[inline]
    pub fn insert(&mut self, item: T, position: Point) {
        let slot = self.hash_cell(round_to_cell_fast(position));
        let previous_head = std::mem::replace(&mut self.heads[slot], self.entries.len() as u32);
        self.entries.push((item, previous_head));
    }

    /// Iterates over every item in `cell`, and any others that hash to the same slot.
    pub fn query_cell(&self, cell: Cell) -> impl Iterator<Item = T> {
        let get_entry = |index: u32| self.entries.get(index as usize);
        std::iter::successors(get_entry(self.heads[self.hash_cell(cell)]), move |entry| {
            get_entry(entry.1)
        })
        .map(|entry| entry.0)
    }

    #[inline]
    fn hash_cell(&self, cell: Cell) -> usize {
        (cell.x as usize).wrapping_add((cell.y as usize).wrapping_mul(0x9e37_79b9))
            & (self.heads.len() - 1)
    }
}
