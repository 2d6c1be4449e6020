//! The overwrite check that the CLI and the GUI both make before they write an output.

use std::path::{Path, PathBuf};

use super::{FileKind, files, images};
use crate::level::Level;

/// Why an output must not be written to a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OutputConflict {
    /// The path resolves to this input, which must never be overwritten.
    Input(PathBuf),
    /// The path resolves to this image of the level, which must never be overwritten.
    Image(PathBuf),
    /// The path resolves to a file that may be overwritten only after confirmation.
    Protected(FileKind),
}

/// The input files of an output.
#[derive(Clone, Debug, Default)]
pub struct OutputGuard {
    inputs: Vec<PathBuf>,
    images: Vec<PathBuf>,
}

impl OutputGuard {
    pub fn new(inputs: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { inputs: inputs.into_iter().collect(), images: Vec::new() }
    }

    /// Also guards the images of `level`, whose paths are relative to `asset_directory`.
    pub fn with_images(mut self, level: &Level, asset_directory: &Path) -> Self {
        self.images.extend(images::list_images(level, asset_directory));
        self
    }

    /// Follows symbolic and hard links.
    pub fn find_conflict(&self, output: &Path) -> Option<OutputConflict> {
        let find_output = |paths: &[PathBuf]| {
            paths.iter().find(|path| files::is_same_file(path, output)).cloned()
        };
        if let Some(input) = find_output(&self.inputs) {
            return Some(OutputConflict::Input(input));
        }
        if let Some(image) = find_output(&self.images) {
            return Some(OutputConflict::Image(image));
        }
        FileKind::from_path(output)
            .filter(|kind| kind.is_protected())
            .map(OutputConflict::Protected)
    }
}
