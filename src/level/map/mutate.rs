//! Bulk writes and transforms of a map, 64 cells at a time.

use std::sync::Arc;

use glam::Vec2Swizzles;

use super::chunk::{BitPlanes, Chunk, build_column_mask};
use super::{Map, Tile};
use crate::level::{Cell, CellRect};

impl Map {
    /// Calls `tile_at` in row-major order.
    pub fn from_fn(size: Cell, mut tile_at: impl FnMut(Cell) -> Tile) -> Self {
        let mut map = Self::new(size);
        for y in 0..map.size.y {
            for left in (0..map.size.x).step_by(64) {
                let mut planes = BitPlanes::default();
                for bit in 0..(map.size.x - left).min(64) {
                    let tile = BitPlanes::splat(tile_at(Cell::new(left + bit, y)));
                    planes = planes.zip_with(tile, |word, tile| word | (tile & 1) << bit);
                }
                map.update_rect(
                    CellRect::from_min_size(Cell::new(left, y), Cell::new(64, 1)),
                    |_, _| planes,
                );
            }
        }
        map
    }

    /// Builds a map of walls and floor. `wall_mask_at` takes a column and a row as
    /// [`Self::read_tile_mask`] does.
    pub fn from_walls(size: Cell, wall_mask_at: impl Fn(i32, i32) -> u64) -> Self {
        Self::from_planes(size, |origin| BitPlanes {
            solid: wall_mask_at(origin.x >> 6, origin.y),
            special: 0,
        })
    }

    fn from_planes(size: Cell, planes_at: impl Fn(Cell) -> BitPlanes) -> Self {
        let mut map = Self::new(size);
        map.update_rect(map.bounds(), |origin, _| planes_at(origin));
        map
    }

    /// Does nothing outside the map.
    pub fn set(&mut self, cell: Cell, tile: Tile) {
        self.fill(CellRect::from_corners(cell, cell), tile);
    }

    pub fn fill(&mut self, rect: CellRect, tile: Tile) {
        self.update_rect(rect, |_, _| BitPlanes::splat(tile));
    }

    /// Sets the cells that are solid in `stencil` to `tile`.
    pub fn fill_masked(&mut self, stencil: &Self, tile: Tile) {
        let transform = |origin, old: BitPlanes| {
            old.blended(stencil.read_planes(origin).solid, BitPlanes::splat(tile))
        };
        self.update_rect(stencil.bounds(), transform);
    }

    /// Copies `other` onto this map with its top left cell at `corner`. Its floor cells are
    /// transparent.
    pub fn blit(&mut self, other: &Self, corner: Cell) {
        self.update_rect(CellRect::from_min_size(corner, other.size), |origin, old| {
            let new = other.read_unaligned_planes(origin - corner);
            old.blended(!new.compute_tile_mask(Tile::Floor), new)
        });
    }

    /// Returns the part of the map in `rect`. Cells outside this map become floor.
    pub fn cropped(&self, rect: CellRect) -> Self {
        if rect == self.bounds() {
            return self.clone();
        }
        Self::from_planes(rect.size(), |origin| self.read_unaligned_planes(rect.min + origin))
    }

    pub fn flipped_horizontally(&self) -> Self {
        let source = |origin: Cell| origin.with_x(self.size.x - 64 - origin.x);
        Self::from_planes(self.size, |origin| self.read_unaligned_planes(source(origin)).reversed())
    }

    pub fn flipped_vertically(&self) -> Self {
        Self::from_planes(self.size, |origin| {
            self.read_planes(origin.with_y(self.size.y - 1 - origin.y))
        })
    }

    /// Returns the map with rows and columns swapped.
    pub fn transposed(&self) -> Self {
        let mut map = Self::new(self.size.yx());
        for rect in split_by_chunk(map.bounds()) {
            let chunk = self.chunks[self.chunk_index(rect.min.yx())].transposed();
            map.update_rect(rect, |origin, _| chunk.row(origin.y));
        }
        map
    }

    /// Reads the 64 cells from `origin` rightward. Cells outside the map read as floor.
    #[inline]
    fn read_unaligned_planes(&self, origin: Cell) -> BitPlanes {
        let read_aligned = |x: i32| match self.contains(origin.with_x(x)) {
            true => self.read_planes(origin.with_x(x)),
            false => BitPlanes::splat(Tile::Floor),
        };
        read_aligned(origin.x & !63).zip_with(read_aligned((origin.x & !63) + 64), |low, high| {
            ((u128::from(high) << 64 | u128::from(low)) >> (origin.x & 63)) as u64
        })
    }

    /// The only method that mutates a map. `transform` receives the first cell of a word and its
    /// current planes. Bits of its result outside `rect` are ignored.
    #[inline]
    fn update_rect(&mut self, rect: CellRect, transform: impl Fn(Cell, BitPlanes) -> BitPlanes) {
        for CellRect { min, max } in split_by_chunk(rect.intersect(self.bounds())) {
            let index = self.chunk_index(min);
            let column_mask = build_column_mask(min.x, max.x);
            let updated_row = |chunk: &Chunk, y: i32| {
                chunk
                    .row(y)
                    .blended(column_mask, transform(Cell::new(min.x & !63, y), chunk.row(y)))
            };
            // An unchanged chunk is not written, so it stays shared.
            let old = &self.chunks[index];
            if let Some(top) = (min.y..max.y + 1).find(|&y| updated_row(old, y) != old.row(y)) {
                let chunk = Arc::make_mut(&mut Arc::make_mut(&mut self.chunks)[index]);
                (top..max.y + 1).for_each(|y| chunk.set_row(y, updated_row(chunk, y)));
            }
        }
    }
}

/// Iterates over the intersection of `rect` with each chunk.
#[inline]
fn split_by_chunk(rect: CellRect) -> impl Iterator<Item = CellRect> {
    let coordinates = CellRect { min: rect.min >> 6, max: rect.max >> 6 }.cells();
    let parts = coordinates.map(move |coordinate| {
        CellRect::from_min_size(coordinate * 64, Cell::splat(64)).intersect(rect)
    });
    parts.take_while(|part| !part.is_empty())
}
