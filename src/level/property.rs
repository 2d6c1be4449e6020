use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::Actor;

/// A numeric field of an actor that a sweep or a challenge can vary. It displays as the field's
/// name.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    IntoStaticStr,
    VariantArray,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename = "Dial")]
pub enum NumericProperty {
    Speed,
    Interval,
    Delay,
    Heading,
    Radius,
    TurnRate,
    Accel,
    Sight,
    View,
    Spacing,
}

impl NumericProperty {
    /// Returns whether the value is an integer number of ticks.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Interval | Self::Delay)
    }

    /// Returns `None` if the property is an unset limit.
    pub fn get(self, actor: &Actor) -> Option<f64> {
        match self {
            Self::Speed => Some(actor.speed),
            Self::Interval => Some(actor.interval.into()),
            Self::Delay => Some(actor.delay.into()),
            Self::Heading => Some(actor.heading),
            Self::Radius => Some(actor.radius),
            Self::TurnRate => actor.turn_rate,
            Self::Accel => actor.accel,
            Self::Sight => actor.sight,
            Self::View => Some(actor.view),
            Self::Spacing => Some(actor.spacing),
        }
    }

    pub fn set(self, actor: &mut Actor, value: f64) {
        match self {
            Self::Speed => actor.speed = value,
            Self::Interval => actor.interval = value as u32,
            Self::Delay => actor.delay = value as u32,
            Self::Heading => actor.heading = value,
            Self::Radius => actor.radius = value,
            Self::TurnRate => actor.turn_rate = Some(value),
            Self::Accel => actor.accel = Some(value),
            Self::Sight => actor.sight = Some(value),
            Self::View => actor.view = value,
            Self::Spacing => actor.spacing = value,
        }
    }
}
