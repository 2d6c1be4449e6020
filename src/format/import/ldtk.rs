//! LDtk projects and their separate level files: <https://ldtk.io/json>.

use std::fmt;
use std::path::Path;

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::entities::{Entity, EntityKind, floor_to_cell, is_route_label, sanitise_label};
use super::imported_map::{ImportedMap, check_actor_count, validate_size};
use super::{ImportError, ImportOptions, SourceFiles, json};
use crate::format::{Diagnostic, files};
use crate::level::{Map, Point, Tile};

const MAX_LEVELS: usize = 10_000;
/// Summed over the entities of one level.
const MAX_TAGS: usize = 1_000_000;

#[derive(Deserialize)]
struct Project {
    /// Empty where the project has `worlds`.
    levels: Vec<LdtkLevel>,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
struct World {
    identifier: String,
    levels: Vec<LdtkLevel>,
}

/// An LDtk level.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LdtkLevel {
    identifier: String,
    /// Absent where they are in the file `external_rel_path`.
    layer_instances: Option<Vec<Layer>>,
    external_rel_path: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Layer {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    kind: LayerKind,
    #[serde(rename = "__cWid")]
    width: i64,
    #[serde(rename = "__cHei")]
    height: i64,
    #[serde(rename = "__gridSize")]
    grid_size: std::num::NonZeroU32,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: f64,
    #[serde(default)]
    int_grid_csv: Vec<IntGridCell>,
    #[serde(default)]
    grid_tiles: Vec<TileInstance>,
    #[serde(default)]
    auto_layer_tiles: Vec<TileInstance>,
    #[serde(default)]
    entity_instances: Vec<EntityInstance>,
}

#[derive(Deserialize, PartialEq)]
enum LayerKind {
    IntGrid,
    Entities,
    Tiles,
    AutoLayer,
}

#[derive(Deserialize)]
#[serde(from = "u32")]
struct IntGridCell(bool);

impl From<u32> for IntGridCell {
    fn from(value: u32) -> Self {
        Self(value != 0)
    }
}

#[derive(Deserialize)]
struct TileInstance {
    px: [f64; 2],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EntityInstance {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__grid")]
    grid: [f64; 2],
    #[serde(rename = "__pivot", default)]
    pivot: [f64; 2],
    #[serde(rename = "__tags", default)]
    tags: Vec<Box<str>>,
    px: [f64; 2],
    #[serde(default)]
    width: f64,
    #[serde(default)]
    height: f64,
    #[serde(default)]
    field_instances: Vec<FieldInstance>,
}

#[derive(Deserialize)]
struct FieldInstance {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__value")]
    points: GridPoints,
}

pub fn read_ldtk(
    path: &Path,
    text: &str,
    options: &ImportOptions,
) -> Result<ImportedMap, ImportError> {
    let (names, mut levels) = parse_levels(path, text)?;
    let level = levels.swap_remove(options.select_level(&names)?);
    let name = sanitise_label(&level.identifier);
    let mut layers = load_layers(path, level)?;
    // Each entity reads its layer's name, which may be huge.
    layers.iter_mut().for_each(|layer| layer.name = sanitise_label(&layer.name));
    let (entity_layers, tile_layers): (Vec<_>, Vec<_>) =
        layers.into_iter().partition(|layer| layer.kind == LayerKind::Entities);

    let layer_names: Vec<String> = tile_layers.iter().map(|layer| layer.name.clone()).collect();
    let wall_layer_index = options
        .select_wall_layer(&layer_names, |index| tile_layers[index].kind == LayerKind::IntGrid)?;
    let reference_layer =
        wall_layer_index.map(|index| &tile_layers[index]).or(entity_layers.first());
    let reference_layer = reference_layer
        .ok_or_else(|| Diagnostic::new(format!("the level {name:?} has no layers")))?;

    let mut imported_map =
        ImportedMap { name: Some(name), ..ImportedMap::new(reference_layer.to_map()?) };
    imported_map.warn_about_ignored_layers(&layer_names, wall_layer_index);
    check_actor_count(entity_layers.iter().map(|layer| layer.entity_instances.len()).sum())?;
    let entities = entity_layers.iter().flat_map(|layer| &layer.entity_instances);
    if entities.map(|entity| entity.tags.len()).sum::<usize>() > MAX_TAGS {
        return Err(
            Diagnostic::new(format!("the level has over the limit of {MAX_TAGS} tags")).into()
        );
    }
    for layer in &entity_layers {
        imported_map.entities.extend(
            layer.entity_instances.iter().map(|entity| entity.to_entity(layer, reference_layer)),
        );
    }
    Ok(imported_map)
}

impl SourceFiles {
    /// Adds the file of every external level of the project at `path`.
    pub(super) fn add_ldtk_levels(&mut self, path: &Path, text: &str) {
        let (_, levels) = parse_levels(path, text).unwrap_or_default();
        let relative_paths = levels.into_iter().filter_map(|level| level.external_rel_path);
        self.paths.extend(
            relative_paths
                .map(|relative_path| files::get_parent_directory(path).join(relative_path)),
        );
    }
}

/// Returns the selectable names and the levels of every world.
fn parse_levels(path: &Path, text: &str) -> Result<(Vec<String>, Vec<LdtkLevel>), Diagnostic> {
    let project = if super::extension(path) == "ldtkl" {
        Project { levels: vec![parse_level(text)?], worlds: Vec::new() }
    } else {
        serde_json::from_str(text)
            .map_err(|error| json::describe_error(&error, "an LDtk project"))?
    };
    let world_level_count: usize = project.worlds.iter().map(|world| world.levels.len()).sum();
    if project.levels.len() + world_level_count > MAX_LEVELS {
        return Err(Diagnostic::new(format!(
            "the project has over the limit of {MAX_LEVELS} levels"
        )));
    }
    let root_levels =
        project.levels.into_iter().map(|level| (sanitise_label(&level.identifier), level));
    let world_levels = project.worlds.into_iter().flat_map(|World { identifier, levels }| {
        let world = sanitise_label(&identifier);
        levels
            .into_iter()
            .map(move |level| (format!("{world}/{}", sanitise_label(&level.identifier)), level))
    });
    Ok(root_levels.chain(world_levels).unzip())
}

fn parse_level(text: &str) -> Result<LdtkLevel, Diagnostic> {
    serde_json::from_str(text).map_err(|error| json::describe_error(&error, "an LDtk level"))
}

fn load_layers(project_path: &Path, level: LdtkLevel) -> Result<Vec<Layer>, Diagnostic> {
    let (None, Some(relative_path)) = (&level.layer_instances, &level.external_rel_path) else {
        return Ok(level.layer_instances.unwrap_or_default());
    };
    let path = files::get_parent_directory(project_path).join(relative_path);
    if !path.is_file() {
        return Err(Diagnostic::new(format!(
            "the level {:?} is kept in {relative_path:?}, which is missing; \
             copy the project together with its directory of levels",
            level.identifier
        )));
    }
    let level = parse_level(&files::read_text(&path)?).map_err(|error| error.with_file(&path))?;
    Ok(level.layer_instances.unwrap_or_default())
}

impl Layer {
    /// Returns a map with a wall in every non-empty cell.
    fn to_map(&self) -> Result<Map, Diagnostic> {
        let size = validate_size(self.width, self.height)?;
        if self.kind != LayerKind::IntGrid {
            let mut map = Map::new(size);
            for tile in self.grid_tiles.iter().chain(&self.auto_layer_tiles) {
                map.set(floor_to_cell(Point::from(tile.px) / self.cell_size() + 0.5), Tile::Wall);
            }
            return Ok(map);
        }
        let actual = self.int_grid_csv.len();
        let expected = size.element_product() as usize;
        if actual != expected {
            return Err(Diagnostic::new(format!(
                "the layer {:?} has {actual} values in `intGridCsv` but {expected} cells; \
                 open and save the project in a recent LDtk",
                self.name
            )));
        }
        Ok(Map::from_fn(size, |cell| {
            match self.int_grid_csv[(cell.y * size.x + cell.x) as usize] {
                IntGridCell(true) => Tile::Wall,
                IntGridCell(false) => Tile::Floor,
            }
        }))
    }

