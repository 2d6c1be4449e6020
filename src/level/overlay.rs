use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// A layer of the picture that can be hidden. Each comment is the sentence that users read.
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
    strum::IntoStaticStr,
    strum::EnumMessage,
    strum::VariantArray,
)]
pub enum Overlay {
    /// Grid lines and rulers
    Grid,
    /// Where each actor has been
    Trails,
    /// Arrows from each chaser to its target
    Arrows,
    /// The future paths and the outcome. Hide it to let a class guess first
    Preview,
    /// The selected actor's thinking
    Why,
    /// What the mathematics predicts, where this set-up fits a known result
    Theory,
}

pub type Overlays = BTreeSet<Overlay>;

impl Overlay {
    /// The overlays that are displayed by default.
    pub fn default_set() -> Overlays {
        [Self::Grid, Self::Trails, Self::Arrows, Self::Preview, Self::Why].into()
    }
}
