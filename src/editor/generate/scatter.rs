//! Independently sampled random walls.

use crate::level::{Cell, Map, Tile};
use crate::util::RandomStream;

/// For a fixed seed, a larger `wall_fraction` only adds walls.
pub fn generate_map(size: Cell, wall_fraction: f64, rng: &mut RandomStream) -> Map {
    Map::from_fn(size, |_| if rng.next_f64() < wall_fraction { Tile::Wall } else { Tile::Floor })
}
