//! The appearance of actors and cells.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

/// An image or a solid colour, serialised as one string.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Appearance {
    Sprite(Sprite),
    Colour(Colour),
    /// A `/`-separated path to a PNG, JPEG or SVG, relative to the level file.
    File(String),
    /// An unknown sprite name. It is preserved, so that saving loses nothing.
    Unknown(String),
}

impl From<String> for Appearance {
    fn from(text: String) -> Self {
        if let Ok(sprite) = text.parse() {
            Self::Sprite(sprite)
        } else if let Ok(colour) = text.parse() {
            Self::Colour(colour)
        } else if text.contains('.') {
            Self::File(text)
        } else {
            Self::Unknown(text)
        }
    }
}

impl From<Appearance> for String {
    fn from(appearance: Appearance) -> Self {
        appearance.to_string()
    }
}

impl fmt::Display for Appearance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Sprite(sprite) => sprite.fmt(f),
            Self::Colour(colour) => colour.fmt(f),
            Self::File(text) | Self::Unknown(text) => f.write_str(text),
        }
    }
}

/// The built-in images.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, EnumString, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum Sprite {
    Shark,
    Fish,
    Ghost,
    Guard,
    Tank,
    Target,
    Player,
    Ball,
    Dot,
    Arrow,
    Mouse,
    Dog,
    Duck,
    Minotaur,
    Reef,
    Grass,
    Sand,
    Stone,
    Hedge,
    Brick,
    Door,
}

impl Sprite {
    /// Returns whether it is drawn for a [`MapLayer`] and not for an actor.
    pub fn is_scenery(self) -> bool {
        use Sprite::*;
        matches!(self, Reef | Grass | Sand | Stone | Hedge | Brick | Door)
    }
}

/// The layers of a map that can have an appearance.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "lowercase")]
#[serde(try_from = "MapLayerName", into = "MapLayerName")]
pub enum MapLayer {
    Background,
    Wall,
    Brick,
    Exit,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct MapLayerName(String);

impl From<MapLayer> for MapLayerName {
    fn from(layer: MapLayer) -> Self {
        Self(layer.to_string())
    }
}

impl TryFrom<MapLayerName> for MapLayer {
    type Error = String;

    fn try_from(MapLayerName(name): MapLayerName) -> Result<Self, String> {
        name.parse().map_err(|_| {
            let name = quote_prefix(&name);
            format!(
                "`looks` has no key {name}; use \"background\", \"wall\", \"brick\" or \"exit\""
            )
        })
    }
}

/// Red, green and blue, written `"#rrggbb"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Colour(pub [u8; 3]);

impl Colour {
    pub const fn from_hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue])
    }
}

impl FromStr for Colour {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.strip_prefix('#')
            .filter(|digits| digits.len() == 6 && !digits.starts_with('+'))
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .map(Self::from_hex)
            .ok_or_else(|| {
                format!("{} is not a colour; write it like \"#ff8800\"", quote_prefix(text))
            })
    }
}

impl TryFrom<String> for Colour {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Colour> for String {
    fn from(colour: Colour) -> Self {
        colour.to_string()
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}

/// The first 64 characters of `text`, quoted. Escaping a huge value would multiply its size.
fn quote_prefix(text: &str) -> String {
    format!("{:?}", format!("{text:.64}"))
}
