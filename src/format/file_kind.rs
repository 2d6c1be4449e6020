//! Identifies an existing file by its contents, so that an output does not overwrite it without
//! confirmation.
//!
//! Nothing is parsed in full: a corrupt level, or a map that cannot be imported, must also be
//! protected.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::platform::resolve_path;
use super::{csv, files, lexer};

const MAX_SAMPLE_BYTES: u64 = 1 << 20;

/// Extensions of other tools' maps, tilesets and templates that nothing else uses.
const MAP_EXTENSIONS: &[&str] =
    &["tmx", "tmj", "tsx", "tsj", "tx", "tj", "ldtk", "ldtkl", "map", "lay"];
const XML_MAP_TAGS: &[&str] = &["<map", "<tileset", "<template"];
const JSON_MAP_KEYS: &[&str] =
    &["\"layers\"", "\"tilewidth\"", "\"template\"", "\"__header__\"", "\"layerInstances\""];

/// `Display` formats it as a noun phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum FileKind {
    #[strum(to_string = "a level")]
    Level,
    #[strum(to_string = "a replay")]
    Replay,
    #[strum(to_string = "another tool's map")]
    Map,
    /// The file could be of any other kind.
    #[strum(to_string = "a file that cannot be read")]
    Unreadable,
    /// A trace or a sweep.
    #[strum(to_string = "a table")]
    Table,
    #[strum(to_string = "a picture")]
    Picture,
    #[strum(to_string = "a file")]
    Other,
}

impl FileKind {
    /// Returns `None` unless `path` resolves to a regular file.
    pub fn from_path(path: &Path) -> Option<Self> {
        if !path.is_file() {
            return None;
        }
        let Ok(sample) = read_sample(path) else { return Some(Self::Unreadable) };
        let kind = Self::from_contents(&sample)
            .or_else(|| Self::from_extension(path))
            .or_else(|| Self::from_extension(&resolve_path(path)));
        Some(kind.unwrap_or(Self::Other))
    }

    /// Returns whether overwriting a file of this kind requires confirmation.
    pub fn is_protected(self) -> bool {
        matches!(self, Self::Level | Self::Replay | Self::Map | Self::Unreadable)
    }

    fn from_contents(sample: &[u8]) -> Option<Self> {
        let signatures: [&[u8]; 3] = [b"\x89PNG", b"\xff\xd8\xff", b"GIF8"];
        if signatures.iter().any(|signature| sample.starts_with(signature)) {
            return Some(Self::Picture);
        }
        let (text, _) = files::decode_text(sample);
        let text = text.trim_start();
        let contains_any =
            |patterns: &[&str]| patterns.iter().any(|pattern| text.contains(pattern));
        if text.is_empty() {
            Some(Self::Other)
        } else if csv::has_result_header(text) {
            Some(Self::Table)
        } else if text.starts_with('<') && text.contains("<svg") {
            Some(Self::Picture)
        } else if let Some(kind) = Self::from_ron_tokens(text) {
            Some(kind)
        } else {
            let is_map = (text.starts_with('<') && contains_any(XML_MAP_TAGS))
                || (text.starts_with('{') && contains_any(JSON_MAP_KEYS))
                || text.starts_with("type octile")
                || is_grid(text);
            is_map.then_some(Self::Map)
        }
    }

    /// Looks for the name of the outer struct or, since that is optional, for one of its lists.
    fn from_ron_tokens(text: &str) -> Option<Self> {
        let mut window = [""; 3];
        lexer::tokenise_without_comments(text).find_map(|token| {
            window = [window[1], window[2], token.text];
            match window {
                ["", "Replay", "("] => Some(Self::Replay),
                ["", "Level", "("] | ["map" | "actors" | "lesson", ":", "["] => Some(Self::Level),
                _ => None,
            }
        })
    }

    fn from_extension(path: &Path) -> Option<Self> {
        match files::get_extension(path).as_str() {
            "ron" => Some(Self::Level),
            extension => MAP_EXTENSIONS.contains(&extension).then_some(Self::Map),
        }
    }
}

fn read_sample(path: &Path) -> io::Result<Vec<u8>> {
    let mut sample = Vec::new();
    File::open(path)?.take(MAX_SAMPLE_BYTES).read_to_end(&mut sample)?;
    Ok(sample)
}

/// Returns whether `text` is a grid of cells: it has no header row, and at most a fifth of its
/// symbols are letters that no grid format uses.
fn is_grid(text: &str) -> bool {
    const CELL_LETTERS: &str = "CEGMOPSTWXeox";
    let symbols = || text.chars().filter(|symbol| !symbol.is_whitespace());
    let is_word_letter = |symbol: &char| symbol.is_alphabetic() && !CELL_LETTERS.contains(*symbol);
    let first_line = text.lines().next().unwrap_or_default();
    let has_column_names = first_line.contains([',', ';'])
        && !first_line.contains('#')
        && first_line.chars().any(|symbol| is_word_letter(&symbol));
    let symbol_count = symbols().count();
    symbol_count > 1
        && !has_column_names
        && !symbols().any(char::is_control)
        && symbols().filter(is_word_letter).count() * 5 <= symbol_count
}
