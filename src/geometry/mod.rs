//! Geometry on a map: directions, shape casts, ray casts and spatial indexes.

pub mod angle;
pub(crate) mod direction;
pub mod raycast;
pub mod shape_cast;
mod spatial_hash;
mod uniform_grid;

pub use direction::{Connectivity, Direction};
pub use spatial_hash::SpatialHash;
pub use uniform_grid::UniformGrid;

use crate::level::{Cell, Point};

/// Lengths that differ by less than this are treated as equal.
pub const DISTANCE_EPSILON: f64 = 1e-9;

/// As `level::round_to_cell`, but a point on a border may round to either side. It costs one
/// addition, which leaves the rounded integer in the low bits.
#[inline]
fn round_to_cell_fast(point: Point) -> Cell {
    const SHIFT: f64 = (3_u64 << 51) as f64;
    Cell::from((point + SHIFT).to_array().map(|shifted| shifted.to_bits() as i32))
}
