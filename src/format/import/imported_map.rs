//! The intermediate form between a format's reader and a level.

use super::ImportResult;
use super::entities::{self, Entity, EntityKind};
use crate::format::Diagnostic;
use crate::level::{Cell, Level, Map, limits};

pub struct ImportedMap {
    /// The level's name, if the file specifies one.
    pub name: Option<String>,
    pub map: Map,
    pub entities: Vec<Entity>,
    pub warnings: Vec<String>,
}

impl ImportedMap {
    pub fn new(map: Map) -> Self {
        Self { name: None, map, entities: Vec::new(), warnings: Vec::new() }
    }

    /// Adds a warning for each tile layer in `names` except the one at `wall_layer_index`.
    pub fn warn_about_ignored_layers(&mut self, names: &[String], wall_layer_index: Option<usize>) {
        let ignored_layers =
            names.iter().enumerate().filter(|(index, _)| Some(*index) != wall_layer_index);
        self.warnings
            .extend(ignored_layers.map(|(_, name)| format!("layer {name:?}: not the wall layer")));
    }

    pub fn into_result(mut self, file_name: &str) -> Result<ImportResult, Diagnostic> {
        const MAX_WARNINGS: usize = 100;
        check_actor_count(self.entities.len())?;
        check_point_count(self.entities.iter().map(|entity| entity.route.len()).sum())?;
        check_exit_area(&self.entities, &self.map)?;
        let mut level = Level::new(self.map);
        level.name = self.name.unwrap_or_else(|| file_name.to_owned());
        entities::add_actors(&mut level, self.entities, &mut self.warnings);
        if self.warnings.len() > MAX_WARNINGS {
            let omitted_count = self.warnings.drain(MAX_WARNINGS - 1..).count();
            self.warnings.push(format!("{omitted_count} more things"));
        }
        Ok(ImportResult { level, warnings: self.warnings })
    }
}

/// Returns `width` and `height` as a map size, or an error if either is out of range.
pub fn validate_size(width: i64, height: i64) -> Result<Cell, Diagnostic> {
    let max_side = limits::MAX_MAP_SIZE;
    if width.min(height) < 1 {
        Err(Diagnostic::new("the map has no cells"))
    } else if width.max(height) > max_side.into() {
        Err(Diagnostic::new(format!(
            "the map is {width} × {height} cells, over the limit of {max_side} × {max_side}"
        )))
    } else {
        Ok(Cell::new(width as i32, height as i32))
    }
}

pub fn check_actor_count(count: usize) -> Result<(), Diagnostic> {
    if count > limits::MAX_ACTORS {
        let limit = limits::MAX_ACTORS;
        return Err(Diagnostic::new(format!("the map has over the limit of {limit} actors")));
    }
    Ok(())
}

/// `point_count` is the total over all routes.
pub fn check_point_count(point_count: usize) -> Result<(), Diagnostic> {
    if point_count > limits::MAX_POINTS {
        let limit = limits::MAX_POINTS;
        return Err(Diagnostic::new(format!("the map has over the limit of {limit} route points")));
    }
    Ok(())
}

/// Exits may overlap, so the size of `map` does not bound the cells that they cover in total.
fn check_exit_area(entities: &[Entity], map: &Map) -> Result<(), Diagnostic> {
    const MAX_CELLS: i64 = (limits::MAX_MAP_SIZE * limits::MAX_MAP_SIZE) as i64;
    let exits = entities.iter().filter(|entity| entity.kind == EntityKind::Exit);
    let cell_counts = exits.map(|exit| i64::from(exit.get_exit_rect(map).size().element_product()));
    if cell_counts.sum::<i64>() > MAX_CELLS {
        let message = format!("the exits cover over the limit of {MAX_CELLS} cells in total");
        return Err(Diagnostic::new(message));
    }
    Ok(())
}
