//! Serialisation of a map as rows of text.

use std::fmt;

use ron::value::RawValue;
use serde::de::{self, DeserializeSeed, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Cell, Map, Tile, limits};

#[derive(Debug, PartialEq, thiserror::Error)]
enum RowError {
    #[error("the map has no cells; give it at least one row, such as \"....\"")]
    Empty,
    #[error("the map is larger than the limit of {0} × {0} cells", limits::MAX_MAP_SIZE)]
    TooLarge,
    #[error(
        "the map row at y = {y} has {found} cells but the first row has {expected}; make all rows the same length"
    )]
    Ragged { y: usize, found: usize, expected: usize },
    #[error(
        "{symbol:?} in map cell ({x}, {y}) is not a kind of cell; use . for floor, # for wall, % for brick or E for exit"
    )]
    UnknownSymbol { symbol: char, x: usize, y: usize },
}

/// Validates each row as it is read, so that an error is reported at that row's line.
#[derive(Default)]
struct RowReader {
    width: usize,
    height: usize,
    tiles: Vec<Tile>,
}

impl RowReader {
    fn push_row(&mut self, row: &str) -> Result<(), RowError> {
        const BY_BYTE: [Option<Tile>; 256] = {
            let mut table = [None; 256];
            let mut byte = 0;
            while byte < 128 {
                table[byte as usize] = Tile::from_symbol(byte as u8 as char);
                byte += 1;
            }
            table
        };
        let y = self.height;
        if let Some(x) = row.bytes().position(|byte| BY_BYTE[byte as usize].is_none()) {
            let symbol = row[x..].chars().next().unwrap_or_default();
            return Err(RowError::UnknownSymbol { symbol, x, y });
        }
        if row.len().max(y + 1) > limits::MAX_MAP_SIZE as usize {
            return Err(RowError::TooLarge);
        }
        if y > 0 && row.len() != self.width {
            return Err(RowError::Ragged { y, found: row.len(), expected: self.width });
        }
        self.tiles.extend(row.bytes().map(|byte| BY_BYTE[byte as usize].unwrap_or(Tile::Floor)));
        self.width = row.len();
        self.height = y + 1;
        Ok(())
    }

    fn finish(self) -> Result<Map, RowError> {
        if self.tiles.is_empty() {
            return Err(RowError::Empty);
        }
        let size = Cell::new(self.width as i32, self.height as i32);
        Ok(Map::from_fn(size, |cell| self.tiles[cell.y as usize * self.width + cell.x as usize]))
    }
}

impl Serialize for Map {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // Rows need no escaping, and scanning for it would dominate the time to save.
        let quote_row = |y| RawValue::from_boxed_ron(format!("\"{}\"", self.format_row(y)).into());
        let rows: Result<Vec<_>, _> = (0..self.size().y).map(quote_row).collect();
        serializer.collect_seq(rows.map_err(serde::ser::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Map {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(RowReader::default())
    }
}

impl<'de> Visitor<'de> for RowReader {
    type Value = Map;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut rows: A) -> Result<Map, A::Error> {
        while rows.next_element_seed(RowSeed(&mut self))?.is_some() {}
        self.finish().map_err(de::Error::custom)
    }
}

struct RowSeed<'a>(&'a mut RowReader);

impl<'de> DeserializeSeed<'de> for RowSeed<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.0.push_row(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}
