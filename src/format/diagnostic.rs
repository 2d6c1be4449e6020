use std::fmt;
use std::path::{Path, PathBuf};

use crate::i18n::numbers::abbreviate_message;

/// A position in a text. Line and column are 1-based, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourcePosition {
    pub line: usize,
    pub column: usize,
}

impl SourcePosition {
    /// Returns the position directly after `text`, which starts at line 1, column 1.
    pub fn from_prefix(text: &str) -> Self {
        Self { line: 1, column: 1 }.advance_by(text)
    }

    /// Returns the position directly after `text`, which starts at `self`.
    #[inline]
    pub(super) fn advance_by(mut self, text: &str) -> Self {
        for &byte in text.as_bytes() {
            if byte == b'\n' {
                self = Self { line: self.line + 1, column: 1 };
            } else {
                // UTF-8 continuation bytes are 0b10xxxxxx.
                self.column += usize::from(byte & 0xc0 != 0x80);
            }
        }
        self
    }
}

/// A file read or write error: the location, the cause and the likely fix.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct Diagnostic {
    pub file: Option<PathBuf>,
    pub position: Option<SourcePosition>,
    pub message: String,
}

impl Diagnostic {
    pub fn new(message: impl fmt::Display) -> Self {
        Self { file: None, position: None, message: abbreviate_message(message.to_string()) }
    }

    pub fn with_position(self, position: SourcePosition) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Sets `file`, unless it is already set.
    pub fn with_file(self, file: &Path) -> Self {
        Self { file: self.file.or_else(|| Some(file.to_owned())), ..self }
    }
}

/// `file:line:column: message`, with whichever parts are known.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.position) {
            (Some(file), Some(position)) => {
                write!(f, "{}:{}:{}: ", file.display(), position.line, position.column)?
            }
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(position)) => {
                write!(f, "line {}, column {}: ", position.line, position.column)?
            }
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}
