//! Helpers for the formats with one character per cell.

use super::imported_map::validate_size;
use crate::format::{Diagnostic, SourcePosition};
use crate::level::{Cell, Map, Tile, limits};

/// A 1-based line number and the line's text.
pub type NumberedLine<'a> = (usize, &'a str);

/// Accepts LF, CRLF and CR line endings.
pub fn number_lines(text: &str) -> impl Iterator<Item = NumberedLine<'_>> {
    (1..).zip(text.lines().flat_map(|line| line.split('\r')))
}

/// Returns `lines` without leading and trailing blank rows.
pub fn trim_blank_rows<'a>(
    lines: impl Iterator<Item = NumberedLine<'a>>,
) -> Result<Vec<NumberedLine<'a>>, Diagnostic> {
    let is_blank = |(_, row): &NumberedLine| row.trim_matches(' ').is_empty();
    let mut lines = lines.skip_while(is_blank);
    let mut rows: Vec<NumberedLine> = lines.by_ref().take(limits::MAX_MAP_SIZE as usize).collect();
    if let Some((line, _)) = lines.find(|row| !is_blank(row)) {
        let error = format!("the map has more rows than the limit of {}", limits::MAX_MAP_SIZE);
        return Err(Diagnostic::new(error).with_position(SourcePosition { line, column: 1 }));
    }
    while rows.pop_if(|row| is_blank(row)).is_some() {}
    Ok(rows)
}

/// Builds a map as wide as the longest row, and pads shorter rows with floor. `parse_symbol`
/// returns a character's tile, or an error.
pub fn build_map(
    rows: &[NumberedLine],
    mut parse_symbol: impl FnMut(char, Cell) -> Result<Tile, Diagnostic>,
) -> Result<Map, Diagnostic> {
    let width = rows.iter().map(|(_, row)| row.chars().count()).max().unwrap_or(0);
    let size = validate_size(width as i64, rows.len() as i64)?;
    let mut tiles = Vec::with_capacity(width * rows.len());
    for (y, &(line, row)) in rows.iter().enumerate() {
        for (x, symbol) in row.chars().enumerate() {
            let tile = parse_symbol(symbol, Cell::new(x as i32, y as i32));
            tiles.push(
                tile.map_err(|error| error.with_position(SourcePosition { line, column: x + 1 }))?,
            );
        }
        tiles.resize(width * (y + 1), Tile::Floor);
    }
    Ok(Map::from_fn(size, |cell| tiles[cell.y as usize * width + cell.x as usize]))
}

/// Returns an error for the first row whose length is not `width`.
pub fn check_width(rows: &[NumberedLine], width: usize) -> Result<(), Diagnostic> {
    let widths = rows.iter().map(|&(line, row)| (line, row.chars().count()));
    match widths.into_iter().find(|&(_, actual_width)| actual_width != width) {
        None => Ok(()),
        Some((line, actual_width)) => Err(Diagnostic::new(format!(
            "this row has {actual_width} cells but the map is {width} wide; make all rows that long"
        ))
        .with_position(SourcePosition { line, column: actual_width.min(width) + 1 })),
    }
}

/// Returns `rows` without trailing whitespace.
pub fn trim_row_ends<'a>(rows: &[NumberedLine<'a>]) -> Vec<NumberedLine<'a>> {
    rows.iter().map(|&(line, row)| (line, row.trim_end())).collect()
}
