//! The clipboard representation of a selection.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::transform::FitError;
use super::{Selection, actors, transform};
use crate::format::{RonDocument, asset_paths};
use crate::level::{
    Actor, Appearance, Cell, CellRect, Level, Map, NameAllocator, bounded, limits, round_to_cell,
};

/// Clipboard content. Actor positions are relative to its top-left corner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clip {
    /// The top-left corner in the source level.
    #[serde(default)]
    from: (i32, i32),
    /// The directory that its image paths are relative to.
    #[serde(rename = "folder", default, skip_serializing_if = "Option::is_none")]
    asset_directory: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    map: Option<Map>,
    #[serde(default, with = "bounded")]
    actors: Vec<Actor>,
}

impl RonDocument for Clip {
    const HEADER: &'static str = "Clip";
}

impl Clip {
    pub fn copy(level: &Level, selection: &Selection, asset_directory: &Path) -> Option<Self> {
        let corner =
            selection.rect.or_else(|| transform::compute_bounds(level, selection, false))?.min;
        let mut actors: Vec<Actor> =
            selection.actors.iter().filter_map(|&index| level.actors.get(index).cloned()).collect();
        actors.iter_mut().for_each(|actor| {
            transform::transform_actor(actor, true, |point| point - corner.as_dvec2())
        });
        let has_images = actors.iter().any(|actor| matches!(actor.look, Some(Appearance::File(_))));
        Some(Self {
            from: corner.into(),
            asset_directory: std::path::absolute(asset_directory).ok().filter(|_| has_images),
            map: transform::lift_tiles(&mut level.map.clone(), selection).map(|(_, tiles)| tiles),
            actors,
        })
    }

    /// Pastes with the top-left corner at `position` or, if `None`, one cell diagonally from the
    /// source corner, and selects the result. Copies get unique names, and a copy chases the copy
    /// of its target.
    pub fn paste(
        &self,
        level: &mut Level,
        selection: &mut Selection,
        position: Option<Cell>,
        asset_directory: &Path,
    ) -> Result<(), FitError> {
        if level.actors.len() + self.actors.len() > limits::MAX_ACTORS {
            return Err(FitError::ActorLimit);
        }
        let bounds = self.compute_bounds()?;
        transform::check_fit(&level.map, bounds.size())?;
        let requested = position.unwrap_or(Cell::from(self.from).saturating_add(Cell::ONE));
        let corner = requested.clamp(-bounds.min, level.map.size() - 1 - bounds.max);

        let mut actors = self.actors.clone();
        let mut name_allocator = NameAllocator::from_actors(&level.actors);
        let mut renamed: FxHashMap<String, String> = FxHashMap::default();
        let teams: FxHashSet<&str> =
            level.actors.iter().filter_map(|actor| actor.team.as_deref()).collect();
        for actor in &mut actors {
            // A copy joins the team of the same name, if `level` has one.
            if let Some(team) = actor.team.as_mut().filter(|team| !teams.contains(team.as_str())) {
                *team = renamed
                    .entry(team.clone())
                    .or_insert_with(|| name_allocator.allocate_name(team))
                    .clone();
            }
            let name = name_allocator.allocate_name(&actor.name);
            renamed.insert(std::mem::replace(&mut actor.name, name.clone()), name);
        }
        let targets: Vec<Option<String>> =
            actors.iter_mut().map(|actor| actor.chases.take()).collect();
        let missing =
            actors::find_unresolved_names(level, targets.iter().filter_map(Option::as_deref));
        for (actor, target) in actors.iter_mut().zip(&targets) {
            actor.chases = target.as_ref().and_then(|name| {
                renamed.get(name).or((!missing.contains(name.as_str())).then_some(name)).cloned()
            });
            transform::transform_actor(actor, true, |point| point + corner.as_dvec2());
            if let (Some(appearance), Some(source_directory)) =
                (&mut actor.look, &self.asset_directory)
            {
                asset_paths::rebase_appearance(appearance, source_directory, asset_directory);
            }
        }

        *selection = Selection::from_actors(actors::add_actors(level, actors));
        if let Some(tiles) = &self.map {
            transform::paste_tiles(level, selection, tiles.clone(), corner);
        }
        Ok(())
    }

    /// Returns the bounding rectangle of its tiles, start positions and routes, relative to its
    /// corner.
    fn compute_bounds(&self) -> Result<CellRect, FitError> {
        let mut bounds = self.map.as_ref().map(Map::bounds);
        for actor in &self.actors {
            for &point in std::iter::once(&actor.at).chain(actor.control_points()) {
                if !point.is_finite() || point.abs().max_element() > limits::MAX_MAP_SIZE.into() {
                    return Err(FitError::SideLimit);
                }
                let rect = CellRect::from_corners(round_to_cell(point), round_to_cell(point));
                bounds = Some(bounds.map_or(rect, |bounds| bounds.union(rect)));
            }
        }
        Ok(bounds.unwrap_or(CellRect::from_corners(Cell::ZERO, Cell::ZERO)))
    }
}
