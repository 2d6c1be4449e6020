//! Supplies the `tiled` crate with a map, its tilesets and its templates. Unreadable ones are
//! replaced by placeholders.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use super::element::Element;
use crate::format::import::{SourceFiles, extension};
use crate::format::{Diagnostic, files};
use crate::level::limits;

/// Returns the map, and a warning for each resource that could not be read.
pub fn load_map(path: &Path, root: &Element) -> Result<(tiled::Map, BTreeSet<String>), Diagnostic> {
    load_and_list_resources(path, root, &mut BTreeSet::new())
}

impl SourceFiles {
    /// Adds every tileset and template that loading the map at `path` requests.
    pub(in crate::format::import) fn add_tiled_resources(&mut self, path: &Path, text: &str) {
        let mut requested_paths = BTreeSet::new();
        if let Ok(root) = Element::parse(text, "map") {
            _ = load_and_list_resources(path, &root, &mut requested_paths);
        }
        self.paths.extend(requested_paths);
    }
}

fn load_and_list_resources(
    path: &Path,
    root: &Element,
    requested_paths: &mut BTreeSet<PathBuf>,
) -> Result<(tiled::Map, BTreeSet<String>), Diagnostic> {
    let mut try_load = |remaining_bytes| {
        let resources = ResourceLoader {
            map: Some(root.to_string()),
            remaining_bytes,
            warnings: BTreeSet::new(),
            requested_paths: &mut *requested_paths,
        };
        let mut loader = tiled::Loader::with_reader(resources);
        let map = loader.load_tmx_map(path)?;
        Ok((map, loader.into_inner().1.warnings))
    };
    // The error may be in a tileset or a template, so retry without them.
    try_load(limits::MAX_FILE_BYTES).or_else(|_| try_load(0)).map_err(|error: tiled::Error| {
        Diagnostic::new(format!("cannot read this as a Tiled map: {error}"))
    })
}

struct ResourceLoader<'a> {
    /// The map's XML, which is the first resource requested.
    map: Option<String>,
    /// The bytes that may still be read.
    remaining_bytes: u64,
    warnings: BTreeSet<String>,
    requested_paths: &'a mut BTreeSet<PathBuf>,
}

impl tiled::ResourceReader for ResourceLoader<'_> {
    type Resource = Cursor<String>;
    type Error = Infallible;

    fn read_from(&mut self, path: &Path) -> Result<Cursor<String>, Infallible> {
        Ok(Cursor::new(self.map.take().unwrap_or_else(|| self.read_resource_or_placeholder(path))))
    }
}

impl ResourceLoader<'_> {
    fn read_resource_or_placeholder(&mut self, path: &Path) -> String {
        self.requested_paths.insert(path.to_owned());
        let is_template = matches!(extension(path).as_str(), "tx" | "tj");
        let tag = if is_template { "template" } else { "tileset" };
        self.read_resource(path, tag).unwrap_or_else(|| {
            let name = path.file_name().unwrap_or_default();
            let reason = if path.exists() { "unreadable" } else { "missing" };
            self.warnings.insert(format!("the {tag} {name:?}: {reason}"));
            let mut placeholder = Element::new(tag);
            placeholder.children.extend(is_template.then(|| Element::new("object")));
            placeholder.to_string()
        })
    }

    fn read_resource(&mut self, path: &Path, tag: &'static str) -> Option<String> {
        /// Every object that uses a template gets a copy.
        const MAX_TEMPLATE_BYTES: usize = 2048;
        let length = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
        self.remaining_bytes = self.remaining_bytes.checked_sub(length)?;
        let mut root = Element::parse(&files::read_text(path).ok()?, tag).ok()?;
        // Tiled never nests templates, and a nested template could refer to itself.
        root.children.iter_mut().for_each(|child| child.remove_attribute("template"));
        Some(root.to_string()).filter(|xml| tag != "template" || xml.len() <= MAX_TEMPLATE_BYTES)
    }
}
