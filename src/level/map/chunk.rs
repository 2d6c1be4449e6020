//! Cell storage: two bits per cell, with a row of 64 cells in a pair of words.

use super::Tile;

/// Up to 64 cells of a row, lowest bit leftmost.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct BitPlanes {
    pub solid: u64,
    pub special: u64,
}

impl BitPlanes {
    pub fn splat(tile: Tile) -> Self {
        Self { solid: (tile as u64 & 1).wrapping_neg(), special: (tile as u64 >> 1).wrapping_neg() }
    }

    #[inline]
    pub fn tile(self, bit: i32) -> Tile {
        Tile::BY_BITS[((self.solid >> bit & 1) | (self.special >> bit & 1) << 1) as usize]
    }

    /// Returns the mask of the cells that contain `tile`.
    #[inline]
    pub fn compute_tile_mask(self, tile: Tile) -> u64 {
        let expected = Self::splat(tile);
        !(self.solid ^ expected.solid) & !(self.special ^ expected.special)
    }

    #[inline]
    pub fn zip_with(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            solid: combine(self.solid, other.solid),
            special: combine(self.special, other.special),
        }
    }

    /// Returns a copy with the cells in `selection` taken from `other`.
    #[inline]
    pub fn blended(self, selection: u64, other: Self) -> Self {
        self.zip_with(other, |old, new| old & !selection | new & selection)
    }

    pub fn reversed(self) -> Self {
        Self { solid: self.solid.reverse_bits(), special: self.special.reverse_bits() }
    }
}

/// 64 × 64 cells. Bits outside the map stay zero.
#[derive(Clone, PartialEq, Eq)]
pub struct Chunk {
    pub solid: [u64; 64],
    special: [u64; 64],
}

impl Chunk {
    pub const FLOOR: Self = Self { solid: [0; 64], special: [0; 64] };

    /// `y` is a row of the map.
    #[inline]
    pub fn row(&self, y: i32) -> BitPlanes {
        let row = (y & 63) as usize;
        BitPlanes { solid: self.solid[row], special: self.special[row] }
    }

    #[inline]
    pub fn set_row(&mut self, y: i32, planes: BitPlanes) {
        let row = (y & 63) as usize;
        self.solid[row] = planes.solid;
        self.special[row] = planes.special;
    }

    pub fn transposed(&self) -> Self {
        Self { solid: transpose_bits(self.solid), special: transpose_bits(self.special) }
    }
}

/// Transposes a 64 × 64 bit matrix by recursively swapping the top right and bottom left quadrants.
fn transpose_bits(mut rows: [u64; 64]) -> [u64; 64] {
    for block_size in [32, 16, 8, 4, 2, 1] {
        let left_halves = u64::MAX / ((1 << block_size) + 1);
        for block in rows.chunks_exact_mut(2 * block_size) {
            let (tops, bottoms) = block.split_at_mut(block_size);
            for (top, bottom) in tops.iter_mut().zip(bottoms) {
                let difference = (*top >> block_size ^ *bottom) & left_halves;
                *top ^= difference << block_size;
                *bottom ^= difference;
            }
        }
    }
    rows
}

/// Splits columns `left..=right` by word, yielding the first column and the mask of each part.
#[inline]
pub fn split_into_words(left: i32, right: i32) -> impl Iterator<Item = (i32, u64)> {
    (left >> 6..(right >> 6) + 1).map(move |word| {
        let low = left.max(word << 6);
        let high = right.min((word << 6) + 63);
        (low, build_column_mask(low, high))
    })
}

/// Returns the mask of columns `left..=right`, which must be in the same word.
#[inline]
pub fn build_column_mask(left: i32, right: i32) -> u64 {
    u64::MAX << (left & 63) & u64::MAX >> (63 - (right & 63))
}
