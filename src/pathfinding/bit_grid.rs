//! The free cells of a map as one bit array, so that a row can be read 56 cells at a time.

use std::ops::RangeInclusive;

use glam::Vec2Swizzles;

use crate::geometry::Direction;
use crate::level::{Cell, Map};

/// The number of cells after the first that one read is guaranteed to contain.
pub const WINDOW_BITS: usize = 56;

/// Row-major, with solid padding between and around the rows.
pub struct BitGrid {
    size: Cell,
    /// Bytes from one row to the next.
    pitch: usize,
    bytes: Vec<u8>,
}

/// Which cells of a 3 × 3 neighbourhood are free: nine bits in row-major order.
#[derive(Clone, Copy)]
pub struct NeighbourMask(pub u16);

impl NeighbourMask {
    pub const COUNT: usize = 512;

    #[inline]
    pub fn is_free(self, offset: Cell) -> bool {
        self.0 >> (4 + 3 * offset.y + offset.x) & 1 == 1
    }

    #[inline]
    pub fn is_open(self, direction: Direction) -> bool {
        let delta = direction.offset();
        [delta, delta.with_x(0), delta.with_y(0)].into_iter().all(|offset| self.is_free(offset))
    }
}

impl BitGrid {
    /// Padding at each end, so that no read is out of bounds.
    const PADDING_BYTES: usize = 16;

    pub fn new(map: &Map) -> Self {
        let mut grid = Self::new_solid(map.size());
        for y in 0..map.size().y {
            for column in 0..=(map.size().x - 1) / 64 {
                // A word may spill zeros into the next row, which is written afterwards.
                let start = grid.to_index(Cell::new(column * 64, y)) / 8;
                let word = map.read_free_mask(column, y);
                grid.bytes[start..start + 8].copy_from_slice(&word.to_le_bytes());
            }
        }
        grid
    }

    fn new_solid(size: Cell) -> Self {
        // An odd pitch spreads a column over the CPU's cache sets.
        let pitch = (size.x as usize / 8 + 1) | 1;
        let row_count = (size.y as usize).next_multiple_of(8) + 2;
        Self { size, pitch, bytes: vec![0; pitch * row_count + 2 * Self::PADDING_BYTES] }
    }

    /// Mirrored about the diagonal, so that columns can be read as rows.
    pub fn transposed(&self) -> Self {
        let mut transposed = Self::new_solid(self.size.yx());
        for y in (0..self.size.y).step_by(8) {
            for x in (0..self.size.x).step_by(8) {
                let from = self.to_index(Cell::new(x, y)) / 8;
                let to = transposed.to_index(Cell::new(y, x)) / 8;
                let rows = std::array::from_fn(|row| self.bytes[from + row * self.pitch]);
                let mut block = u64::from_le_bytes(rows);
                // Swap the off-diagonal quadrants of each 2 × 2 block, then of each 4 × 4, then of
                // the 8 × 8.
                for (shift, mask) in
                    [(7, 0xaa_00aa_00aa_00aa), (14, 0xcccc_0000_cccc), (28, 0xf0f0_f0f0)]
                {
                    let difference = (block ^ block >> shift) & mask;
                    block ^= difference | difference << shift;
                }
                for (row, byte) in block.to_le_bytes().into_iter().enumerate() {
                    transposed.bytes[to + row * transposed.pitch] = byte;
                }
            }
        }
        transposed
    }

    /// One more than the greatest index.
    pub fn len(&self) -> usize {
        self.bytes.len() * 8
    }

    /// From the first cell of the map to the last.
    pub fn indices(&self) -> RangeInclusive<usize> {
        self.to_index(Cell::ZERO)..=self.to_index(self.size - 1)
    }

    /// The difference in index from one row to the next.
    #[inline]
    pub fn stride(&self) -> usize {
        self.pitch * 8
    }

    /// Returns the bit index of a map cell, which also indexes any table with the same layout.
    #[inline]
    pub fn to_index(&self, cell: Cell) -> usize {
        Self::PADDING_BYTES * 8 + (cell.y + 1) as usize * self.stride() + cell.x as usize
    }

    /// Returns the index of `cell` if it is inside the map and free.
    #[inline]
    pub fn find_free_index(&self, cell: Cell) -> Option<usize> {
        let is_inside = cell.cmpge(Cell::ZERO).all() && cell.cmplt(self.size).all();
        is_inside.then(|| self.to_index(cell)).filter(|&index| self.is_free(index))
    }

    /// The index difference of one step in `direction`.
    #[inline]
    pub fn index_offset(&self, direction: Direction) -> isize {
        direction.offset().y as isize * self.stride() as isize + direction.offset().x as isize
    }

    #[inline]
    pub fn is_free(&self, index: usize) -> bool {
        self.bytes[index / 8] >> (index % 8) & 1 == 1
    }

    pub fn set_solid(&mut self, index: usize) {
        self.bytes[index / 8] &= !(1 << (index % 8));
    }

    /// Reads the row above, this row and the row below, rightward from `index`, lowest bit first.
    #[inline]
    pub fn read_rightward(&self, index: usize) -> [u64; 3] {
        let [above, centre, below] = self.read_three_rows(index / 8);
        let shift = index % 8;
        [above >> shift, centre >> shift, below >> shift]
    }

    /// As [`Self::read_rightward`], but leftward, highest bit first.
    #[inline]
    pub fn read_leftward(&self, index: usize) -> [u64; 3] {
        let [above, centre, below] = self.read_three_rows(index / 8 - 7);
        let shift = 7 - index % 8;
        [above << shift, centre << shift, below << shift]
    }

    #[inline]
    pub fn read_neighbours(&self, index: usize) -> NeighbourMask {
        let [above, centre, below] = self.read_rightward(index - 1);
        NeighbourMask((above & 7 | (centre & 7) << 3 | (below & 7) << 6) as u16)
    }

    #[inline]
    fn read_three_rows(&self, byte: usize) -> [u64; 3] {
        let read_word = |start: usize| {
            self.bytes[start..start + 8].first_chunk().copied().map_or(0, u64::from_le_bytes)
        };
        [read_word(byte - self.pitch), read_word(byte), read_word(byte + self.pitch)]
    }
}
