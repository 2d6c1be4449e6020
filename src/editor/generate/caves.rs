//! Caves: random noise smoothed by a cellular automaton, then connected by tunnels.

use super::dense_grid::{DenseGrid, NEIGHBOUR_OFFSETS};
use crate::level::{Cell, Map, Tile};
use crate::util::RandomStream;

/// Further passes change few cells.
const MAX_SMOOTHING_PASSES: u32 = 12;

#[derive(Clone, Copy, PartialEq)]
enum CaveCell {
    Wall,
    Floor,
    /// Floor that is known to be connected to the first cave.
    Connected,
}

impl From<CaveCell> for Tile {
    fn from(cell: CaveCell) -> Self {
        if cell == CaveCell::Wall { Self::Wall } else { Self::Floor }
    }
}

pub fn generate_map(
    size: Cell,
    wall_fraction: f64,
    smoothing_passes: u32,
    rng: &mut RandomStream,
) -> Map {
    let mut grid = DenseGrid::new(size, CaveCell::Wall);
    for cell in grid.bounds().expanded(-1).cells() {
        grid[cell] = if rng.next_f64() < wall_fraction { CaveCell::Wall } else { CaveCell::Floor };
    }
    for _ in 0..smoothing_passes.min(MAX_SMOOTHING_PASSES) {
        grid = smooth_grid(&grid);
    }
    connect_caves(&mut grid, rng);
    grid.to_map()
}

/// Sets each interior cell to the majority value of its 3×3 neighbourhood.
fn smooth_grid(grid: &DenseGrid<CaveCell>) -> DenseGrid<CaveCell> {
    let width = grid.size.x as usize;
    let rows: Vec<&[CaveCell]> = grid.cells.chunks(width).collect();
    let mut next = DenseGrid::new(grid.size, CaveCell::Wall);
    let mut column_sums = vec![0; width];
    for (window, row) in rows.windows(3).zip(next.cells.chunks_mut(width).skip(1)) {
        column_sums.fill(0);
        for row in window {
            column_sums
                .iter_mut()
                .zip(*row)
                .for_each(|(sum, cell)| *sum += u8::from(*cell == CaveCell::Wall));
        }
        for (cell, [left, middle, right]) in row[1..].iter_mut().zip(column_sums.array_windows()) {
            *cell = if left + middle + right >= 5 { CaveCell::Wall } else { CaveCell::Floor };
        }
    }
    next
}

/// Tunnels from each cave towards the first, stopping at any cave already connected to it. No cell
/// is tunnelled or flood-filled twice.
fn connect_caves(grid: &mut DenseGrid<CaveCell>, rng: &mut RandomStream) {
    let interior = grid.bounds().expanded(-1);
    let root =
        interior.cells().find(|&cell| grid[cell] == CaveCell::Floor).unwrap_or(grid.size / 2);
    mark_connected(grid, root);
    for start in interior.cells() {
        if grid[start] != CaveCell::Floor {
            continue;
        }
        let mut position = start;
        while grid[position] != CaveCell::Connected {
            grid[position] = CaveCell::Floor;
            let displacement = root - position;
            let is_horizontal = rng.next_index(displacement.abs().element_sum() as usize)
                < displacement.x.unsigned_abs() as usize;
            position += displacement.signum() * if is_horizontal { Cell::X } else { Cell::Y };
        }
        mark_connected(grid, start);
    }
}

fn mark_connected(grid: &mut DenseGrid<CaveCell>, start: Cell) {
    grid[start] = CaveCell::Connected;
    let mut queue = std::collections::VecDeque::from([start]);
    while let Some(position) = queue.pop_front() {
        for next in NEIGHBOUR_OFFSETS.map(|offset| position + offset) {
            if grid[next] == CaveCell::Floor {
                grid[next] = CaveCell::Connected;
                queue.push_back(next);
            }
        }
    }
}
