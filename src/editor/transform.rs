//! Translates, flips, rotates and deletes the selection, and resizes the map.

use super::{Selection, actors};
use crate::geometry::{angle, shape_cast};
use crate::level::{
    Actor, Cell, CellRect, ChallengeSolution, Level, Map, Point, Tile, limits, round_to_cell,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SelectionTransform {
    FlipHorizontal,
    FlipVertical,
    RotateClockwise,
}

impl SelectionTransform {
    fn apply_to_offset(self, offset: Point) -> Point {
        match self {
            Self::FlipHorizontal => offset.with_x(-offset.x),
            Self::FlipVertical => offset.with_y(-offset.y),
            Self::RotateClockwise => offset.perp(),
        }
    }

    fn apply_to_map(self, tiles: &Map) -> Map {
        match self {
            Self::FlipHorizontal => tiles.flipped_horizontally(),
            Self::FlipVertical => tiles.flipped_vertically(),
            Self::RotateClockwise => tiles.flipped_vertically().transposed(),
        }
    }
}

/// Tiles that were pasted or moved and are still selected. Moving them again neither takes along
/// nor erases the tiles beneath.
#[derive(Clone, Debug, PartialEq)]
pub struct FloatingSelection {
    tiles: Map,
    /// The whole map without `tiles`, and with them.
    map_without: Map,
    map_with: Map,
}

/// The offset by which a transformed selection was clamped to the map, and the resulting rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClampOffset {
    rect: CellRect,
    offset: Cell,
}

/// Why a paste or a transform was not applied. Neither ever crops or drops anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FitError {
    #[error("it needs a map of {} × {} cells", required_size.x, required_size.y)]
    MapTooSmall { required_size: Cell },
    #[error("it does not fit the limit of {0} × {0} cells", limits::MAX_MAP_SIZE)]
    SideLimit,
    #[error("the level would have more than the limit of {} actors", limits::MAX_ACTORS)]
    ActorLimit,
}

/// Returns an error unless a rectangle of `size` cells fits `map`.
pub(super) fn check_fit(map: &Map, size: Cell) -> Result<(), FitError> {
    let required_size = size.max(map.size());
    if required_size.max_element() > limits::MAX_MAP_SIZE {
        Err(FitError::SideLimit)
    } else if required_size != map.size() {
        Err(FitError::MapTooSmall { required_size })
    } else {
        Ok(())
    }
}

/// Returns whether routes move with the selection: true for several actors or a rectangle. A single
/// actor moves without its route.
fn includes_routes(selection: &Selection) -> bool {
    selection.rect.is_some() || selection.actors.len() > 1
}

/// Returns the bounding rectangle of `selection`, including its actors' routes if `with_routes`.
pub fn compute_bounds(level: &Level, selection: &Selection, with_routes: bool) -> Option<CellRect> {
    let actors = selection.actors.iter().filter_map(|&index| level.actors.get(index));
    let points = actors.flat_map(|actor| {
        std::iter::once(&actor.at).chain(actor.control_points().filter(move |_| with_routes))
    });
    let cells = points.map(|&point| round_to_cell(point).clamp(Cell::ZERO, level.map.size() - 1));
    let rects = cells.map(|cell| CellRect::from_corners(cell, cell)).chain(selection.rect);
    rects.reduce(CellRect::union)
}

/// Moves the selection by `offset`, clamped to the map.
pub fn translate_selection(level: &mut Level, selection: &mut Selection, offset: Point) {
    let with_routes = includes_routes(selection);
    let Some(bounds) = compute_bounds(level, selection, with_routes) else { return };
    let offset =
        offset.max(-bounds.min.as_dvec2()).min((level.map.size() - 1 - bounds.max).as_dvec2());
    if let Some((rect, tiles)) = lift_tiles(&mut level.map, selection) {
        paste_tiles(level, selection, tiles, rect.min + offset.as_ivec2());
    }
    for_each_actor(level, selection, |actor| {
        transform_actor(actor, with_routes, |point| point + offset)
    });
}

/// Flips or rotates the selection about the centre of its rectangle or, if it has none, of its
/// actors and their routes.
pub fn transform_selection(
    level: &mut Level,
    selection: &mut Selection,
    transform: SelectionTransform,
) -> Result<(), FitError> {
    let Some(full_bounds) = compute_bounds(level, selection, true) else { return Ok(()) };
    let transformed_size =
        |rect: CellRect| transform.apply_to_offset(rect.size().as_dvec2()).abs().as_ivec2();
    check_fit(&level.map, transformed_size(full_bounds))?;
    let max_corner = level.map.size() - transformed_size(full_bounds);
    let source_rect = selection.rect.unwrap_or(full_bounds);
    let size = transformed_size(source_rect);
    let centre_of = |rect: CellRect| (rect.min + rect.max).as_dvec2() / 2.0;
    let transform_point = |corner: Cell, point: Point| {
        centre_of(CellRect::from_min_size(corner, size))
            + transform.apply_to_offset(point - centre_of(source_rect))
    };
    // Four quarter rotations are the identity, because halves are rounded towards zero and each
    // rotation starts from the unclamped result of the previous one.
    let previous_offset = selection
        .clamp_offset
        .filter(|clamp| clamp.rect == source_rect)
        .map_or(Cell::ZERO, |clamp| clamp.offset);
    let desired_corner = source_rect.min - previous_offset + (source_rect.size() - size) / 2;
    let [a, b] = [full_bounds.min, full_bounds.max]
        .map(|cell| round_to_cell(transform_point(desired_corner, cell.as_dvec2())));
    let offset = a.min(b).clamp(Cell::ZERO, max_corner) - a.min(b);
    let corner = desired_corner + offset;
    selection.clamp_offset =
        Some(ClampOffset { rect: CellRect::from_min_size(corner, size), offset });
    let map_point = |point: Point| transform_point(corner, point);

    if let Some((_, tiles)) = lift_tiles(&mut level.map, selection) {
        paste_tiles(level, selection, transform.apply_to_map(&tiles), corner);
    }
    for_each_actor(level, selection, |actor| {
        transform_actor(actor, true, map_point);
        actor.heading =
            angle::compute_bearing(transform.apply_to_offset(angle::to_unit_vector(actor.heading)));
    });
    Ok(())
}

