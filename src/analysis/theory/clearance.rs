//! Tests that a predicted path is free of obstacles.

use crate::geometry::{raycast, shape_cast};
use crate::level::{Actor, Cell, CellRect, Map, Point, Tile, round_to_cell};

/// Returns whether `actor` can follow `curve` without hitting a wall.
pub fn is_curve_clear(map: &Map, actor: &Actor, curve: &[Point]) -> bool {
    curve.iter().all(|point| point.is_finite() && map.contains(round_to_cell(*point)))
        && curve
            .windows(2)
            .all(|pair| shape_cast::is_path_clear(map, pair[0], pair[1], actor.radius))
}

/// Returns whether `prey` can follow `curve` without hitting a wall or entering an exit.
pub fn is_prey_curve_clear(map: &Map, prey: &Actor, curve: &[Point]) -> bool {
    let find_exit =
        |pair: &[Point]| raycast::cast_ray(map, pair[0], pair[1], |tile| tile == Tile::Exit);
    is_curve_clear(map, prey, curve) && curve.windows(2).all(|pair| find_exit(pair).is_none())
}

/// Returns how far `prey` can move in `direction` before it reaches a wall or an exit.
pub fn measure_clear_distance(map: &Map, prey: &Actor, direction: Point) -> f64 {
    let length = f64::from(map.size().element_sum());
    let displacement = direction * length;
    let wall_fraction = shape_cast::cast_circle(map, prey.at, displacement, prey.radius)
        .map_or(1.0, |hit| hit.time_of_impact);
    let exit_hit =
        raycast::cast_ray(map, prey.at, prey.at + displacement * wall_fraction, |tile| {
            tile == Tile::Exit
        });
    length * wall_fraction * exit_hit.map_or(1.0, |hit| hit.time_of_impact)
}

/// Returns whether no solid cell overlaps the disc.
pub fn is_disc_clear(map: &Map, centre: Point, radius: f64) -> bool {
    (round_to_cell(centre - radius).y..=round_to_cell(centre + radius).y).all(|y| {
        let vertical_distance = ((f64::from(y) - centre.y).abs() - 0.5).max(0.0);
        let half_width = (radius * radius - vertical_distance * vertical_distance).max(0.0).sqrt();
        let [left, right] =
            [-half_width, half_width].map(|offset| Cell::new(round_to_cell(centre + offset).x, y));
        map.is_clear(CellRect::from_corners(left, right))
    })
}
