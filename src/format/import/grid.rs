//! Reads a hand-written or spreadsheet grid, with one character or one field per cell.

use super::entities::{Entity, EntityKind};
use super::imported_map::{ImportedMap, check_actor_count, validate_size};
use super::text_rows::{self, NumberedLine};
use crate::format::{Diagnostic, SourcePosition};
use crate::level::{Tile, limits};

const LEGEND: &str = "use # X or 1 for wall; . 0 or a space for floor; % for brick; E for exit; \
                      P for the player; C for a chaser";

pub fn read_grid(text: &str) -> Result<ImportedMap, Diagnostic> {
    let rows = text_rows::trim_blank_rows(text_rows::number_lines(text))?;
    match detect_separator(&rows) {
        None => read_symbols(&text_rows::trim_row_ends(&rows)),
        Some(separator) => {
            let mut warnings = Vec::new();
            let symbols = convert_fields_to_symbols(&rows, separator, &mut warnings)?;
            let rows: Vec<NumberedLine> =
                symbols.iter().map(|(line, row)| (*line, row.as_str())).collect();
            text_rows::check_width(&rows, rows.first().map_or(0, |(_, row)| row.chars().count()))?;
            let mut imported_map = read_symbols(&rows)?;
            imported_map.warnings.extend(warnings);
            Ok(imported_map)
        }
    }
}

fn read_symbols(rows: &[NumberedLine]) -> Result<ImportedMap, Diagnostic> {
    let has_symbol = |symbol| rows.iter().any(|(_, row)| row.contains(symbol));
    // In a puzzle with a start `S`, `G` is the goal; otherwise `G` is a ghost or a guard.
    let has_start = has_symbol('S');
    let percent_tile = if has_symbol('#') { Tile::Brick } else { Tile::Wall };
    let mut entities = Vec::new();
    let map = text_rows::build_map(rows, |symbol, cell| {
        let (name, kind) = match symbol {
            '#' | 'X' | 'x' | 'W' | '1' | '*' | '+' | '-' | '|' | '█' => return Ok(Tile::Wall),
            '.' | ' ' | '\u{a0}' | '0' | '_' => return Ok(Tile::Floor),
            '%' => return Ok(percent_tile),
            'E' => return Ok(Tile::Exit),
            'G' if has_start => return Ok(Tile::Exit),
            'P' | 'S' | '@' => ("Player", EntityKind::Player),
            'C' | 'G' | 'M' => ("Chaser", EntityKind::Enemy),
            _ => return Err(Diagnostic::new(format!("{symbol:?} is no kind of cell; {LEGEND}"))),
        };
        entities.push(Entity::new(name, kind, cell));
        check_actor_count(entities.len()).map(|()| Tile::Floor)
    })?;
    let mut imported_map = ImportedMap { entities, ..ImportedMap::new(map) };
    let width = imported_map.map.size().x as usize;
    if let Some((line, _)) = rows.iter().find(|(_, row)| row.chars().count() < width) {
        imported_map
            .warnings
            .push(format!("the ends of short rows, from line {line}: now plain floor"));
    }
    Ok(imported_map)
}

/// Returns the field separator, if `rows` have one. Spaces are floor, except between numbers or
/// where they fill every second column.
fn detect_separator(rows: &[NumberedLine]) -> Option<u8> {
    let (_, first_row) = rows.first()?;
    let all_rows = |predicate: fn(&str) -> bool| rows.iter().all(|(_, row)| predicate(row.trim()));
    let is_numeric_row = |row: &str| {
        row.contains(' ')
            && row.contains(|symbol: char| symbol.is_ascii_digit())
            && row.chars().all(|symbol| matches!(symbol, '0'..='9' | ' ' | '-' | '.'))
    };
    let has_alternating_spaces = |row: &str| {
        row.contains(' ') && row.chars().enumerate().all(|(x, cell)| (cell == ' ') == (x % 2 == 1))
    };
    // A trailing tab on a row of several characters is a typing error, not an empty field.
    let first_row = if first_row.trim().len() > 1 { first_row.trim_end() } else { first_row };
    let delimiter =
        b";,\t".iter().copied().find(|delimiter| first_row.as_bytes().contains(delimiter));
    delimiter
        .or_else(|| (all_rows(is_numeric_row) || all_rows(has_alternating_spaces)).then_some(b' '))
}

