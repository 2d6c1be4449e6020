//! The grid: two bits per cell, in copy-on-write chunks.

mod chunk;
mod mutate;

use std::fmt;
use std::sync::Arc;

use self::chunk::{BitPlanes, Chunk, build_column_mask, split_into_words};
use super::{Cell, CellRect, limits};
use crate::util::bits::iter_set_bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::VariantArray)]
pub enum Tile {
    // The low bit means solid. The high bit distinguishes a brick from a wall, and an exit from
    // floor.
    Floor = 0,
    Wall = 1,
    Exit = 2,
    /// A wall that one bullet breaks.
    Brick = 3,
}

impl Tile {
    const BY_BITS: [Self; 4] = [Self::Floor, Self::Wall, Self::Exit, Self::Brick];
    const SYMBOLS: [u8; 4] = *b".#E%";

    pub fn is_solid(self) -> bool {
        self as u8 & 1 == 1
    }

    pub const fn from_symbol(symbol: char) -> Option<Self> {
        let mut bits = 0;
        while bits < 4 && Self::SYMBOLS[bits] as char != symbol {
            bits += 1;
        }
        if bits < 4 { Some(Self::BY_BITS[bits]) } else { None }
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Map {
    size: Cell,
    chunks: Arc<[Arc<Chunk>]>,
}

impl Map {
    /// The side length of a chunk, and the number of cells in a word of [`Self::read_tile_mask`].
    pub const CHUNK_SIZE: i32 = 64;

    /// Creates a map of floor. `size` is clamped between one cell and the limit.
    pub fn new(size: Cell) -> Self {
        let size = size.clamp(Cell::ONE, Cell::splat(limits::MAX_MAP_SIZE));
        let chunk_count = ((size + 63) / 64).element_product() as usize;
        Self { size, chunks: std::iter::repeat_n(Arc::new(Chunk::FLOOR), chunk_count).collect() }
    }

    pub fn size(&self) -> Cell {
        self.size
    }

    pub fn bounds(&self) -> CellRect {
        CellRect::from_min_size(Cell::ZERO, self.size)
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (cell.x as u32) < self.size.x as u32 && (cell.y as u32) < self.size.y as u32
    }

    /// Cells outside the map are walls.
    #[inline]
    pub fn tile(&self, cell: Cell) -> Tile {
        if !self.contains(cell) {
            return Tile::Wall;
        }
        self.read_planes(cell).tile(cell.x & 63)
    }

    #[inline]
    pub fn is_solid(&self, cell: Cell) -> bool {
        !self.contains(cell) || self.read_planes(cell).solid >> (cell.x & 63) & 1 == 1
    }

    /// Returns whether `rect` lies inside the map and contains no solid cell.
    #[inline(always)]
    pub fn is_clear(&self, rect: CellRect) -> bool {
        let CellRect { min, max } = rect;
        if !(self.contains(min) & self.contains(max)) {
            return false;
        }
        // Fast path: the swept bounds of one move are nearly always at most three rows of one
        // chunk.
        if ((min ^ max).max_element() < 64) & ((max.y - min.y) as u32 <= 2) {
            let rows = &self.chunks[self.chunk_index(min)].solid;
            let [top, middle, bottom] =
                [min.y, (min.y + max.y) >> 1, max.y].map(|y| rows[y as usize & 63]);
            return (top | middle | bottom) & build_column_mask(min.x, max.x) == 0;
        }
        self.is_clear_row_by_row(rect)
    }

    fn is_clear_row_by_row(&self, CellRect { min, max }: CellRect) -> bool {
        split_into_words(min.x, max.x).all(|(x, mask)| {
            (min.y..max.y + 1).all(|y| self.read_planes(Cell::new(x, y)).solid & mask == 0)
        })
    }

    /// Returns one bit for each cell from `(64 * column, y)` rightward, lowest first, set where the
    /// cell is inside the map and contains `tile`.
    pub fn read_tile_mask(&self, tile: Tile, column: i32, y: i32) -> u64 {
        let origin = Cell::new(column * 64, y);
        if !self.contains(origin) {
            return 0;
        }
        let bounds_mask = u64::MAX >> (origin.x + 64 - self.size.x).max(0);
        self.read_planes(origin).compute_tile_mask(tile) & bounds_mask
    }

    /// As [`Self::read_tile_mask`], for the cells that are not solid.
    pub fn read_free_mask(&self, column: i32, y: i32) -> u64 {
        self.read_tile_mask(Tile::Floor, column, y) | self.read_tile_mask(Tile::Exit, column, y)
    }

    pub fn count_tiles(&self, tile: Tile) -> usize {
        let word_coordinates =
            CellRect::from_min_size(Cell::ZERO, Cell::new(self.chunk_column_count(), self.size.y))
                .cells();
        word_coordinates
            .map(|coordinate| {
                self.read_tile_mask(tile, coordinate.x, coordinate.y).count_ones() as usize
            })
            .sum()
    }

    /// Iterates over the cells that contain `tile`, in row-major order.
    pub fn find_cells(&self, tile: Tile) -> impl Iterator<Item = Cell> {
        let word_coordinates =
            CellRect::from_min_size(Cell::ZERO, Cell::new(self.chunk_column_count(), self.size.y));
        word_coordinates.cells().flat_map(move |coordinate| {
            iter_set_bits(self.read_tile_mask(tile, coordinate.x, coordinate.y))
                .map(move |bit| Cell::new(coordinate.x * 64 + bit as i32, coordinate.y))
        })
    }

    /// Iterates over the contiguous spans of `tile` in each row of `rect`.
    pub fn find_spans(&self, tile: Tile, rect: CellRect) -> impl Iterator<Item = CellRect> {
        let rect = rect.intersect(self.bounds());
        (rect.min.y..=rect.max.y).filter(move |_| !rect.is_empty()).flat_map(move |y| {
            split_into_words(rect.min.x, rect.max.x).flat_map(move |(x, mask)| {
                let mut word = self.read_tile_mask(tile, x >> 6, y) & mask;
                std::iter::from_fn(move || {
                    let start = (word != 0).then(|| word.trailing_zeros())?;
                    let length = (word >> start).trailing_ones();
                    word &= word.wrapping_add(1 << start);
                    Some(CellRect::from_min_size(
                        Cell::new((x & !63) + start as i32, y),
                        Cell::new(length as i32, 1),
                    ))
                })
            })
        })
    }

    /// Makes this a clone of `other`. If they already share storage, the atomic reference count is
    /// not touched.
    pub fn sync_from(&mut self, other: &Self) {
        if !self.is_shared_with(other) {
            *self = other.clone();
        }
    }

    fn is_shared_with(&self, other: &Self) -> bool {
        self.size == other.size && Arc::ptr_eq(&self.chunks, &other.chunks)
    }

    /// Iterates over the chunks that differ from `other`, or all chunks if the sizes differ. It is
    /// fast between a map and an edited copy.
    pub fn find_changed_chunks(&self, other: &Self) -> impl Iterator<Item = CellRect> {
        (0..if self.is_shared_with(other) { 0 } else { self.chunks.len() })
            .filter(|&i| self.size != other.size || self.chunks[i] != other.chunks[i])
            .map(|i| {
                let chunk = Cell::new(
                    i as i32 % self.chunk_column_count(),
                    i as i32 / self.chunk_column_count(),
                );
                CellRect::from_min_size(chunk * 64, Cell::splat(64)).intersect(self.bounds())
            })
    }

    /// Returns the number of bytes that this map does not share with `other`.
    pub fn count_unshared_bytes(&self, other: &Self) -> usize {
        match self.find_changed_chunks(other).count() {
            0 => 0,
            changed_count => size_of_val(&*self.chunks) + changed_count * size_of::<Chunk>(),
        }
    }

    /// Formats row `y` as in a level file.
    pub fn format_row(&self, y: i32) -> String {
        let mut row = Vec::with_capacity(self.chunk_column_count() as usize * 64);
        for left in (0..self.size.x).step_by(64) {
            let planes = self.read_planes(Cell::new(left, y));
            row.extend((0..64).map(|bit| Tile::SYMBOLS[planes.tile(bit) as usize]));
        }
        row.truncate(self.size.x as usize);
        String::from_utf8(row).unwrap_or_default()
    }

    #[inline]
    fn chunk_column_count(&self) -> i32 {
        (self.size.x + 63) >> 6
    }

    #[inline]
    fn chunk_index(&self, cell: Cell) -> usize {
        ((cell.y >> 6) * self.chunk_column_count() + (cell.x >> 6)) as usize
    }

    #[inline]
    fn read_planes(&self, cell: Cell) -> BitPlanes {
        self.chunks[self.chunk_index(cell)].row(cell.y)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries((0..self.size.y).map(|y| self.format_row(y))).finish()
    }
}
