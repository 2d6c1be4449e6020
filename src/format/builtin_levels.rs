//! The levels that are built into the program.

use super::Diagnostic;
use crate::level::Level;

/// The menu section that lists a level.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
pub enum LevelCategory {
    Classics,
    /// In teaching order.
    Lessons,
    Behaviours,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BuiltinLevel {
    pub category: LevelCategory,
    /// The path relative to `levels/`, without the extension.
    pub file: &'static str,
    pub text: &'static str,
}

impl BuiltinLevel {
    pub fn parse_level(&self) -> Result<Level, Diagnostic> {
        super::parse_level(self.text)
    }
}

macro_rules! builtin_levels {
    ($($category:ident: [$($file:literal),* $(,)?],)*) => {
        &[$($(BuiltinLevel {
            category: LevelCategory::$category,
            file: $file,
            text: include_str!(concat!("../../levels/", $file, ".ron")),
        },)*)*]
    };
}

/// In menu order. The first is the GUI's default level.
pub const ALL: &[BuiltinLevel] = builtin_levels! {
    Classics: ["shark", "ball", "cursor", "maze", "tanks"],
    Lessons: [
        "lessons/compass",
        "lessons/intervals",
        "lessons/aim-ahead",
        "lessons/u-trap",
        "lessons/a-star",
        "lessons/four-mice",
        "lessons/dog-and-duck",
        "lessons/ghosts",
        "lessons/minotaur",
        "lessons/guard",
        "lessons/turning-circles",
        "lessons/first-script",
        "lessons/beat-direct",
        "lessons/two-cops",
        "lessons/pillar",
    ],
    Behaviours: [
        "behaviours/pursuit-curve",
        "behaviours/aiming",
        "behaviours/apollonius",
        "behaviours/flight",
        "behaviours/four-mice",
        "behaviours/dog-and-duck",
        "behaviours/turning-circles",
        "behaviours/arrive",
        "behaviours/shoal",
        "behaviours/guard",
        "behaviours/grid-lines",
        "behaviours/u-trap",
        "behaviours/a-star",
        "behaviours/four-searches",
        "behaviours/pack",
        "behaviours/ghosts",
        "behaviours/minotaur",
        "behaviours/flee-or-evade",
        "behaviours/perfect",
        "behaviours/script",
    ],
};
