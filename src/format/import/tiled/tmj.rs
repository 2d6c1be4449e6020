//! Parses Tiled's JSON format, which has the same content as its XML in a slightly different
//! structure.

use std::fmt::{self, Write};

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::element::{Element, ParseLimits};
use crate::format::Diagnostic;
use crate::format::import::json;

pub fn parse_json(text: &str, tag: &'static str) -> Result<Element, Diagnostic> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let root = ElementSeed { tag, depth: 0, parse_limits: &mut ParseLimits::default() }
        .deserialize(&mut deserializer);
    root.and_then(|root| deserializer.end().map(|()| root))
        .map_err(|error| json::describe_error(&error, &format!("a Tiled {tag}")))
}

/// Reads a JSON object as an element.
struct ElementSeed<'a> {
    tag: &'static str,
    depth: usize,
    parse_limits: &'a mut ParseLimits,
}

impl ElementSeed<'_> {
    fn create_child_seed(&mut self, tag: &'static str) -> ElementSeed<'_> {
        ElementSeed { tag, depth: self.depth + 1, parse_limits: self.parse_limits }
    }
}

#[derive(Deserialize)]
struct Vertex {
    x: f32,
    y: f32,
}

impl<'de> DeserializeSeed<'de> for ElementSeed<'_> {
    type Value = Element;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Element, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for ElementSeed<'_> {
    type Value = Element;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a {}", self.tag)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Element, A::Error> {
        self.parse_limits.count_element(self.tag, self.depth).map_err(de::Error::custom)?;
        let mut element = Element::new(self.tag);
        while let Some(name) = fields.next_key::<String>()? {
            let children = &mut element.children;
            // A key may repeat, and each of these adds a child.
            if matches!(name.as_str(), "text" | "point" | "polyline" | "polygon") {
                self.parse_limits.count_element(&name, self.depth).map_err(de::Error::custom)?;
            }
            let mut read_list =
                |tag| fields.next_value_seed(ElementListSeed(self.create_child_seed(tag)));
            match name.as_str() {
                "layers" => children.extend(read_list("layer")?),
                "objects" => children.extend(read_list("object")?),
                "chunks" => children.extend(read_list("chunk")?),
                "tilesets" => children.extend(read_list("tileset")?),
                "tiles" => children.extend(read_list("tile")?),
                "object" => {
                    children.push(fields.next_value_seed(self.create_child_seed("object"))?)
                }
                "tileset" => {
                    children.push(fields.next_value_seed(self.create_child_seed("tileset"))?)
                }
                "text" => {
                    children.push(fields.next_value().map(|IgnoredAny| Element::new("text"))?)
                }
                "point" => {
                    children.extend(fields.next_value::<bool>()?.then(|| Element::new("point")))
                }
                "polyline" => {
                    children.push(build_shape_element("polyline", &fields.next_value::<Vec<_>>()?)?)
                }
                "polygon" => {
                    children.push(build_shape_element("polygon", &fields.next_value::<Vec<_>>()?)?)
                }
                "data" => fields.next_value_seed(TextSeed(&mut element.data))?,
                // A layer's `type` is its kind, so its `class` must not overwrite it.
                "class" if self.tag == "layer" => _ = fields.next_value::<IgnoredAny>()?,
                other => match Element::find_attribute_key(other) {
                    Some(key) => {
                        let mut value = String::new();
                        fields.next_value_seed(TextSeed(&mut value))?;
                        element.set_attribute(key, &value).map_err(de::Error::custom)?;
                    }
                    None => _ = fields.next_value::<IgnoredAny>()?,
                },
            }
        }
        if self.tag == "layer" {
            let kind = element
                .attribute("type")
                .and_then(|kind| Element::new("group").find_child_tag(kind));
            element.tag = kind.unwrap_or("layer");
        }
        let mut children = std::mem::take(&mut element.children);
        children.retain(|child| element.find_child_tag(child.tag).is_some());
        // In XML, tilesets come before whatever uses them.
        children.sort_by_key(|child| child.tag != "tileset");
        element.children = children;
        Ok(element)
    }
}

fn build_shape_element<E: de::Error>(tag: &'static str, vertices: &[Vertex]) -> Result<Element, E> {
    let mut points = String::new();
    for Vertex { x, y } in vertices {
        _ = write!(points, "{x:?},{y:?} ");
    }
    let mut element = Element::new(tag);
    element.set_attribute("points", &points).map_err(E::custom)?;
    Ok(element)
}

/// Reads a list of elements.
struct ElementListSeed<'a>(ElementSeed<'a>);

impl<'de> DeserializeSeed<'de> for ElementListSeed<'_> {
    type Value = Vec<Element>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ElementListSeed<'_> {
    type Value = Vec<Element>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a list of {}s", self.0.tag)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<Self::Value, A::Error> {
        let ElementSeed { tag, depth, parse_limits } = self.0;
        std::iter::from_fn(|| {
            sequence.next_element_seed(ElementSeed { tag, depth, parse_limits }).transpose()
        })
        .collect()
    }

    /// Before Tiled 1.2, a tileset stored its tiles in an object keyed by ID.
    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let ElementSeed { tag, depth, parse_limits } = self.0;
        let mut elements = Vec::new();
        while let Some(id) = entries.next_key::<String>()? {
            let mut element = entries.next_value_seed(ElementSeed { tag, depth, parse_limits })?;
            element.set_attribute("id", &id).map_err(de::Error::custom)?;
            elements.push(element);
        }
        Ok(elements)
    }
}

/// Appends a string, a number or a list of numbers to a `String`, in its XML representation.
struct TextSeed<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for TextSeed<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for TextSeed<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string, a number or a list of whole numbers")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.0.write_str(text).map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<(), E> {
        write!(self.0, "{number}").map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<(), E> {
        write!(self.0, "{number}").map_err(E::custom)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<(), E> {
        write!(self.0, "{number}").map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sequence: A) -> Result<(), A::Error> {
        while let Some(gid) = sequence.next_element::<u32>()? {
            write!(self.0, "{gid},").map_err(de::Error::custom)?;
        }
        Ok(())
    }
}
