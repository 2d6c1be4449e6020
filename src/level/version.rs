//! The `version` field of level and replay files.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::serde_helpers::deserialize_integer;

/// The format version that this build writes, and the newest that it reads.
pub const VERSION: u32 = 2;

/// Deserialises from any version up to [`VERSION`], and serialises as [`VERSION`]. It stores no
/// number, because each version only adds to the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormatVersion;

impl Serialize for FormatVersion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(VERSION)
    }
}

impl<'de> Deserialize<'de> for FormatVersion {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match deserialize_integer::<D, u32>(deserializer)? {
            0 => {
                Err(de::Error::custom(format!("there is no version 0; write `version: {VERSION}`")))
            }
            1..=VERSION => Ok(Self),
            newer => Err(de::Error::custom(format!(
                "this file is version {newer}, and this Chaselab reads up to version {VERSION}; \
                 update Chaselab to open it"
            ))),
        }
    }
}
