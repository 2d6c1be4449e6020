//! Importing maps from other tools. Expected values are derived from each format's documentation.

mod command;
mod external_data;
mod ldtk;
mod plain;
mod tiled_maps;

use chaselab::format::import::{ImportError, ImportOptions, ImportResult, import_map};
use chaselab::format::{parse_level, to_ron};
use chaselab::level::{Actor, Level, Point};

/// Writes `files` to one temporary directory and imports the first with `options`.
fn import_files(
    files: &[(&str, &[u8])],
    options: &ImportOptions,
) -> Result<ImportResult, ImportError> {
    let directory = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = directory.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    import_map(&directory.path().join(files[0].0), options)
        .inspect(|result| assert_valid_level(&result.level))
}

fn import_file(name: &str, content: impl AsRef<[u8]>) -> ImportResult {
    import_files(&[(name, content.as_ref())], &ImportOptions::default()).unwrap()
}

fn expect_import_error(name: &str, content: impl AsRef<[u8]>) -> String {
    let message = import_files(&[(name, content.as_ref())], &ImportOptions::default())
        .unwrap_err()
        .to_string();
    assert!(message.contains(name), "{message}");
    message
}

fn assert_valid_level(level: &Level) {
    assert_eq!(chaselab::validation::find_errors(level), []);
    assert_eq!(&parse_level(&to_ron(level).unwrap()).unwrap(), level);
}

fn list_rows(level: &Level) -> Vec<String> {
    (0..level.map.size().y).map(|y| level.map.format_row(y)).collect()
}

fn find_actor<'a>(level: &'a Level, name: &str) -> &'a Actor {
    &level.actors[level.find_actor_index(name).unwrap()]
}

fn list_actor_cells(level: &Level) -> Vec<(&str, i32, i32)> {
    level
        .actors
        .iter()
        .map(|actor| (actor.name.as_str(), actor.at.x as i32, actor.at.y as i32))
        .collect()
}

fn to_points(cells: &[(i32, i32)]) -> Vec<Point> {
    cells.iter().map(|&(x, y)| Point::new(x.into(), y.into())).collect()
}

fn select_layer(name: &str) -> ImportOptions {
    ImportOptions { layer: Some(name.into()), level: None }
}

fn select_level(name: &str) -> ImportOptions {
    ImportOptions { layer: None, level: Some(name.into()) }
}

#[track_caller]
fn assert_contains_all(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} not all in: {message}");
}

/// Asserts that every truncation of `text`, and every replacement of a digit with an extreme value,
/// gives a valid level or an error.
fn assert_handles_corruption(name: &str, text: &str) {
    for (offset, character) in text.char_indices() {
        let before = &text[..offset];
        let after = &text[offset + character.len_utf8()..];
        let extremes = ["0", "-1", "2147483647", "4294967295", "1e300", "NaN"];
        let replacements = extremes.iter().filter(|_| character.is_ascii_digit());
        for corrupted in
            replacements.map(|number| format!("{before}{number}{after}")).chain([before.into()])
        {
            _ = import_files(&[(name, corrupted.as_bytes())], &ImportOptions::default());
        }
    }
}
