//! Serde adapters for level files: `7` instead of `7.0`, and defaults omitted.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Appearance, MapLayer, Point, bounded, limits};

/// Generates a module for each field, with the `default` and `is_default` functions that serde
/// needs.
macro_rules! defaults {
    ($($field:ident: $kind:ty = $value:expr;)*) => {$(
        #[allow(dead_code, unused_imports)]
        mod $field {
            use super::*;
            pub fn default() -> $kind {
                $value
            }
            pub fn is_default(value: &$kind) -> bool {
                *value == default()
            }
        }
    )*};
}
pub(super) use defaults;

pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

struct CompactNumber(f64);

impl Serialize for CompactNumber {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let integer = self.0 as i32;
        if f64::from(integer) == self.0 {
            serializer.serialize_i32(integer)
        } else {
            serializer.serialize_f64(self.0)
        }
    }
}

pub fn serialize_number<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    CompactNumber(*value).serialize(serializer)
}

pub fn serialize_optional_number<S: Serializer>(
    value: &Option<f64>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    value.map(CompactNumber).serialize(serializer)
}

pub mod point {
    use super::*;

    pub fn serialize<S: Serializer>(point: &Point, serializer: S) -> Result<S::Ok, S::Error> {
        (CompactNumber(point.x), CompactNumber(point.y)).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Point, D::Error> {
        <(f64, f64)>::deserialize(deserializer).map(Point::from)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct CompactPoint(#[serde(with = "point")] Point);

impl bounded::Element for CompactPoint {
    const MAX_COUNT: usize = limits::MAX_POINTS;
    const PLURAL: &'static str = "points";
}

pub mod optional_point {
    use super::*;

    pub fn serialize<S: Serializer>(
        point: &Option<Point>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        point.map(CompactPoint).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<Point>, D::Error> {
        Ok(Option::<CompactPoint>::deserialize(deserializer)?.map(|point| point.0))
    }
}

pub mod points {
    use super::*;

    pub fn serialize<S: Serializer>(points: &[Point], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(points.iter().copied().map(CompactPoint))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Point>, D::Error> {
        let points: Vec<CompactPoint> = bounded::deserialize(deserializer)?;
        Ok(points.into_iter().map(|point| point.0).collect())
    }
}

/// Deserialises a non-negative integer, accepting `5.0` as well as `5`.
pub fn deserialize_integer<'de, D: Deserializer<'de>, T: TryFrom<u64>>(
    deserializer: D,
) -> Result<T, D::Error> {
    struct IntegerVisitor;

    impl Visitor<'_> for IntegerVisitor {
        type Value = u64;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a whole number, 0 or more,")
        }

        fn visit_u64<E>(self, value: u64) -> Result<u64, E> {
            Ok(value)
        }

        fn visit_f64<E: de::Error>(self, value: f64) -> Result<u64, E> {
            let integer = value as u64;
            (integer as f64 == value && integer < 1 << 53)
                .then_some(integer)
                .ok_or_else(|| E::invalid_value(de::Unexpected::Float(value), &self))
        }
    }

    let value = deserializer.deserialize_any(IntegerVisitor)?;
    T::try_from(value)
        .map_err(|_| de::Error::custom(format!("{value} is too large; use a smaller number")))
}

/// Rejects a duplicate key, where a plain map would keep the last value.
pub fn deserialize_appearances<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<MapLayer, Appearance>, D::Error> {
    struct AppearancesVisitor;

    impl<'de> Visitor<'de> for AppearancesVisitor {
        type Value = BTreeMap<MapLayer, Appearance>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a look for each surface")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
            let mut appearances = BTreeMap::new();
            while let Some(layer) = entries.next_key()? {
                if appearances.contains_key(&layer) {
                    let message = format!("the look of \"{layer}\" is given twice; remove one");
                    return Err(de::Error::custom(message));
                }
                appearances.insert(layer, entries.next_value()?);
            }
            Ok(appearances)
        }
    }

    deserializer.deserialize_map(AppearancesVisitor)
}
