//! Flood fill for the fill tool. A maze has millions of spans, so it processes 64 cells at a time.

use crate::level::{Cell, Map};

/// Returns a mask in which walls mark the 4-connected region of cells with the same tile as
/// `start`.
pub fn find_region(map: &Map, start: Cell) -> Map {
    let tile = map.tile(start);
    let size = map.size();
    // One bit per cell, padded with a zero word after each row and a zero row above and below, so
    // that every word of the map has four neighbours.
    let stride = size.x as usize / 64 + 2;
    let index_of = |column: i32, y: i32| (y + 1) as usize * stride + column as usize;
    let mut unvisited = Vec::with_capacity(index_of(0, size.y + 1));
    for y in -1..=size.y {
        unvisited.extend((0..stride as i32).map(|column| map.read_tile_mask(tile, column, y)));
    }

    let initial_seed = || (index_of(start.x / 64, start.y), 1 << (start.x % 64));
    let mut seed_stack = Vec::from_iter(map.contains(start).then(initial_seed));
    while let Some((index, seeds)) = seed_stack.pop() {
        let filled = fill_seeded_runs(seeds, unvisited[index]);
        unvisited[index] ^= filled;
        let neighbours = [
            (index - stride, filled),
            (index + stride, filled),
            (index - 1, filled << 63),
            (index + 1, filled >> 63),
        ];
        for (next, seeds) in neighbours {
            if seeds & unvisited[next] != 0 {
                seed_stack.push((next, seeds));
            }
        }
    }
    Map::from_walls(size, |column, y| {
        map.read_tile_mask(tile, column, y) ^ unvisited[index_of(column, y)]
    })
}

/// Returns the runs of set bits in `word` that contain a bit of `seeds`. An addition carry
/// propagates each seed to the top of its run, and doubling shifts then extend it downward.
fn fill_seeded_runs(seeds: u64, word: u64) -> u64 {
    let seeds = seeds & word;
    let mut filled = (word.wrapping_add(seeds) ^ word | seeds) & word;
    let mut run_mask = word;
    for shift in [1, 2, 4, 8, 16, 32] {
        filled |= run_mask & filled >> shift;
        run_mask &= run_mask >> shift;
    }
    filled
}
