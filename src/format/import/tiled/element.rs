//! The subset of a Tiled file that an import uses, with the names of the XML format.

use std::fmt::{self, Write};

use super::{tmj, tmx};
use crate::format::Diagnostic;
use crate::format::import::entities::sanitise_label;
use crate::level::limits;

const ATTRIBUTES: &[&str] = &[
    "compression",
    "encoding",
    "firstgid",
    "gid",
    "height",
    "id",
    "name",
    "objectalignment",
    "offsetx",
    "offsety",
    "orientation",
    "points",
    "rotation",
    "source",
    "template",
    "tileheight",
    "tilewidth",
    "type",
    "width",
    "x",
    "y",
];

#[derive(Default)]
pub struct Element {
    pub tag: &'static str,
    attributes: Vec<(&'static str, Box<str>)>,
    pub children: Vec<Element>,
    /// The tile data of a layer or a chunk, as base64 or CSV.
    pub data: String,
}

impl Element {
    pub fn new(tag: &'static str) -> Self {
        Self { tag, ..Self::default() }
    }

    /// Parses `text` as XML or JSON, depending on its first character.
    pub fn parse(text: &str, tag: &'static str) -> Result<Self, Diagnostic> {
        let parse_format =
            if text.trim_start().starts_with('<') { tmx::parse_xml } else { tmj::parse_json };
        parse_format(text, tag)
    }

    /// Returns `tag` as a static string if the import uses such children of this element.
    pub fn find_child_tag(&self, tag: &str) -> Option<&'static str> {
        let allowed_tags: &[&str] = match self.tag {
            "map" => &["tileset", "layer", "objectgroup", "imagelayer", "group"],
            "group" => &["layer", "objectgroup", "imagelayer", "group"],
            "layer" => &["chunk"],
            "objectgroup" => &["object"],
            "object" => &["point", "polyline", "polygon", "text"],
            "template" => &["tileset", "object"],
            "tileset" => &["tile"],
            _ => &[],
        };
        allowed_tags.iter().copied().find(|known| *known == tag)
    }

    /// Returns the key under which the attribute `name` is stored, if the import uses it.
    pub fn find_attribute_key(name: &str) -> Option<&'static str> {
        // Only Tiled 1.9 uses `class`.
        let name = if name == "class" { "type" } else { name };
        ATTRIBUTES.iter().copied().find(|known| *known == name)
    }

    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(name, _)| *name == key).map(|(_, value)| &**value)
    }

    pub fn set_attribute(&mut self, key: &'static str, value: &str) -> Result<(), String> {
        /// Escaping a value for the `tiled` crate can make it six times as long.
        const MAX_BYTES: usize = 4096;
        const MAX_POINTS_BYTES: usize = 32 << 20;
        let value = if matches!(key, "name" | "type") {
            sanitise_label(value)
        } else {
            value.trim().into()
        };
        let max_bytes = if key == "points" { MAX_POINTS_BYTES } else { MAX_BYTES };
        if value.len() > max_bytes {
            return Err(format!("`{key}` is longer than the limit of {max_bytes} bytes"));
        }
        self.remove_attribute(key);
        self.attributes.push((key, value.into()));
        Ok(())
    }

    pub fn remove_attribute(&mut self, key: &str) {
        self.attributes.retain(|(name, _)| *name != key);
    }

    /// Returns the tile layers in file order.
    pub fn collect_tile_layers(&self) -> Vec<&Self> {
        match self.tag {
            "layer" => vec![self],
            "map" | "group" => self.children.iter().flat_map(Self::collect_tile_layers).collect(),
            _ => Vec::new(),
        }
    }

    /// Defaults for attributes that the `tiled` crate requires and the import does not use.
    fn default_attributes(&self) -> &'static [(&'static str, &'static str)] {
        match self.tag {
            "map" => &[("version", "1.0"), ("orientation", "orthogonal")],
            "layer" => &[("width", "0"), ("height", "0")],
            "tileset" if self.attribute("source").is_none() => {
                &[("tilecount", "0"), ("columns", "1"), ("tilewidth", "1"), ("tileheight", "1")]
            }
            _ => &[],
        }
    }
}

/// Formats the element as XML, without tile data.
impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "<{}", self.tag)?;
        let explicit = self.attributes.iter().map(|(key, value)| (*key, &**value));
        let defaults = self
            .default_attributes()
            .iter()
            .copied()
            .filter(|(key, _)| self.attribute(key).is_none());
        for (key, value) in explicit.chain(defaults) {
            write!(f, " {key}=\"{}\"", quick_xml::escape::escape(value))?;
        }
        // The `tiled` crate drops everything after a tileset reference unless its tag is
        // self-closing.
        if self.attribute("source").is_some() && self.tag == "tileset" {
            return f.write_str("/>");
        }
        f.write_char('>')?;
        self.children
            .iter()
            .filter(|child| child.tag != "chunk")
            .try_for_each(|child| child.fmt(f))?;
        write!(f, "</{}>", self.tag)
    }
}

/// Limits the size and depth of an element tree, to bound heap and stack use.
#[derive(Default)]
pub struct ParseLimits {
    element_count: usize,
    layer_count: usize,
    tileset_count: usize,
    object_count: usize,
}

impl ParseLimits {
    pub fn count_element(&mut self, tag: &str, depth: usize) -> Result<(), String> {
        const MAX_ELEMENTS: usize = 400_000;
        const MAX_DEPTH: usize = 24;
        /// Each layer stores the names of all of its groups.
        const MAX_LAYERS: usize = 10_000;
        /// The `tiled` crate searches the tilesets linearly for each tile object.
        const MAX_TILESETS: usize = 2000;
        if depth > MAX_DEPTH {
            return Err(format!("it nests deeper than the limit of {MAX_DEPTH}"));
        }
        increment_count(&mut self.element_count, MAX_ELEMENTS, "parts")?;
        match tag {
            "layer" | "objectgroup" | "imagelayer" | "group" => {
                increment_count(&mut self.layer_count, MAX_LAYERS, "layers")
            }
            "tileset" => increment_count(&mut self.tileset_count, MAX_TILESETS, "tilesets"),
            "object" => increment_count(&mut self.object_count, limits::MAX_ACTORS, "objects"),
            _ => Ok(()),
        }
    }
}

fn increment_count(count: &mut usize, max_count: usize, plural: &str) -> Result<(), String> {
    *count += 1;
    if *count > max_count {
        return Err(format!("it has more {plural} than the limit of {max_count}"));
    }
    Ok(())
}
