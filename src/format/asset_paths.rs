//! Rebases image paths when a level moves to another directory.

use std::path::Path;

use super::{files, platform};
use crate::level::{Appearance, Level};

/// Returns `level` with its image paths rebased from `old_directory` to `new_directory`.
pub fn rebase_level(level: &Level, old_directory: &Path, new_directory: &Path) -> Level {
    let mut level = level.clone();
    let has_image_file =
        |actor: &crate::level::Actor| matches!(actor.look, Some(Appearance::File(_)));
    if old_directory != new_directory {
        level
            .looks
            .values_mut()
            .for_each(|appearance| rebase_appearance(appearance, old_directory, new_directory));
        if level.actors.iter().any(has_image_file) {
            level
                .actors
                .iter_mut()
                .filter_map(|actor| actor.look.as_mut())
                .for_each(|appearance| rebase_appearance(appearance, old_directory, new_directory));
        }
    }
    level
}

pub fn rebase_appearance(look: &mut Appearance, old_directory: &Path, new_directory: &Path) {
    if let Appearance::File(path) = look {
        *path = make_relative_path(&old_directory.join(&path), new_directory);
    }
}

/// Returns the `/`-separated path of `file` relative to `directory`. A path on another drive stays
/// absolute.
pub fn make_relative_path(file: &Path, directory: &Path) -> String {
    // `..` is relative to a symbolic link's target, so links must be resolved first.
    let file = files::resolve_directory(file);
    let path = pathdiff::diff_paths(&file, platform::resolve_path(directory)).unwrap_or(file);
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