/// Converts each row to a string with one character per field.
fn convert_fields_to_symbols(
    rows: &[NumberedLine],
    separator: u8,
    warnings: &mut Vec<String>,
) -> Result<Vec<(usize, String)>, Diagnostic> {
    let delimiter = char::from(separator);
    let has_number = |number: f64, literal: &str| {
        let fields = rows.iter().filter(|(_, row)| row.contains(literal));
        fields
            .flat_map(|(_, row)| row.split(delimiter))
            .any(|field| unquote_field(field).parse() == Ok(number))
    };
    // Tiled's CSV export has -1 for an empty cell, and 0 for a tile.
    let floor_value = if has_number(-1.0, "-1") { -1.0 } else { 0.0 };
    let has_numbers_for_floor = floor_value < 0.0 || has_number(0.0, "0");

    // If floor is written as a number, a row of empty fields is not a map row.
    let is_blank = |row: &str| {
        row.chars()
            .all(|character| character == ' ' || has_numbers_for_floor && character == delimiter)
    };
    let (blank_rows, rows): (Vec<NumberedLine>, Vec<NumberedLine>) =
        rows.iter().partition(|(_, row)| is_blank(row));
    if let Some((line, _)) = blank_rows.iter().find(|(_, row)| !row.trim().is_empty()) {
        warnings
            .push(format!("rows of empty fields, from line {line}: write {floor_value} for floor"));
    }
    let should_strip_trailing_comma = has_numbers_for_floor && has_trailing_commas(&rows);

    let convert_row = |&(line, row): &NumberedLine| {
        let make_position = |column| SourcePosition { line, column };
        let row = row.strip_suffix(',').filter(|_| should_strip_trailing_comma).unwrap_or(row);
        let fields = row.split(delimiter).filter(|field| separator != b' ' || !field.is_empty());
        let mut symbols = String::new();
        for (x, field) in fields.enumerate() {
            if x >= limits::MAX_MAP_SIZE as usize {
                let width = row.split(delimiter).count();
                validate_size(width as i64, rows.len() as i64)
                    .map_err(|error| error.with_position(make_position(1)))?;
            }
            symbols.push(parse_symbol(field, floor_value).ok_or_else(|| {
                let field = super::entities::sanitise_label(field);
                let field_number = x + 1;
                let error =
                    format!("{field:?} in field {field_number} is no kind of cell; {LEGEND}");
                Diagnostic::new(error).with_position(make_position(1))
            })?);
        }
        Ok((line, symbols))
    };
    rows.iter().map(convert_row).collect()
}

/// Returns whether a trailing comma terminates a row. LDtk's export ends each row but the last with
/// one. If all rows have equal field counts and only some end with a comma, that comma starts an
/// empty field.
fn has_trailing_commas(rows: &[NumberedLine]) -> bool {
    let count_commas = |(_, row): &NumberedLine| row.matches(',').count();
    rows.iter().all(|(_, row)| row.ends_with(','))
        || rows.windows(2).any(|pair| count_commas(&pair[0]) != count_commas(&pair[1]))
}

fn unquote_field(field: &str) -> &str {
    field.trim().trim_matches('"').trim()
}

fn parse_symbol(field: &str, floor_value: f64) -> Option<char> {
    let field = unquote_field(field);
    let mut characters = field.chars();
    match (field.parse::<f64>(), characters.next(), characters.next()) {
        (Ok(number), ..) if number.fract() == 0.0 => {
            Some(if number == floor_value { '.' } else { '#' })
        }
        (_, character, None) => Some(character.unwrap_or('.')),
        _ => None,
    }
}
