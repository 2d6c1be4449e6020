//! Error reporting shared by the JSON readers.

use crate::format::{Diagnostic, SourcePosition};
use crate::i18n::numbers::truncate_text;

/// Converts `error` to a diagnostic. `expected` names the file type, such as "an LDtk project".
pub fn describe_error(error: &serde_json::Error, expected: &str) -> Diagnostic {
    let full_message = error.to_string();
    let cause =
        full_message.rsplit_once(" at line ").map_or(full_message.as_str(), |(cause, _)| cause);
    let cause = truncate_text(cause);
    let cause = if error.is_eof() { "it ends too soon" } else { &cause };
    Diagnostic::new(format!("cannot read this as {expected}: {cause}"))
        .with_position(SourcePosition { line: error.line(), column: error.column().max(1) })
}
