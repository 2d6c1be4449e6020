//! Validates appearances.

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use strum::VariantArray;

use super::IssueCollector;
use crate::format::image_loader;
use crate::level::{
    ActorField, Appearance, Colour, FieldPath, Level, Sprite, suggest_similar_name,
};

/// Image paths are relative to `directory`.
pub fn check_appearances(level: &Level, directory: &Path, issues: &mut IssueCollector) {
    let map_appearances =
        level.looks.iter().map(|(&layer, appearance)| (FieldPath::Look(layer), appearance));
    let actor_appearances = level.actors.iter().enumerate().filter_map(|(index, actor)| {
        Some((FieldPath::Actor(index, ActorField::Look), actor.look.as_ref()?))
    });
    let mut seen = FxHashSet::default();
    // Keyed by canonical path, so that a file is decoded once even if several paths refer to it.
    let mut load_errors = FxHashMap::default();
    for (field_path, appearance) in
        map_appearances.chain(actor_appearances).filter(|(_, appearance)| seen.insert(*appearance))
    {
        match appearance {
            Appearance::Sprite(_) | Appearance::Colour(_) => {}
            Appearance::File(file) => {
                let path = directory.join(file);
                let load_error = load_errors
                    .entry(path.canonicalize().unwrap_or_else(|_| path.clone()))
                    .or_insert_with(|| image_loader::load_image(&path, 16).err());
                if let Some(error) = load_error {
                    issues.add_warning(field_path, || {
                        format!("the picture {file:?} is missing or unusable: {}", error.message)
                    });
                }
            }
            Appearance::Unknown(name) => {
                issues.add_warning(field_path, || describe_unknown_appearance(name))
            }
        }
    }
}

fn describe_unknown_appearance(name: &str) -> String {
    if name.starts_with('#') {
        return name.parse::<Colour>().err().unwrap_or_default();
    }
    let sprite_names: Vec<&str> = Sprite::VARIANTS.iter().map(<&str>::from).collect();
    let fix = suggest_similar_name(name, sprite_names.iter().copied()).unwrap_or_else(|| {
        format!("give a file with its extension, or one of {}", sprite_names.join(", "))
    });
    format!("no built-in picture is called {name:?}; {fix}")
}
