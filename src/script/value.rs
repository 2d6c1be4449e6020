//! Script values as plain data that can be compared, hashed and displayed.

use std::fmt;
use std::sync::Arc;

use rhai::{Dynamic, INT};

use super::builtins::{PROPERTIES, ScriptActor};
use super::limits;
use super::math::to_script_number;

/// The `memory` value that persists between a script's decisions. Clones share it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ScriptState(Option<Arc<ScriptValue>>);

impl ScriptState {
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Returns the approximate memory usage in bytes.
    pub fn estimate_bytes(&self) -> usize {
        self.0.as_deref().map_or(0, ScriptValue::estimate_bytes)
    }

    pub(super) fn to_dynamic(&self) -> Dynamic {
        self.0.as_deref().map_or_else(|| rhai::Map::new().into(), ScriptValue::to_dynamic)
    }

    pub(super) fn store(&mut self, memory: &Dynamic) -> Result<(), String> {
        let value = ScriptValue::from_dynamic(memory, 0)
            .map_err(|description| format!("`memory` cannot hold {description}"))?;
        if value.estimate_bytes() > limits::MAX_MEMORY_BYTES {
            return Err(format!(
                "`memory` has grown past the limit of {} KB",
                limits::MAX_MEMORY_BYTES >> 10
            ));
        }
        let value = Some(value).filter(|value| *value != ScriptValue::Map(Vec::new()));
        if self.0.as_deref() != value.as_ref() {
            self.0 = value.map(Arc::new);
        }
        Ok(())
    }
}

impl fmt::Display for ScriptState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = self.0.as_deref().map_or("#{}".into(), ScriptValue::to_string);
        f.write_str(&crate::i18n::numbers::truncate_text(&text))
    }
}

/// Returns whether `a` and `b` are deeply equal. 1 equals 1.0.
pub fn are_equal(a: &Dynamic, b: &Dynamic) -> bool {
    matches!((ScriptValue::from_dynamic(a, 0), ScriptValue::from_dynamic(b, 0)), (Ok(a), Ok(b)) if a == b)
}

/// Formats `value` as `say` displays it.
pub fn format_value(value: &Dynamic) -> String {
    match ScriptValue::from_dynamic(value, 0) {
        Ok(ScriptValue::String(text)) => text,
        Ok(ScriptValue::Char(character)) => character.into(),
        Ok(value) => value.to_string(),
        Err(description) => description,
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
enum ScriptValue {
    Unit,
    Bool(bool),
    Int(INT),
    /// Stored as bytes, so that NaN equals itself.
    Float([u8; 8]),
    Char(char),
    String(String),
    Array(Vec<ScriptValue>),
    Map(Vec<(String, ScriptValue)>),
}

impl ScriptValue {
    /// The error describes the value that cannot be converted to plain data.
    fn from_dynamic(value: &Dynamic, depth: usize) -> Result<Self, String> {
        let convert_child = |value: &Dynamic| Self::from_dynamic(value, depth + 1);
        Ok(if depth > limits::MAX_NESTING_DEPTH {
            return Err(format!(
                "arrays or maps nested more than {} deep",
                limits::MAX_NESTING_DEPTH
            ));
        } else if let Ok(integer) = value.as_int() {
            Self::Int(integer)
        } else if let Ok(float) = value.as_float() {
            to_script_number(float).as_int().map_or(Self::Float(float.to_le_bytes()), Self::Int)
        } else if let Ok(map) = value.as_map_ref() {
            let entries =
                map.iter().map(|(key, value)| Ok((key.to_string(), convert_child(value)?)));
            Self::Map(entries.collect::<Result<_, String>>()?)
        } else if let Ok(array) = value.as_array_ref() {
            Self::Array(array.iter().map(convert_child).collect::<Result<_, _>>()?)
        } else if let Ok(text) = value.as_immutable_string_ref() {
            Self::String(text.to_string())
        } else if let Ok(boolean) = value.as_bool() {
            Self::Bool(boolean)
        } else if let Ok(character) = value.as_char() {
            Self::Char(character)
        } else if value.is_unit() {
            Self::Unit
        } else if let Some(actor) = value.read_lock::<ScriptActor>() {
            let fields =
                PROPERTIES.map(|(name, getter)| (name.into(), to_script_number(getter(&actor))));
            return Self::from_dynamic(&rhai::Map::from(fields).into(), depth);
        } else {
            return Err("a range or a function".into());
        })
    }

    fn to_dynamic(&self) -> Dynamic {
        match self {
            Self::Unit => Dynamic::UNIT,
            Self::Bool(boolean) => (*boolean).into(),
            Self::Int(integer) => (*integer).into(),
            Self::Float(bytes) => f64::from_le_bytes(*bytes).into(),
            Self::Char(character) => (*character).into(),
            Self::String(text) => text.as_str().into(),
            Self::Array(items) => Dynamic::from_array(items.iter().map(Self::to_dynamic).collect()),
            Self::Map(entries) => Dynamic::from_map(
                entries.iter().map(|(key, value)| (key.into(), value.to_dynamic())).collect(),
            ),
        }
    }

    fn estimate_bytes(&self) -> usize {
        size_of::<Self>()
            + match self {
                Self::String(text) => text.len(),
                Self::Array(items) => items.iter().map(Self::estimate_bytes).sum(),
                Self::Map(entries) => entries
                    .iter()
                    .map(|(key, value)| size_of_val(key) + key.len() + value.estimate_bytes())
                    .sum(),
                _ => 0,
            }
    }
}

/// Formats the value in Rhai syntax.
impl fmt::Display for ScriptValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unit => f.write_str("()"),
            Self::Bool(boolean) => write!(f, "{boolean}"),
            Self::Int(integer) => write!(f, "{integer}"),
            Self::Float(bytes) => write!(f, "{:?}", f64::from_le_bytes(*bytes)),
            Self::Char(character) => write!(f, "{character:?}"),
            Self::String(text) => write!(f, "{text:?}"),
            Self::Array(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| format!("{key}: {value}"));
                write!(f, "#{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
        }
    }
}
