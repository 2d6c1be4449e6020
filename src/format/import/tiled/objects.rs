//! Converts Tiled objects to entities, and polylines to their routes.

use rustc_hash::FxHashMap;
use tiled::{Object, ObjectAlignment, ObjectShape, Orientation};

use super::LeafLayer;
use crate::format::Diagnostic;
use crate::format::import::entities::{Entity, EntityKind, floor_to_cell, is_route_label};
use crate::format::import::imported_map::{ImportedMap, check_point_count};
use crate::level::{Cell, CellRect, PatrolMode, Point};

/// The transform from Tiled's pixel coordinates to the level's cells.
pub struct PixelToCell {
    cell_size: Point,
    /// The Tiled cell that becomes the level's origin.
    first_cell: Cell,
    /// The offset of the wall layer, in pixels.
    offset: Point,
    is_isometric: bool,
}

impl PixelToCell {
    pub fn new(map: &tiled::Map, first_cell: Cell, offset: Point) -> Result<Self, Diagnostic> {
        if map.tile_width == 0 || map.tile_height == 0 {
            return Err(Diagnostic::new("`tilewidth` and `tileheight` must be above 0"));
        }
        // An isometric map measures both axes in tile heights.
        let is_isometric = map.orientation == Orientation::Isometric;
        let width = if is_isometric { map.tile_height } else { map.tile_width };
        let cell_size = Point::new(width.into(), map.tile_height.into());
        Ok(Self { cell_size, first_cell, offset, is_isometric })
    }

    /// Transforms `local_point` of `object` to cells from the level's corner.
    fn transform_point(&self, leaf: &LeafLayer, object: &Object, local_point: Point) -> Point {
        let (sin, cos) = libm::sincos(f64::from(object.rotation).to_radians());
        // Layer offsets are in screen space, which is not aligned with an isometric grid.
        let offset = if self.is_isometric { Point::ZERO } else { leaf.offset - self.offset };
        let pixel =
            make_point(object.x, object.y) + Point::new(cos, sin).rotate(local_point) + offset;
        pixel / self.cell_size - self.first_cell.as_dvec2()
    }

    /// Returns two opposite corners of `object`, relative to its origin.
    fn compute_corners(&self, object: &Object) -> (Point, Point) {
        let size = match object.shape {
            ObjectShape::Rect { width, height } => make_point(width, height),
            _ => Point::ZERO,
        };
        let Some(tile) = object.get_tile() else { return (Point::ZERO, size) };
        if self.is_isometric {
            // An isometric tile object is anchored at the near corner of its cell.
            return (-self.cell_size, Point::ZERO);
        }
        let size = if size == Point::ZERO { self.cell_size } else { size };
        let corner = -get_anchor(tile.get_tileset().object_alignment) * size;
        (corner, corner + size)
    }
}

/// Returns the origin of a tile object, as fractions of its width and height.
fn get_anchor(alignment: ObjectAlignment) -> Point {
    use ObjectAlignment::*;
    let anchor_x = match alignment {
        Unspecified | TopLeft | Left | BottomLeft => 0.0,
        Top | Center | Bottom => 0.5,
        TopRight | Right | BottomRight => 1.0,
    };
    let anchor_y = match alignment {
        TopLeft | Top | TopRight => 0.0,
        Left | Center | Right => 0.5,
        Unspecified | BottomLeft | Bottom | BottomRight => 1.0,
    };
    Point::new(anchor_x, anchor_y)
}

fn make_point(x: f32, y: f32) -> Point {
    Point::new(x.into(), y.into())
}

pub fn add_entities(
    layers: &[LeafLayer],
    pixel_to_cell: &PixelToCell,
    imported_map: &mut ImportedMap,
) -> Result<(), Diagnostic> {
    let mut all_entities = Vec::new();
    let mut point_count = 0;
    for leaf in layers {
        let Some(layer) = leaf.layer.as_object_layer() else {
            imported_map.warnings.push(format!("layer {:?}: a picture", leaf.path));
            continue;
        };
        for object in layer.objects() {
            let entity = build_entity(leaf, &object, pixel_to_cell);
            point_count += entity.route.len();
            check_point_count(point_count)?;
            all_entities.push(entity);
        }
    }
    let (routes, point_entities) =
        all_entities.into_iter().partition(|entity| !entity.route.is_empty());
    imported_map.entities = point_entities;
    assign_routes(routes, &mut imported_map.entities);
    Ok(())
}

