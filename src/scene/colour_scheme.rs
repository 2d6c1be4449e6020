//! The scene's colours. Chasers are blue and prey orange, a pair that is distinguishable for
//! colour-blind viewers and on a low-contrast projector.

use crate::level::{Appearance, Colour, Level, MapLayer};

/// A colour with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RgbaColour(pub [u8; 4]);

impl RgbaColour {
    pub const TRANSPARENT: Self = Self([0; 4]);

    pub const fn from_hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue, 255])
    }

    pub fn with_opacity(self, opacity: f64) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (f64::from(alpha) * opacity) as u8])
    }

    /// Interpolates linearly towards `other` by `fraction`.
    pub fn lerp(self, other: Self, fraction: f64) -> Self {
        let blend = |i: usize| {
            (f64::from(self.0[i]) * (1.0 - fraction) + f64::from(other.0[i]) * fraction) as u8
        };
        Self(std::array::from_fn(blend))
    }

    pub fn is_light(self) -> bool {
        let [red, green, blue, _] = self.0.map(u32::from);
        2 * red + 7 * green + blue > 1400
    }

    /// Samples a gradient from bright yellow (`fraction` 0) to dark blue (1), which is also legible
    /// in greyscale.
    pub fn from_gradient(fraction: f64) -> Self {
        const STOPS: [u32; 5] = [0xfbe354, 0x7cc96a, 0x2a9d94, 0x35649c, 0x3f2f7a];
        let position = fraction.clamp(0.0, 1.0) * (STOPS.len() - 1) as f64;
        let lower_index = (position as usize).min(STOPS.len() - 2);
        Self::from_hex(STOPS[lower_index])
            .lerp(Self::from_hex(STOPS[lower_index + 1]), position - lower_index as f64)
    }

    pub fn to_colour(self) -> Colour {
        let [red, green, blue, _] = self.0;
        Colour([red, green, blue])
    }
}

impl From<Colour> for RgbaColour {
    fn from(Colour([red, green, blue]): Colour) -> Self {
        Self([red, green, blue, 255])
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourScheme {
    /// The colour outside the map.
    pub background: RgbaColour,
    pub floor: RgbaColour,
    pub wall: RgbaColour,
    pub brick: RgbaColour,
    pub exit: RgbaColour,
    pub text: RgbaColour,
    pub muted_text: RgbaColour,
    pub accent: RgbaColour,
    pub catch: RgbaColour,
    pub theory: RgbaColour,
    /// One for each comparison run.
    pub comparisons: [RgbaColour; 6],
}

impl ColourScheme {
    pub const DARK: Self = Self {
        background: RgbaColour::from_hex(0x12161c),
        floor: RgbaColour::from_hex(0x1c2735),
        wall: RgbaColour::from_hex(0x66748c),
        brick: RgbaColour::from_hex(0xb5654a),
        exit: RgbaColour::from_hex(0x40bd87),
        text: RgbaColour::from_hex(0xeef2f8),
        muted_text: RgbaColour::from_hex(0x939fb3),
        accent: RgbaColour::from_hex(0x6cc0ff),
        catch: RgbaColour::from_hex(0xff6b81),
        theory: RgbaColour::from_hex(0xffe066),
        comparisons: [
            RgbaColour::from_hex(0xd9a0ff),
            RgbaColour::from_hex(0x4fe0b0),
            RgbaColour::from_hex(0xf5e65c),
            RgbaColour::from_hex(0xff8a80),
            RgbaColour::from_hex(0xf2f2f2),
            RgbaColour::from_hex(0x8f9bff),
        ],
    };

    pub const LIGHT: Self = Self {
        background: RgbaColour::from_hex(0xe4e9f1),
        floor: RgbaColour::from_hex(0xfdfeff),
        wall: RgbaColour::from_hex(0x56647d),
        brick: RgbaColour::from_hex(0xc06a4b),
        exit: RgbaColour::from_hex(0x2aa874),
        text: RgbaColour::from_hex(0x172030),
        muted_text: RgbaColour::from_hex(0x566379),
        accent: RgbaColour::from_hex(0x1769d6),
        catch: RgbaColour::from_hex(0xd6264a),
        theory: RgbaColour::from_hex(0x9a5b00),
        comparisons: [
            RgbaColour::from_hex(0xa64fd9),
            RgbaColour::from_hex(0x009e73),
            RgbaColour::from_hex(0xb39500),
            RgbaColour::from_hex(0xd5483a),
            RgbaColour::from_hex(0x4a4a4a),
            RgbaColour::from_hex(0x4a54d9),
        ],
    };

    /// Returns the scheme that contrasts with the level's own background. Background images are
    /// assumed to be dark.
    pub fn adapt_to_level(&self, level: &Level) -> Self {
        match level.looks.get(&MapLayer::Background) {
            None | Some(Appearance::Unknown(_)) => *self,
            Some(Appearance::Colour(colour)) if RgbaColour::from(*colour).is_light() => Self::LIGHT,
            Some(_) => Self::DARK,
        }
    }

    pub fn comparison_colour(&self, index: usize) -> RgbaColour {
        self.comparisons[index % self.comparisons.len()]
    }

    /// Returns an actor's `colour` for lines, darkened if both it and the floor are light.
    pub fn line_colour(&self, colour: Colour) -> RgbaColour {
        let rgba = RgbaColour::from(colour);
        if self.floor.is_light() && rgba.is_light() {
            rgba.lerp(RgbaColour::from_hex(0x102040), 0.3)
        } else {
            rgba
        }
    }
}
