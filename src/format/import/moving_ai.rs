//! The Moving AI Lab's path-finding benchmarks: <https://movingai.com/benchmarks/formats.html>.

use super::imported_map::{ImportedMap, validate_size};
use super::text_rows::{self, NumberedLine};
use crate::format::{Diagnostic, SourcePosition};
use crate::level::{Cell, Tile};

pub fn read_moving_ai(text: &str) -> Result<ImportedMap, Diagnostic> {
    let lines = text_rows::number_lines(text).map(|(line, row)| (line, row.trim()));
    let mut lines = lines.filter(|(_, row)| !row.is_empty());
    let size = parse_header(&mut lines)?;
    let rows = text_rows::trim_blank_rows(lines)?;
    text_rows::check_width(&rows, size.x as usize)?;
    if rows.len() != size.y as usize {
        let expected = size.y;
        let actual = rows.len();
        return Err(Diagnostic::new(format!(
            "the header gives a height of {expected} but {actual} rows follow; is the file whole?"
        )));
    }
    let map = text_rows::build_map(&rows, |symbol, _| match symbol {
        '.' | 'G' | 'S' => Ok(Tile::Floor),
        // Water cannot be entered from land.
        '@' | 'O' | 'T' | 'W' => Ok(Tile::Wall),
        _ => Err(Diagnostic::new(format!(
            "{symbol:?} is not a Moving AI terrain; use . G or S for floor, @ O T or W for wall"
        ))),
    })?;
    Ok(ImportedMap::new(map))
}

/// Consumes `lines` up to the line `map`, and returns the map size.
fn parse_header<'a>(
    lines: &mut impl Iterator<Item = NumberedLine<'a>>,
) -> Result<Cell, Diagnostic> {
    let build_header_error = || {
        Diagnostic::new(
            "a Moving AI map begins with the lines `type octile`, `height N`, `width N` and `map`; \
             for a plain grid, end the file's name in .txt",
        )
    };
    let mut width = None;
    let mut height = None;
    for (line, row) in lines {
        let build_header_error =
            || build_header_error().with_position(SourcePosition { line, column: 1 });
        let (key, value) = row.split_once(char::is_whitespace).unwrap_or((row, ""));
        let parse_number = || value.trim().parse::<i64>().map_err(|_| build_header_error());
        match (key.to_ascii_lowercase().as_str(), width, height) {
            ("type", ..) if value.trim() != "hex" => {}
            ("width", ..) => width = Some(parse_number()?),
            ("height", ..) => height = Some(parse_number()?),
            ("map", Some(width), Some(height)) => return validate_size(width, height),
            _ => return Err(build_header_error()),
        }
    }
    Err(build_header_error())
}
