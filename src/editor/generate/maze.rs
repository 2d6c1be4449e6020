//! Corridors between the cells whose column and row are both odd.

use super::dense_grid::DenseGrid;
use super::spanning_tree;
use crate::level::{Cell, Map, Tile};
use crate::util::RandomStream;

/// A dimension of even length ends in a wall two cells thick.
pub fn generate_map(size: Cell, loop_fraction: f64, rng: &mut RandomStream) -> Map {
    let mut grid = DenseGrid::new(size, Tile::Wall);
    grid[Cell::ONE] = Tile::Floor;
    spanning_tree::generate_edges((size - 1) / 2, loop_fraction, rng, |a, b| {
        for cell in [2 * a, a + b, 2 * b] {
            grid[cell + 1] = Tile::Floor;
        }
    });
    grid.to_map()
}
