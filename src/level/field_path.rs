//! Paths to the fields of a level, for locating validation issues.

use strum::{IntoStaticStr, VariantArray};

use super::{Cell, MapLayer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldPath {
    Map,
    /// One cell of the map.
    Cell(Cell),
    Turns,
    TicksPerSecond,
    Look(MapLayer),
    /// The list as a whole.
    Actors,
    Actor(usize, ActorField),
    Step(usize, StepField),
    Work,
}

/// It displays as its name in the level file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum ActorField {
    Name,
    At,
    Heading,
    Look,
    Motion,
    Speed,
    Interval,
    Delay,
    Radius,
    TurnRate,
    Accel,
    Behaviour,
    Chases,
    Sight,
    View,
    Idle,
    Spacing,
    WhenCaught,
    Gun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum StepField {
    Say,
    Select,
    Run,
    Ask,
    Challenge,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::{Actor, LessonStep};

    fn has_field<T: serde::de::DeserializeOwned>(name: &str) -> bool {
        let error = ron::from_str::<T>(&format!("({name}: ?)")).err().unwrap();
        !matches!(error.code, ron::Error::NoSuchStructField { .. })
    }

    #[test]
    fn field_names_match_serde_keys() {
        assert!(ActorField::VARIANTS.iter().all(|field| has_field::<Actor>(field.into())));
        assert!(StepField::VARIANTS.iter().all(|field| has_field::<LessonStep>(field.into())));
        assert!(!has_field::<Actor>("say") && !has_field::<LessonStep>("speed"));
    }
}
