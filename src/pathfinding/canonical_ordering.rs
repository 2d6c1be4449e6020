//! Successor pruning. Most shortest paths are permutations of the same steps. Fixing one order of
//! steps leaves about one path into each cell, which removes most of the search (Harabor and
//! Grastien's jump points; Sturtevant and Rabin's canonical orderings).

use std::array::from_fn;
use std::f64::consts::SQRT_2;
use std::sync::LazyLock;

use super::bit_grid::NeighbourMask;
use crate::geometry::{Connectivity, Direction};
use crate::level::Cell;

/// A distance in fixed point: sums are exact, and the longest path on the largest map fits.
pub type Cost = u64;
pub const STRAIGHT_COST: Cost = 1 << 38;
pub const DIAGONAL_COST: Cost = (STRAIGHT_COST as f64 * SQRT_2 + 0.5) as Cost;

#[inline]
pub fn compute_step_cost(direction: Direction) -> Cost {
    if direction.is_diagonal() { DIAGONAL_COST } else { STRAIGHT_COST }
}

/// Returns the cost of `offset`, ignoring walls.
#[inline]
pub fn estimate_cost(offset: Cell, connectivity: Connectivity) -> Cost {
    CanonicalOrdering::new(connectivity, offset).estimate_cost(offset)
}

#[inline]
pub fn convert_to_cells(cost: Cost) -> f64 {
    cost as f64 / STRAIGHT_COST as f64
}

/// Which steps come first. A canonical path takes these steps (the trunk), then runs in a branch
/// direction, and turns again only at a forced neighbour, where a wall prevented an earlier turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CanonicalOrdering {
    Diagonals,
    Rows,
    Columns,
}

/// The successor directions for each incoming direction and [`NeighbourMask`]: one bit for each of
/// [`Direction::ALL`].
pub type SuccessorTable = [[u8; NeighbourMask::COUNT]; 8];

impl CanonicalOrdering {
    /// With 4-connectivity the longer axis of `displacement` comes first, so a body heads towards
    /// its goal.
    pub fn new(connectivity: Connectivity, displacement: Cell) -> Self {
        match connectivity {
            Connectivity::Eight => Self::Diagonals,
            Connectivity::Four if displacement.x.abs() >= displacement.y.abs() => Self::Rows,
            Connectivity::Four => Self::Columns,
        }
    }

    /// Returns the directions that branch from `direction`, or `None` if it is not a trunk
    /// direction.
    #[inline]
    pub fn branch_directions(self, direction: Direction) -> Option<[Direction; 2]> {
        let (is_trunk, eighths) = match self {
            Self::Diagonals => (direction.is_diagonal(), 1),
            Self::Rows => (direction.offset().y == 0, 2),
            Self::Columns => (direction.offset().x == 0, 2),
        };
        is_trunk.then(|| [direction.rotated(-eighths), direction.rotated(eighths)])
    }

    /// Returns the part of an unobstructed `displacement` that runs along the trunk.
    pub fn compute_trunk_offset(self, displacement: Cell) -> Cell {
        match self {
            Self::Diagonals => displacement.signum() * displacement.abs().min_element(),
            Self::Rows => displacement.with_y(0),
            Self::Columns => displacement.with_x(0),
        }
    }

    /// Returns the cost of `displacement`, ignoring walls.
    #[inline]
    pub fn estimate_cost(self, displacement: Cell) -> Cost {
        let size = displacement.abs();
        let extra =
            if self == Self::Diagonals { DIAGONAL_COST - STRAIGHT_COST } else { STRAIGHT_COST };
        size.max_element() as Cost * STRAIGHT_COST + size.min_element() as Cost * extra
    }

    /// Returns the mask of legal directions, encoded as in [`SuccessorTable`].
    pub fn compute_legal_mask(self, neighbours: NeighbourMask) -> u8 {
        let connectivity =
            if self == Self::Diagonals { Connectivity::Eight } else { Connectivity::Four };
        let open =
            connectivity.directions().iter().filter(|&&direction| neighbours.is_open(direction));
        open.map(|&direction| to_bit_mask(direction)).sum()
    }

    pub fn successor_table(self) -> &'static SuccessorTable {
        static TABLES: LazyLock<[SuccessorTable; 3]> = LazyLock::new(|| {
            [CanonicalOrdering::Diagonals, CanonicalOrdering::Rows, CanonicalOrdering::Columns].map(
                |ordering| {
                    Direction::ALL.map(|direction| {
                        from_fn(|bits| {
                            ordering.compute_successor_mask(direction, NeighbourMask(bits as u16))
                        })
                    })
                },
            )
        });
        &TABLES[self as usize]
    }

    fn compute_successor_mask(self, direction: Direction, neighbours: NeighbourMask) -> u8 {
        let turn_mask = match self.branch_directions(direction) {
            Some([left, right]) => to_bit_mask(left) | to_bit_mask(right),
            None => [-1, 1]
                .into_iter()
                .filter(|side| neighbours.is_open(direction.rotated(2 * side)))
                .filter(|side| !neighbours.is_free(direction.rotated(3 * side).offset()))
                .map(|side| {
                    to_bit_mask(direction.rotated(side)) | to_bit_mask(direction.rotated(2 * side))
                })
                .sum(),
        };
        (to_bit_mask(direction) | turn_mask) & self.compute_legal_mask(neighbours)
    }
}

fn to_bit_mask(direction: Direction) -> u8 {
    1 << direction as u8
}
