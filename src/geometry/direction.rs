//! Grid directions and connectivity.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};
use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::level::{Cell, Map, MovementModel, Point};

/// Clockwise from east.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, strum::Display)]
#[strum(serialize_all = "kebab-case")]
#[serde(rename = "Compass")]
pub enum Direction {
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
    North,
    NorthEast,
}

impl Direction {
    pub const ALL: [Self; 8] = {
        use Direction::*;
        [East, SouthEast, South, SouthWest, West, NorthWest, North, NorthEast]
    };

    #[inline]
    pub fn offset(self) -> Cell {
        const X: [i32; 8] = [1, 1, 0, -1, -1, -1, 0, 1];
        const Y: [i32; 8] = [0, 1, 1, 1, 0, -1, -1, -1];
        Cell::new(X[self as usize], Y[self as usize])
    }

    /// Returns the direction with the same signs as `offset`.
    pub fn from_signs(offset: Cell) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.offset() == offset.signum())
    }

    pub fn unit_vector(self) -> Point {
        self.offset().as_dvec2() * if self.is_diagonal() { FRAC_1_SQRT_2 } else { 1.0 }
    }

    pub fn degrees(self) -> f64 {
        f64::from(self as u8) * 45.0
    }

    #[inline]
    pub fn is_diagonal(self) -> bool {
        self as u8 & 1 == 1
    }

    /// The length of one step.
    pub fn length(self) -> f64 {
        if self.is_diagonal() { SQRT_2 } else { 1.0 }
    }

    /// Rotated clockwise by `eighths` × 45°.
    #[inline]
    pub fn rotated(self, eighths: i32) -> Self {
        Self::ALL[((self as i32 + eighths) & 7) as usize]
    }

    pub fn opposite(self) -> Self {
        self.rotated(4)
    }

    /// Returns whether this step from `from` is legal. A diagonal needs both side cells free.
    #[inline]
    pub fn is_open(self, map: &Map, from: Cell) -> bool {
        let to = from + self.offset();
        !map.is_solid(to)
            && !(self.is_diagonal()
                && (map.is_solid(from.with_x(to.x)) || map.is_solid(from.with_y(to.y))))
    }
}

/// The directions that a body may step in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Connectivity {
    Four,
    Eight,
}

/// A free body uses 8-connectivity for path finding.
impl From<MovementModel> for Connectivity {
    fn from(motion: MovementModel) -> Self {
        if motion == MovementModel::Grid4 { Self::Four } else { Self::Eight }
    }
}

impl Connectivity {
    /// Clockwise from east.
    pub fn directions(self) -> &'static [Direction] {
        use Direction::*;
        match self {
            Self::Four => &[East, South, West, North],
            Self::Eight => &Direction::ALL,
        }
    }

    /// Degrees from one direction to the next.
    pub fn sector_degrees(self) -> f64 {
        360.0 / self.directions().len() as f64
    }

    /// Returns the direction closest in angle to `offset`. 4-way ties go anticlockwise: SE→E, SW→S.
    pub fn find_closest_direction(self, offset: Point) -> Option<Direction> {
        use Direction::*;
        const TAN_22_5: f64 = SQRT_2 - 1.0;
        let Point { x, y } = offset;
        let size = offset.abs();
        if offset == Point::ZERO || !offset.is_finite() {
            return None;
        }
        if self == Self::Eight && size.min_element() > size.max_element() * TAN_22_5 {
            return Some(
                [[NorthWest, NorthEast], [SouthWest, SouthEast]][usize::from(y > 0.0)]
                    [usize::from(x > 0.0)],
            );
        }
        let is_horizontal = size.x > size.y || (size.x == size.y && (x > 0.0) == (y > 0.0));
        Some(match (is_horizontal, x > 0.0, y > 0.0) {
            (true, true, _) => East,
            (true, false, _) => West,
            (false, _, true) => South,
            (false, _, false) => North,
        })
    }

    /// Iterates over the legal steps from `from`.
    pub fn open_directions(self, map: &Map, from: Cell) -> impl Iterator<Item = Direction> {
        self.directions().iter().copied().filter(move |direction| direction.is_open(map, from))
    }

    /// The length of a shortest path, ignoring walls.
    pub fn distance(self, offset: Cell) -> f64 {
        StepCount::from_offset(offset, self).length()
    }
}

/// An exact octile distance as counts of steps, so that equality does not depend on the order of
/// summation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StepCount {
    pub straight: u32,
    pub diagonal: u32,
}

impl StepCount {
    /// The steps of a shortest path, ignoring walls.
    pub fn from_offset(offset: Cell, connectivity: Connectivity) -> Self {
        let size = offset.abs();
        let diagonal =
            if connectivity == Connectivity::Eight { size.min_element() as u32 } else { 0 };
        Self { straight: size.x as u32 + size.y as u32 - 2 * diagonal, diagonal }
    }

    pub fn length(self) -> f64 {
        f64::from(self.straight) + f64::from(self.diagonal) * SQRT_2
    }
}

impl Add for StepCount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { straight: self.straight + other.straight, diagonal: self.diagonal + other.diagonal }
    }
}