pub fn delete_selection(level: &mut Level, selection: &mut Selection) {
    lift_tiles(&mut level.map, selection);
    actors::remove_actors(level, &std::mem::take(selection).actors);
}

/// Counts of what a resize clips.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClippedCounts {
    /// Walls, bricks and exits, which are removed.
    pub cell_count: usize,
    /// Actors and route points, which are clamped to the map.
    pub point_count: usize,
}

/// Returns the offset that a resize applies to the map's contents.
pub fn compute_resize_offset(old_size: Cell, new_size: Cell, anchor: Cell) -> Cell {
    (new_size - old_size) * anchor / 2
}

/// Resizes the map to `size`. `anchor`, 0 to 2 on each axis, selects the edge or centre that stays
/// fixed.
pub fn resize_map(level: &mut Level, size: Cell, anchor: Cell) -> ClippedCounts {
    let mut map = Map::new(size);
    let offset = compute_resize_offset(level.map.size(), map.size(), anchor);
    map.blit(&level.map, offset);
    let count_non_floor =
        |map: &Map| (map.size().element_product() as usize) - map.count_tiles(Tile::Floor);
    let mut clipped = ClippedCounts {
        cell_count: count_non_floor(&level.map) - count_non_floor(&map),
        point_count: 0,
    };

    let max_position = (map.size() - 1).as_dvec2();
    for actor in level.actors.iter_mut() {
        transform_actor(actor, true, |point| {
            let moved = point + offset.as_dvec2();
            let is_outside = !map.contains(round_to_cell(moved));
            clipped.point_count += usize::from(is_outside);
            if is_outside { moved.clamp(Point::ZERO, max_position) } else { moved }
        });
    }
    let solutions =
        level.lesson.iter_mut().filter_map(|step| step.challenge.as_mut()?.solution.as_mut());
    for point in
        solutions.chain(level.work.answers.values_mut()).flat_map(ChallengeSolution::points_mut)
    {
        *point += offset.as_dvec2();
    }
    level.map = map;
    clipped
}

/// Replaces the level's map. Actors that would overlap a solid tile move to the nearest free cell.
pub fn replace_map(level: &mut Level, map: Map) {
    const MAX_SEARCH_RADIUS: i32 = 32;
    resize_map(level, map.size(), Cell::ZERO);
    let mut occupied = rustc_hash::FxHashSet::default();
    for actor in level.actors.iter_mut() {
        let origin = round_to_cell(actor.at);
        let is_free = |cell: &Cell| !map.is_solid(*cell) && !occupied.contains(cell);
        let find_nearest = |radius| {
            CellRect::from_corners(origin, origin)
                .expanded(radius)
                .cells()
                .filter(is_free)
                .min_by_key(|cell| cell.distance_squared(origin))
        };
        if shape_cast::find_overlap(&map, actor.at, actor.radius.min(0.5)).is_some() {
            actor.at = [1, 2, 4, MAX_SEARCH_RADIUS]
                .into_iter()
                .find_map(find_nearest)
                .unwrap_or(origin)
                .as_dvec2();
        }
        occupied.insert(round_to_cell(actor.at));
    }
    level.map = map;
}

/// Applies `map_point` to the actor's start position and, if `with_routes`, to its route. Results
/// are rounded to 1e-9 to remove floating-point error, as in 0.1 + 3.
pub(super) fn transform_actor(
    actor: &mut Actor,
    with_routes: bool,
    mut map_point: impl FnMut(Point) -> Point,
) {
    let mut map_point = |point: Point| {
        let moved = map_point(point);
        if moved == point { point } else { (moved * 1e9).round() / 1e9 + 0.0 }
    };
    actor.at = map_point(actor.at);
    actor.control_points_mut().filter(|_| with_routes).for_each(|point| *point = map_point(*point));
}

pub fn for_each_actor(
    level: &mut Level,
    selection: &Selection,
    mut change: impl FnMut(&mut Actor),
) {
    for &index in &selection.actors {
        level.actors.get_mut(index).map(&mut change);
    }
}

/// Removes the selected tiles from `map`, and returns their rectangle and the tiles.
pub(super) fn lift_tiles(map: &mut Map, selection: &Selection) -> Option<(CellRect, Map)> {
    let rect = selection.rect?;
    // If the map was painted after the paste, the floating tiles are now part of it.
    if let Some(floating) = selection.floating.as_ref().filter(|floating| floating.map_with == *map)
    {
        *map = floating.map_without.clone();
        return Some((rect, floating.tiles.clone()));
    }
    let tiles = map.cropped(rect);
    map.fill(rect, Tile::Floor);
    Some((rect, tiles))
}

/// Stamps `tiles` onto the map and selects them. They must fit at `corner`.
pub(super) fn paste_tiles(level: &mut Level, selection: &mut Selection, tiles: Map, corner: Cell) {
    let rect = CellRect::from_min_size(corner, tiles.size());
    let map_without = level.map.clone();
    level.map.blit(&tiles, corner);
    selection.rect = Some(rect);
    selection.floating =
        Some(FloatingSelection { tiles, map_without, map_with: level.map.clone() });
}
