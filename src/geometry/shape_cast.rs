//! Swept-circle collision tests against solid cells.

use super::{DISTANCE_EPSILON, raycast, round_to_cell_fast};
use crate::level::{Cell, CellRect, Map, Point, round_to_cell};

/// With a smaller radius, rounding errors would let a circle pass between two adjacent walls.
const MIN_RADIUS: f64 = 1e-6;
/// A displacement is tested in segments of this length, so the number of cells tested is linear in
/// its length.
const SEGMENT_LENGTH: f64 = 2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShapeHit {
    /// The fraction of the displacement before the hit.
    pub time_of_impact: f64,
    /// The unit normal, pointing out of the wall.
    pub normal: Point,
    pub cell: Cell,
}

/// Returns a solid cell that the circle at `position` overlaps. Touching is not overlapping.
pub fn find_overlap(map: &Map, position: Point, radius: f64) -> Option<Cell> {
    if map.is_solid(round_to_cell(position)) {
        return Some(round_to_cell(position));
    }
    compute_swept_bounds(position, position, radius).cells().find(|&cell| {
        let distance = ((position - cell.as_dvec2()).abs() - 0.5).max(Point::ZERO).length();
        map.is_solid(cell) && distance < radius - 2.0 * DISTANCE_EPSILON
    })
}

/// Returns the position nearest `point`, within its cell, at which a body overlaps no wall.
pub fn find_clear_position(map: &Map, point: Point, radius: f64) -> Point {
    let cell = round_to_cell(point);
    let limit = |side: Cell| if map.is_solid(cell + side) { 0.5 - radius } else { 0.5 };
    let min = -Point::new(limit(Cell::NEG_X), limit(Cell::NEG_Y));
    let max = Point::new(limit(Cell::X), limit(Cell::Y));
    let mut offset = (point - cell.as_dvec2()).clamp(min, max);
    let corner = offset.signum() / 2.0;
    if map.is_solid(cell + offset.signum().as_ivec2()) && offset.distance(corner) < radius {
        offset = corner + (offset - corner).normalize_or_zero() * radius;
    }
    cell.as_dvec2() + offset
}

/// Returns whether a circle can move straight from `from` to `to` without hitting a wall.
pub fn is_path_clear(map: &Map, from: Point, to: Point, radius: f64) -> bool {
    cast_circle(map, from, to - from, radius).is_none()
}

/// Returns the first wall that a moving circle hits. Sliding along a wall is not a hit.
#[inline]
pub fn cast_circle(map: &Map, from: Point, displacement: Point, radius: f64) -> Option<ShapeHit> {
    if is_trivially_clear(map, from, displacement, radius) {
        return None;
    }
    cast_circle_in_segments(map, from, displacement, radius.max(MIN_RADIUS))
}

/// The fast path: returns whether `displacement` is short and its swept bounds contain no wall.
#[inline(always)]
pub fn is_trivially_clear(map: &Map, from: Point, displacement: Point, radius: f64) -> bool {
    displacement.abs().max_element() < SEGMENT_LENGTH
        && map.is_clear(compute_swept_bounds(from, from + displacement, radius.max(MIN_RADIUS)))
}

#[inline(never)]
fn cast_circle_in_segments(
    map: &Map,
    from: Point,
    displacement: Point,
    radius: f64,
) -> Option<ShapeHit> {
    let segment_count = (displacement.abs().max_element() / SEGMENT_LENGTH) as u32 + 1;
    let mut start = from;
    let mut earliest_hit = None::<ShapeHit>;
    for segment in 1..segment_count + 1 {
        let fraction = f64::from(segment) / f64::from(segment_count);
        let end = from + displacement * fraction;
        let rect = compute_swept_bounds(start, end, radius);
        if !map.is_clear(rect) {
            let walls = rect.cells().filter(|&cell| map.is_solid(cell));
            let hits =
                walls.filter_map(|cell| intersect_cell(map, cell, from, displacement, radius));
            earliest_hit = earliest_hit
                .into_iter()
                .chain(hits)
                .min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact));
        }
        if earliest_hit.is_some_and(|hit| hit.time_of_impact <= fraction) {
            break;
        }
        start = end;
    }
    earliest_hit
}

#[inline]
fn compute_swept_bounds(a: Point, b: Point, radius: f64) -> CellRect {
    CellRect {
        min: round_to_cell_fast(a.min(b) - radius),
        max: round_to_cell_fast(a.max(b) + radius),
    }
}

/// Tests only exposed faces and corners, so a circle that slides along a wall does not hit the
/// internal edges between its cells.
fn intersect_cell(
    map: &Map,
    cell: Cell,
    from: Point,
    displacement: Point,
    radius: f64,
) -> Option<ShapeHit> {
    let from = from - cell.as_dvec2();
    let is_free = |side: Cell| !map.is_solid(cell + side);

    let intersect_face = |side: Cell| {
        let normal = side.as_dvec2();
        let distance = from.dot(normal) - 0.5 - radius;
        let approach_speed = -displacement.dot(normal);
        if !((approach_speed > 0.0)
            & (distance > -radius)
            & (approach_speed - distance > DISTANCE_EPSILON))
        {
            return None;
        }
        // The corner test ignores a graze, so the face is tested where the penetration exceeds that
        // tolerance.
        let penetration_point = from
            + displacement * ((distance + 2.0 * DISTANCE_EPSILON) / approach_speed).clamp(0.0, 1.0);
        (penetration_point.perp_dot(normal).abs() <= 0.5 && is_free(side))
            .then(|| ((distance / approach_speed).max(0.0), normal))
    };
    let corner = |corner: Cell| {
        let from = from - corner.as_dvec2() * 0.5;
        let closest_time = (-from.dot(displacement) / displacement.length_squared()).min(1.0);
        let misses = (closest_time <= 0.0)
            | ((from + displacement * closest_time).length() >= radius - DISTANCE_EPSILON);
        if misses || !is_free(corner.with_x(0)) || !is_free(corner.with_y(0)) {
            return None;
        }
        let time_of_impact = raycast::find_circle_entry(from, displacement, radius)?;
        Some((time_of_impact, (from + displacement * time_of_impact).try_normalize()?))
    };
    let face_hits =
        [Cell::X, Cell::Y, Cell::NEG_X, Cell::NEG_Y].into_iter().filter_map(intersect_face);
    let corner_hits = [Cell::ONE, Cell::new(1, -1), Cell::NEG_ONE, Cell::new(-1, 1)]
        .into_iter()
        .filter_map(corner);

    let (time_of_impact, normal) =
        face_hits.chain(corner_hits).min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(ShapeHit { time_of_impact, normal, cell })
}
