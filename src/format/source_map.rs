//! Source positions of the values in a level's text, and comment detection. The parser preserves
//! neither positions nor comments.

use rustc_hash::FxHashMap;

use super::SourcePosition;
use super::lexer::{self, Token};
use crate::level::FieldPath;

/// The path to a value in a level file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// A field of the level, such as `map`.
    Field(&'a str),
    /// A nested field, such as `seed` in `rules`.
    NestedField(&'a str, &'a str),
    /// An element of a list, such as an actor.
    Item(&'a str, usize),
    /// A field of an element.
    ItemField(&'a str, usize, &'a str),
}

impl Key<'_> {
    fn parent(self) -> Option<Self> {
        match self {
            Self::Field(_) => None,
            Self::NestedField(field, _) | Self::Item(field, _) => Some(Self::Field(field)),
            Self::ItemField(list, index, _) => Some(Self::Item(list, index)),
        }
    }
}

impl From<FieldPath> for Key<'_> {
    fn from(field_path: FieldPath) -> Self {
        match field_path {
            FieldPath::Map => Self::Field("map"),
            FieldPath::Cell(cell) => Self::Item("map", cell.y as usize),
            FieldPath::Turns => Self::NestedField("rules", "turns"),
            FieldPath::TicksPerSecond => Self::NestedField("rules", "ticks_per_second"),
            FieldPath::Look(layer) => Self::NestedField("looks", layer.into()),
            FieldPath::Work => Self::Field("work"),
            FieldPath::Actors => Self::Field("actors"),
            FieldPath::Actor(index, field) => Self::ItemField("actors", index, field.into()),
            FieldPath::Step(index, field) => Self::ItemField("lesson", index, field.into()),
        }
    }
}

/// Yields the key and the first token of each value, in source order.
fn scan_values(text: &str) -> impl Iterator<Item = (Key<'_>, Token<'_>)> {
    let mut depth = 0_usize;
    let mut field = "";
    let mut item_count = 0;
    let mut name = "";
    let mut previous = "";
    let is_replay = SourceMap::is_replay(text);
    let mut tokens = lexer::tokenise_without_comments(text)
        .skip_while(move |token| is_replay && token.text != "level");
    std::iter::from_fn(move || {
        loop {
            let token = tokens.next()?;
            let key = match (depth, previous) {
                (..=1, _) if token.is_closing_bracket() => return None,
                _ if token.is_closing_bracket() => None,
                (1, ":") => {
                    field = name;
                    item_count = 0;
                    Some(Key::Field(name))
                }
                (2, ":") => Some(Key::NestedField(field, name.trim_matches('"'))),
                (2, "[" | ",") => {
                    item_count += 1;
                    Some(Key::Item(field, item_count - 1))
                }
                (3, ":") => Some(Key::ItemField(field, item_count.saturating_sub(1), name)),
                _ => None,
            };
            depth = depth + usize::from(token.is_opening_bracket())
                - usize::from(token.is_closing_bracket());
            name = previous;
            previous = token.text;
            if let Some(key) = key {
                return Some((key, token));
            }
        }
    })
}

/// Returns the value token of the level's `version` field. Uses constant memory, so `text` need not
/// parse.
pub(super) fn find_version(text: &str) -> Option<Token<'_>> {
    // A substring search is much faster than the scan.
    if !text.contains("version") {
        return None;
    }
    scan_values(text).find(|(key, _)| *key == Key::Field("version")).map(|(_, token)| token)
}

pub struct SourceMap<'a> {
    /// The start position of each value, in source order.
    values: Vec<(Key<'a>, SourcePosition)>,
    /// The index in `values` of every key except item fields, of which there can be millions. Those
    /// directly follow their item in `values`.
    indices: FxHashMap<Key<'a>, usize>,
}

impl<'a> SourceMap<'a> {
    /// `text` must parse, since only the parser's limits bound the number of its values.
    pub fn from_text(text: &'a str) -> Self {
        let mut values = Vec::new();
        let mut indices = FxHashMap::default();
        for (key, token) in scan_values(text) {
            if !matches!(key, Key::ItemField(..)) {
                indices.insert(key, values.len());
            }
            // A row starts at its first cell, after `"` or `r#"`.
            let prefix = match key {
                Key::Item("map", _) => token.text.split_inclusive('"').next().unwrap_or_default(),
                _ => "",
            };
            values.push((key, token.start.advance_by(prefix)));
        }
        Self { values, indices }
    }

    /// Returns the start of the value at `field_path` or, if it is omitted, of its nearest parent.
    pub fn locate_field(&self, field_path: FieldPath) -> Option<SourcePosition> {
        let mut keys = std::iter::successors(Some(Key::from(field_path)), |key| key.parent());
        let mut position = keys.find_map(|key| self.find_position(key))?;
        if let FieldPath::Cell(cell) = field_path {
            position.column += cell.x as usize;
        }
        Some(position)
    }

    fn find_position(&self, key: Key) -> Option<SourcePosition> {
        let Key::ItemField(list, index, _) = key else {
            return Some(self.values[*self.indices.get(&key)?].1);
        };
        let item = Key::Item(list, index);
        let following = self.values[self.indices.get(&item)? + 1..].iter();
        let mut fields = following.take_while(|(other_key, _)| other_key.parent() == Some(item));
        fields.find(|(other_key, _)| *other_key == key).map(|&(_, position)| position)
    }

    pub fn has_comments(text: &str) -> bool {
        text.contains('/') && lexer::tokenise(text).any(|token| token.is_comment())
    }

    /// Returns whether `text` is a replay, which nests its level one bracket deeper.
    pub fn is_replay(text: &str) -> bool {
        lexer::tokenise_without_comments(text).next().is_some_and(|token| token.text == "Replay")
    }
}
