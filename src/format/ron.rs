//! Serialisation of levels to and from RON text.

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Diagnostic, parse_error, source_map};
use crate::level::{Level, VERSION};

/// A value that is the whole of a file or of the clipboard.
pub trait RonDocument: Serialize {
    /// The first word of the text. ron names every struct or none, so it is written by hand.
    const HEADER: &'static str;
}

impl RonDocument for Level {
    const HEADER: &'static str = "Level";
}

fn build_ron_options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

/// Parses a level without validating it: see [`crate::validation`].
pub fn parse_level(text: &str) -> Result<Level, Diagnostic> {
    from_ron(text).map_err(|error| find_version_error(text).unwrap_or(error))
}

/// Returns an error if the `version` in `text` is newer than `VERSION`. Parsing can fail on an
/// unknown field before it reaches `version`, which is the real cause.
fn find_version_error(text: &str) -> Option<Diagnostic> {
    let token = source_map::find_version(text)?;
    let version: f64 = token.text.parse().ok()?;
    let error = from_ron::<Level>(&format!("(version: {version})")).err()?;
    (version > VERSION.into()).then_some(error.with_position(token.start))
}

/// Deserialises any value that uses the syntax of a level file.
pub fn from_ron<T: DeserializeOwned>(text: &str) -> Result<T, Diagnostic> {
    build_ron_options().from_str(text).map_err(|error| parse_error::describe_error(&error, text))
}

/// Serialises `value` with one field, map row or actor per line, so that diffs are small.
pub fn to_ron<T: RonDocument>(value: &T) -> Result<String, Diagnostic> {
    let config = PrettyConfig::new().new_line("\n").depth_limit(2);
    let body = build_ron_options().to_string_pretty(value, config).map_err(Diagnostic::new)?;
    // ron escapes every apostrophe, which is unnecessary and makes lesson text harder to read.
    let body = body.replace("\\'", "'");
    let mut text = String::with_capacity(body.len() + 16) + T::HEADER;
    let mut lines = body.lines();
    while let Some(line) = lines.next() {
        text += line;
        // ron breaks lines by depth alone, which would spread these short values over several
        // lines.
        if let Some(delimiters) =
            [("    rules: (", "),"), ("    looks: {", "},"), ("    work: (", "),")]
                .iter()
                .find(|pair| pair.0 == line)
        {
            let fields = lines.by_ref().map(str::trim).take_while(|line| *line != delimiters.1);
            text += fields.collect::<Vec<_>>().join(" ").trim_end_matches(',');
            text += delimiters.1;
        }
        text.push('\n');
    }
    Ok(text)
}

/// Serialises `value` on one line, such as `Navigate(gain: 3)`.
pub fn to_ron_line<T: Serialize>(value: &T) -> Result<String, Diagnostic> {
    build_ron_options()
        .to_string_pretty(value, PrettyConfig::new().depth_limit(0))
        .map_err(Diagnostic::new)
}