fn build_entity(leaf: &LeafLayer, object: &Object, pixel_to_cell: &PixelToCell) -> Entity {
    let tile = object.get_tile().and_then(|tile_instance| tile_instance.get_tile());
    let tile_class = tile.as_ref().map_or("", |tile| tile.user_type.as_str());
    let labels = [&object.name, &object.user_type, tile_class, &leaf.layer.name];
    let name = labels[..3].iter().copied().find(|label| !label.is_empty());
    let inferred_kind = EntityKind::from_labels(labels);
    let to_cell_space = |local_point| pixel_to_cell.transform_point(leaf, object, local_point);

    let (corner, opposite_corner) = pixel_to_cell.compute_corners(object);
    let position = floor_to_cell(to_cell_space(corner.midpoint(opposite_corner)));
    let build_route_entity = |points: &[(f32, f32)], repeat| {
        let route: Vec<Cell> =
            points.iter().map(|&(x, y)| floor_to_cell(to_cell_space(make_point(x, y)))).collect();
        // A "Player path" or a "Way to exit" is neither a player nor an exit.
        let kind =
            inferred_kind.filter(|kind| !matches!(kind, EntityKind::Player | EntityKind::Exit));
        let kind = kind.unwrap_or(EntityKind::Neutral);
        let start = route.first().copied().unwrap_or(position);
        Entity { route, repeat, ..Entity::new(name.unwrap_or("Patrol"), kind, start) }
    };
    // A polygon is a route only if a label indicates an enemy or a route; otherwise it marks a
    // region.
    let is_route = || {
        inferred_kind == Some(EntityKind::Enemy) || labels.iter().any(|label| is_route_label(label))
    };
    match &object.shape {
        ObjectShape::Polyline { points } => build_route_entity(points, PatrolMode::BackAndForth),
        ObjectShape::Polygon { points } if is_route() => {
            build_route_entity(points, PatrolMode::Loop)
        }
        ObjectShape::Polygon { .. } => {
            Entity::new(name.unwrap_or("polygon"), EntityKind::Scenery, position)
        }
        ObjectShape::Text { .. } => {
            Entity::new(name.unwrap_or("text"), EntityKind::Scenery, position)
        }
        _ => {
            const MAX_ACTOR_SIZE: f64 = 2.0;
            let is_actor_sized = ((opposite_corner - corner) / pixel_to_cell.cell_size)
                .max_element()
                <= MAX_ACTOR_SIZE;
            let kind = inferred_kind.unwrap_or(if is_actor_sized {
                EntityKind::Neutral
            } else {
                EntityKind::Scenery
            });
            let default_name = match kind {
                EntityKind::Player => "Player",
                EntityKind::Enemy => "Enemy",
                EntityKind::Exit => "Exit",
                EntityKind::Scenery => "unnamed area",
                _ => "Object",
            };
            Entity::new(name.unwrap_or(default_name), kind, position)
                .with_bounds(to_cell_space(corner), to_cell_space(opposite_corner))
        }
    }
}

/// Assigns each route to an entity on or adjacent to its start. An unassigned route becomes a new
/// entity.
fn assign_routes(routes: Vec<Entity>, entities: &mut Vec<Entity>) {
    let can_patrol =
        |entity: &Entity| matches!(entity.kind, EntityKind::Enemy | EntityKind::Neutral);
    let candidates = entities.iter().enumerate().filter(|(_, entity)| can_patrol(entity));
    let mut unassigned: FxHashMap<Cell, usize> =
        candidates.map(|(index, entity)| (entity.position, index)).collect();
    for route_entity in routes {
        let neighbour_offsets = CellRect { min: Cell::NEG_ONE, max: Cell::ONE }.cells();
        let mut nearby_cells = [Cell::ZERO]
            .into_iter()
            .chain(neighbour_offsets)
            .map(|offset| route_entity.position.saturating_add(offset));
        match can_patrol(&route_entity)
            .then(|| nearby_cells.find_map(|cell| unassigned.remove(&cell)))
            .flatten()
        {
            Some(index) => {
                (entities[index].route, entities[index].repeat) =
                    (route_entity.route, route_entity.repeat)
            }
            None => entities.push(route_entity),
        }
    }
}
