//! A random spanning tree of a grid graph.

use super::dense_grid::{DenseGrid, NEIGHBOUR_OFFSETS};
use crate::level::Cell;
use crate::util::RandomStream;

/// Calls `on_edge` for each edge of a random depth-first spanning tree, then for one extra edge at
/// each leaf with probability `loop_fraction`.
pub fn generate_edges(
    size: Cell,
    loop_fraction: f64,
    rng: &mut RandomStream,
    mut on_edge: impl FnMut(Cell, Cell),
) {
    // One bit for each direction that has an edge.
    let mut edge_masks = DenseGrid::new(size, 0_u8);
    let bounds = edge_masks.bounds();
    let mut add_edge = |edge_masks: &mut DenseGrid<u8>, from: Cell, direction: usize| {
        let to = from + NEIGHBOUR_OFFSETS[direction];
        edge_masks[from] |= 1 << direction;
        edge_masks[to] |= 1 << ((direction + 2) % 4);
        on_edge(from, to);
        to
    };

    let mut stack = vec![size / 2];
    while let Some(&cell) = stack.last() {
        let is_unvisited = |direction: usize| {
            bounds.contains(cell + NEIGHBOUR_OFFSETS[direction])
                && edge_masks[cell + NEIGHBOUR_OFFSETS[direction]] == 0
        };
        match sample_direction(rng, is_unvisited) {
            Some(direction) => stack.push(add_edge(&mut edge_masks, cell, direction)),
            None => _ = stack.pop(),
        }
    }

    for cell in bounds.cells() {
        if edge_masks[cell].count_ones() == 1 && rng.next_f64() < loop_fraction {
            let is_unconnected = |direction: usize| {
                bounds.contains(cell + NEIGHBOUR_OFFSETS[direction])
                    && edge_masks[cell] != 1 << direction
            };
            if let Some(direction) = sample_direction(rng, is_unconnected) {
                add_edge(&mut edge_masks, cell, direction);
            }
        }
    }
}

fn sample_direction(rng: &mut RandomStream, predicate: impl Fn(usize) -> bool) -> Option<usize> {
    let mut directions = [0; 4];
    let mut count = 0;
    for direction in 0..4 {
        directions[count] = direction;
        count += usize::from(predicate(direction));
    }
    (count > 0).then(|| directions[rng.next_index(count)])
}
