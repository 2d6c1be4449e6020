//! The image files that a level uses.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use super::platform::resolve_path;
use crate::level::{Appearance, Level};

/// Returns the path of each image once. An SVG adds none, since it is drawn without reading the
/// files that it refers to.
pub fn list_images(level: &Level, asset_directory: &Path) -> BTreeSet<PathBuf> {
    let actor_appearances = level.actors.iter().filter_map(|actor| actor.look.as_ref());
    let names =
        level.looks.values().chain(actor_appearances).filter_map(|appearance| match appearance {
            Appearance::File(name) => Some(name),
            _ => None,
        });
    let names: BTreeSet<&String> = names.collect();
    names.into_iter().map(|name| asset_directory.join(name)).collect()
}

/// Returns the resolved paths of those `images` that exist outside `level_directory`. A level that
/// has no file has no directory, so all its images are external.
pub fn find_external_images(
    images: impl IntoIterator<Item = PathBuf>,
    level_directory: Option<&Path>,
) -> BTreeSet<PathBuf> {
    let level_directory = level_directory.map(resolve_path);
    let is_internal = |image: &Path| {
        let relative = level_directory.as_ref().and_then(|root| image.strip_prefix(root).ok());
        // `..` remains where the system cannot resolve a path.
        relative.is_some_and(|path| {
            path.components().all(|component| component != Component::ParentDir)
        })
    };
    let existing = images.into_iter().filter(|image| image.exists());
    existing.map(|image| resolve_path(&image)).filter(|image| !is_internal(image)).collect()
}