    /// The side of a cell, in pixels.
    fn cell_size(&self) -> f64 {
        self.grid_size.get().into()
    }

    fn offset(&self) -> Point {
        Point::new(self.offset_x, self.offset_y)
    }
}

impl EntityInstance {
    /// The grids of `entity_layer` and `wall_layer` need not match.
    fn to_entity(&self, entity_layer: &Layer, wall_layer: &Layer) -> Entity {
        let to_cell_space = |pixel: Point| {
            (pixel + entity_layer.offset() - wall_layer.offset()) / wall_layer.cell_size()
        };
        let to_cell = |grid_point: Point| {
            floor_to_cell(to_cell_space((grid_point + 0.5) * entity_layer.cell_size()))
        };
        let labels = self.tags.iter().map(|tag| &**tag);
        let kind = EntityKind::from_labels(
            [self.name.as_str()].into_iter().chain(labels).chain([entity_layer.name.as_str()]),
        );
        let mut entity =
            Entity::new(&self.name, kind.unwrap_or(EntityKind::Neutral), to_cell(self.grid.into()));
        if let Some(route) = self.field_instances.iter().find(|field| field.is_route()) {
            let waypoints = route.points.0.iter().map(|&point| to_cell(point));
            entity.route = [entity.position].into_iter().chain(waypoints).collect();
        }
        let size = Point::new(self.width, self.height);
        let corner = Point::from(self.px) - Point::from(self.pivot) * size;
        entity.with_bounds(to_cell_space(corner), to_cell_space(corner + size))
    }
}

impl FieldInstance {
    fn is_route(&self) -> bool {
        !self.points.0.is_empty() && (self.kind == "Array<Point>" || is_route_label(&self.name))
    }
}

/// The grid points in a field's value, which may be of any type. The rest of the value is
/// discarded.
#[derive(Default)]
struct GridPoints(Vec<Point>);

impl<'de> Deserialize<'de> for GridPoints {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

macro_rules! holds_no_points {
    ($($visit:ident($($scalar:ty)?)),*) => {$(
        fn $visit<E: de::Error>(self $(, _: $scalar)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for GridPoints {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a field's value")
    }

    holds_no_points!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut values: A) -> Result<Self, A::Error> {
        while let Some(Self(points)) = values.next_element()? {
            self.0.extend(points);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self, A::Error> {
        let mut x = None;
        let mut y = None;
        while let Some(key) = fields.next_key::<String>()? {
            match key.as_str() {
                "cx" => x = fields.next_value()?,
                "cy" => y = fields.next_value()?,
                _ => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        Ok(Self(x.zip(y).map(Point::from).into_iter().collect()))
    }
}
