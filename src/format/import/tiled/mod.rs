//! Tiled maps, as XML or JSON: <https://doc.mapeditor.org/en/stable/reference/tmx-map-format/>.
//!
//! Either is first reduced to an [`Element`] tree of bounded size. The `tiled` crate interprets its
//! layers, objects, templates and tilesets. The crate never receives tile data, which it would
//! decompress without limit; `tile_data` decodes only the wall layer.

mod element;
mod objects;
mod resources;
mod tile_data;
mod tmj;
mod tmx;

use std::path::Path;

use tiled::{LayerType, Orientation};

use super::entities::sanitise_label;
use super::imported_map::ImportedMap;
use super::{ImportError, ImportOptions};
use crate::format::Diagnostic;
use crate::level::{Map, Point};
use element::Element;
use objects::PixelToCell;

/// A layer that is not a group.
struct LeafLayer<'map> {
    layer: tiled::Layer<'map>,
    /// `Group/Layer`.
    path: String,
    /// In pixels, including the offsets of its groups.
    offset: Point,
}

pub fn read_tiled(
    path: &Path,
    text: String,
    options: &ImportOptions,
) -> Result<ImportedMap, ImportError> {
    let root = Element::parse(&text, "map")?;
    drop(text);
    if options.level.is_some() {
        return Err(Diagnostic::new("a Tiled map has no levels to choose").into());
    }
    let (map, resource_warnings) = resources::load_map(path, &root)?;
    if matches!(map.orientation, Orientation::Staggered | Orientation::Hexagonal) {
        let error =
            format!("the map is {}, and only square cells can be imported", map.orientation);
        return Err(Diagnostic::new(error).into());
    }
    let (tile_layers, other_layers): (Vec<_>, Vec<_>) =
        flatten_layers(map.layers(), "", Point::ZERO)
            .into_iter()
            .partition(|leaf| leaf.layer.as_tile_layer().is_some());
    let names: Vec<String> = tile_layers.iter().map(|leaf| leaf.path.clone()).collect();
    let layer_elements = root.collect_tile_layers();
    let bounds = tile_data::compute_bounds(&map, &layer_elements)?;
    let wall_layer_index = options.select_wall_layer(&names, |_| false)?;
    let wall_layer =
        wall_layer_index.and_then(|index| tile_layers.get(index).zip(layer_elements.get(index)));

    let mut imported_map = ImportedMap::new(match wall_layer {
        Some((leaf, element)) => tile_data::decode_walls(element, bounds)
            .map_err(|cause| Diagnostic::new(format!("the layer {:?} {cause}", leaf.path)))?,
        None => Map::new(bounds.size()),
    });
    imported_map.warn_about_ignored_layers(&names, wall_layer_index);
    imported_map.warnings.extend(resource_warnings);
    let offset = wall_layer.map_or(Point::ZERO, |(leaf, _)| leaf.offset);
    objects::add_entities(
        &other_layers,
        &PixelToCell::new(&map, bounds.min, offset)?,
        &mut imported_map,
    )?;
    Ok(imported_map)
}

fn flatten_layers<'map>(
    layers: impl Iterator<Item = tiled::Layer<'map>>,
    path_prefix: &str,
    offset: Point,
) -> Vec<LeafLayer<'map>> {
    let flatten_layer = |layer: tiled::Layer<'map>| {
        let name = Some(sanitise_label(&layer.name)).filter(|name| !name.is_empty());
        let path = format!("{path_prefix}{}", name.as_deref().unwrap_or("Layer"));
        let offset = offset + Point::new(layer.offset_x.into(), layer.offset_y.into());
        match layer.layer_type() {
            LayerType::Group(group_layer) => {
                flatten_layers(group_layer.layers(), &format!("{path}/"), offset)
            }
            _ => vec![LeafLayer { layer, path, offset }],
        }
    };
    layers.flat_map(flatten_layer).collect()
}
