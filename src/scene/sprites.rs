//! Selects the image for an actor or tile, and loads its pixels.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use image::RgbaImage;

use crate::format::{Diagnostic, image_loader};
use crate::level::{Actor, Appearance, Behaviour, Colour, Point, Sprite};

const CHASER_COLOUR: Colour = Colour::from_hex(0x6cc0ff);
const PREY_COLOUR: Colour = Colour::from_hex(0xffa04d);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ImageSource {
    Sprite(Sprite, Colour),
    /// A user's image path, relative to the asset directory, with the fallback sprite and colour to
    /// use if it cannot be read.
    File(Arc<str>, Sprite, Colour),
}

/// Returns the actor's own colour, or else the default for a chaser or prey.
pub fn get_actor_colour(actor: &Actor) -> Colour {
    match (actor.colour, &actor.look) {
        (Some(colour), _) | (None, &Some(Appearance::Colour(colour))) => colour,
        _ if actor.is_chaser() => CHASER_COLOUR,
        _ => PREY_COLOUR,
    }
}

fn get_default_sprite(actor: &Actor) -> Sprite {
    match &actor.behaviour {
        _ if actor.gun.is_some() => Sprite::Tank,
        _ if actor.is_player() => Sprite::Player,
        Behaviour::Ghost(_) => Sprite::Ghost,
        _ if actor.is_chaser() => Sprite::Arrow,
        Behaviour::Still => Sprite::Target,
        _ => Sprite::Dot,
    }
}

impl ImageSource {
    pub fn from_actor(actor: &Actor) -> Self {
        Self::from_appearance(
            actor.look.as_ref(),
            get_default_sprite(actor),
            get_actor_colour(actor),
        )
    }

    pub fn from_appearance(
        appearance: Option<&Appearance>,
        fallback: Sprite,
        colour: Colour,
    ) -> Self {
        match appearance {
            Some(Appearance::Sprite(sprite)) => Self::Sprite(*sprite, colour),
            Some(Appearance::File(path)) => Self::File(path.as_str().into(), fallback, colour),
            Some(Appearance::Colour(_) | Appearance::Unknown(_)) | None => {
                Self::Sprite(fallback, colour)
            }
        }
    }

    pub fn with_colour(self, colour: Colour) -> Self {
        match self {
            Self::Sprite(sprite, _) => Self::Sprite(sprite, colour),
            Self::File(path, fallback, _) => Self::File(path, fallback, colour),
        }
    }

    /// Returns the image's x and y axes for an actor with direction `facing`. Source images face
    /// east.
    pub fn compute_axes(&self, facing: Point) -> [Point; 2] {
        use Sprite::*;
        let flip_sign = if facing.x < -1e-9 { -1.0 } else { 1.0 };
        match self {
            Self::Sprite(Tank | Guard | Mouse | Arrow | Player | Dot, _) => [facing, facing.perp()],
            // A side view, so it is mirrored instead of being rotated upside down.
            Self::Sprite(Shark | Fish, _) | Self::File(..) => [facing, facing.perp() * flip_sign],
            Self::Sprite(Dog | Duck | Ghost, _) => [Point::X * flip_sign, Point::Y],
            Self::Sprite(..) => [Point::X, Point::Y],
        }
    }

    /// Returns the SVG of the built-in sprite, which for a file is its fallback.
    pub fn to_svg(&self) -> Cow<'static, str> {
        let (Self::Sprite(sprite, colour) | Self::File(_, sprite, colour)) = self;
        match get_sprite_svg(*sprite) {
            svg if sprite.is_scenery() => svg.into(),
            svg => svg.replace("currentColor", &colour.to_string()).into(),
        }
    }

    /// Loads the image. An unreadable file gives its fallback sprite here, and is reported by
    /// validation.
    pub fn load_pixels(
        &self,
        asset_directory: &Path,
        longest_side: u32,
    ) -> Result<RgbaImage, Diagnostic> {
        let rasterise_builtin = || image_loader::rasterise_svg(&self.to_svg(), longest_side);
        match self {
            Self::Sprite(..) => rasterise_builtin(),
            Self::File(path, ..) => {
                image_loader::load_image(&asset_directory.join(&**path), longest_side)
                    .or_else(|_| rasterise_builtin())
            }
        }
    }
}

pub fn icon_svg() -> &'static str {
    include_str!("../../assets/icon.svg")
}

fn get_sprite_svg(sprite: Sprite) -> &'static str {
    macro_rules! files {
        ($($variant:ident $file:literal)*) => {
            match sprite {
                $(Sprite::$variant => include_str!(concat!("../../assets/sprites/", $file, ".svg")),)*
            }
        };
    }
    files! {
        Shark "shark" Fish "fish" Ghost "ghost" Guard "guard" Tank "tank" Target "target"
        Player "player" Ball "ball" Dot "dot" Arrow "arrow" Mouse "mouse" Dog "dog" Duck "duck"
        Minotaur "minotaur" Reef "reef" Grass "grass" Sand "sand" Stone "stone" Hedge "hedge"
        Brick "brick" Door "door"
    }
}
