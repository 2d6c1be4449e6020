//! Conversions between vectors and degrees, clockwise from east.

use super::Direction;
use crate::level::Point;

/// Returns the unit vector at `degrees`. It is exact at multiples of 45°.
pub fn to_unit_vector(degrees: f64) -> Point {
    let degrees = degrees.rem_euclid(360.0);
    if degrees % 45.0 == 0.0 {
        Direction::ALL[degrees as usize / 45 % 8].unit_vector()
    } else {
        Point::from_angle(degrees.to_radians())
    }
}

/// Returns the angle of `offset`, in `[0, 360)`. Rounding error is removed, so a heading entered as
/// 30 reads back as 30.
pub fn compute_bearing(offset: Point) -> f64 {
    let degrees = (offset.to_angle().to_degrees() + 360.0) * 1e11;
    degrees.round() % 360e11 / 1e11
}

/// Returns the angle from `from` to `to`, from -180 to 180. Clockwise is positive.
pub fn compute_signed_angle(from: Point, to: Point) -> f64 {
    libm::atan2(from.perp_dot(to) + 0.0, from.dot(to)).to_degrees()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bearing_round_trips_through_unit_vector() {
        for tenths in 0..3600 {
            let degrees = f64::from(tenths) / 10.0;
            assert_eq!(compute_bearing(to_unit_vector(degrees)), degrees);
        }
        assert_eq!(to_unit_vector(-90.0), Point::NEG_Y);
    }
}
