//! Ray casts for bullets and lines of sight.

use super::DISTANCE_EPSILON;
use crate::level::{Cell, CellRect, Map, Point, Tile, round_to_cell};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    /// The fraction of the displacement before the hit.
    pub time_of_impact: f64,
    pub cell: Cell,
}

/// The entry of a ray into one cell.
#[derive(Clone, Copy, Debug)]
pub struct CellCrossing {
    pub time_of_impact: f64,
    pub cell: Cell,
    /// The two cells that the ray passed between, if it entered exactly through a corner.
    corner_cells: Option<[Cell; 2]>,
}

/// Iterates over the cells that the segment from `from` to `to` crosses, in order (DDA).
pub fn traverse_cells(from: Point, to: Point) -> impl Iterator<Item = CellCrossing> {
    let displacement = to - from;
    let step = Cell::new(displacement.x.signum() as i32, displacement.y.signum() as i32);
    let corner_tolerance = DISTANCE_EPSILON / displacement.length();
    let first = CellCrossing { time_of_impact: 0.0, cell: round_to_cell(from), corner_cells: None };
    std::iter::successors(Some(first), move |&CellCrossing { cell, .. }| {
        let border = cell.as_dvec2() + step.as_dvec2() * 0.5;
        let [time_x, time_y] = [0, 1].map(|axis| match displacement[axis] {
            0.0 => f64::INFINITY,
            delta => (border[axis] - from[axis]) / delta,
        });
        let time_of_impact = time_x.min(time_y);
        let sides = [cell.with_x(cell.x + step.x), cell.with_y(cell.y + step.y)];
        let corner_cells = ((time_x - time_y).abs() <= corner_tolerance).then_some(sides);
        let cell =
            if corner_cells.is_some() { cell + step } else { sides[usize::from(time_y < time_x)] };
        (time_of_impact <= 1.0).then_some(CellCrossing { time_of_impact, cell, corner_cells })
    })
}

/// Returns the first cell for which `is_blocking` is true. The ray cannot pass between two blocking
/// cells that share a corner, but may graze the corner of one.
pub fn cast_ray(
    map: &Map,
    from: Point,
    to: Point,
    is_blocking: impl Fn(Tile) -> bool,
) -> Option<RayHit> {
    traverse_cells(from, to).find_map(|CellCrossing { time_of_impact, cell, corner_cells }| {
        let blocking_pair =
            corner_cells.filter(|sides| sides.iter().all(|&side| is_blocking(map.tile(side))));
        // Of two blocking cells at a corner, prefer a brick, which can be destroyed.
        let cell = blocking_pair
            .map_or(cell, |sides| sides[usize::from(map.tile(sides[1]) == Tile::Brick)]);
        is_blocking(map.tile(cell)).then_some(RayHit { time_of_impact, cell })
    })
}

/// Returns whether no solid cell lies between `a` and `b`. The result is symmetric.
pub fn has_line_of_sight(map: &Map, a: Point, b: Point) -> bool {
    let (from, to) = if (a.x, a.y) <= (b.x, b.y) { (a, b) } else { (b, a) };
    let bounds = CellRect::from_corners(round_to_cell(from), round_to_cell(to));
    (bounds.size().x <= Map::CHUNK_SIZE && map.is_clear(bounds))
        || cast_ray(map, from, to, Tile::is_solid).is_none()
}

/// Returns the fraction of `displacement` at which a moving point first comes within `radius` of
/// the origin.
#[inline]
pub fn find_circle_entry(from: Point, displacement: Point, radius: f64) -> Option<f64> {
    let radius_squared = (radius + DISTANCE_EPSILON) * (radius + DISTANCE_EPSILON);
    if from.length_squared() <= radius_squared {
        return Some(0.0);
    }
    let approach = -from.dot(displacement);
    if approach <= 0.0 {
        return None;
    }
    let closest_time = approach / displacement.length_squared();
    if (from + displacement * closest_time.min(1.0)).length_squared() > radius_squared {
        return None;
    }
    Some(
        (closest_time
            - compute_half_chord(from + displacement * closest_time, displacement, radius))
        .clamp(0.0, 1.0),
    )
}

/// Returns the fraction of `displacement` at which a moving point first lies beyond `radius` of the
/// origin.
pub fn find_circle_exit(from: Point, displacement: Point, radius: f64) -> Option<f64> {
    if from.length_squared() > radius * radius {
        return Some(0.0);
    }
    ((from + displacement).length_squared() > radius * radius).then(|| {
        let closest_time = -from.dot(displacement) / displacement.length_squared();
        (closest_time
            + compute_half_chord(from + displacement * closest_time, displacement, radius))
        .clamp(0.0, 1.0)
    })
}

/// Returns half the length of the chord through `midpoint`, as a fraction of `displacement`.
fn compute_half_chord(midpoint: Point, displacement: Point, radius: f64) -> f64 {
    ((radius * radius - midpoint.length_squared()).max(0.0) / displacement.length_squared()).sqrt()
}
