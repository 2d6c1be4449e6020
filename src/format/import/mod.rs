//! Imports other tools' maps as levels. Each reader produces an [`ImportedMap`], and `entities`
//! adds the actors.

mod bitmap;
mod entities;
mod grid;
mod imported_map;
mod json;
mod ldtk;
mod moving_ai;
mod options;
mod pacman;
mod text_rows;
mod tiled;

use std::path::{Path, PathBuf};

use super::Diagnostic;
use super::files::get_extension as extension;
use crate::level::Level;
use imported_map::ImportedMap;
pub use options::{ImportOptions, ImportPrompt};

/// In lower case.
pub const EXTENSIONS: &[&str] = &[
    "map", "tmx", "tmj", "ldtk", "ldtkl", "json", "lay", "txt", "csv", "tsv", "png", "jpg", "jpeg",
    "svg",
];

#[derive(Clone, Debug, PartialEq)]
pub struct ImportResult {
    pub level: Level,
    /// One line for each part of the source that was not imported, with the reason.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ImportError {
    #[error(transparent)]
    Failed(#[from] Diagnostic),
    /// Prompt the user, then import again with one of `options` set in the [`ImportOptions`].
    #[error("{} Choose from {}", prompt.message(), options::format_names(options))]
    SelectionRequired { prompt: ImportPrompt, options: Vec<String> },
}

/// A map's file, and the tilesets, templates and external LDtk levels that it refers to.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceFiles {
    pub paths: Vec<PathBuf>,
}

impl SourceFiles {
    /// Lists the source files of the map at `path`. An unreadable map has no references.
    pub fn from_path(path: &Path) -> Self {
        let mut sources = Self { paths: vec![path.to_owned()] };
        if let Ok(Some((editor, text))) = read_editor_file(path) {
            match editor {
                MapEditor::Tiled => sources.add_tiled_resources(path, &text),
                MapEditor::Ldtk => sources.add_ldtk_levels(path, &text),
            }
        }
        sources
    }
}

/// The editors whose maps have layers, and can span several files.
enum MapEditor {
    Tiled,
    Ldtk,
}

/// Returns `None`, without reading it, for a file of any other format.
fn read_editor_file(path: &Path) -> Result<Option<(MapEditor, String)>, Diagnostic> {
    let read_text = || super::files::read_text(path);
    Ok(match extension(path).as_str() {
        "tmx" | "tmj" => Some((MapEditor::Tiled, read_text()?)),
        "ldtk" | "ldtkl" => Some((MapEditor::Ldtk, read_text()?)),
        // Both editors once saved under this name.
        "json" => {
            let text = read_text()?;
            let is_ldtk = text.contains("\"layerInstances\"");
            Some((if is_ldtk { MapEditor::Ldtk } else { MapEditor::Tiled }, text))
        }
        _ => None,
    })
}

pub fn is_importable(path: &Path) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

pub fn import_map(path: &Path, options: &ImportOptions) -> Result<ImportResult, ImportError> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    read_map(path, options).and_then(|imported_map| Ok(imported_map.into_result(&name)?)).map_err(
        |error| match error {
            ImportError::Failed(error) => error.with_file(path).into(),
            prompt_error => prompt_error,
        },
    )
}

fn read_map(path: &Path, options: &ImportOptions) -> Result<ImportedMap, ImportError> {
    match read_editor_file(path)? {
        Some((MapEditor::Tiled, text)) => return tiled::read_tiled(path, text, options),
        Some((MapEditor::Ldtk, text)) => return ldtk::read_ldtk(path, &text, options),
        None => {}
    }
    let read_text = || super::files::read_text(path);
    let imported_map = match extension(path).as_str() {
        "map" => moving_ai::read_moving_ai(&read_text()?)?,
        "lay" => pacman::read_pacman(&read_text()?)?,
        "txt" | "csv" | "tsv" => grid::read_grid(&read_text()?)?,
        "png" | "jpg" | "jpeg" | "svg" => bitmap::read_bitmap(path)?,
        _ => {
            let known_extensions = EXTENSIONS.join(", .");
            let error = format!(
                "cannot import this kind of file; its name must end in .{known_extensions}"
            );
            return Err(Diagnostic::new(error).into());
        }
    };
    if *options != ImportOptions::default() {
        return Err(Diagnostic::new("this kind of file has no layers or levels to choose").into());
    }
    Ok(imported_map)
}
