//! Splits RON text into words, strings, comments and punctuation, each with its source position.

use super::SourcePosition;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: SourcePosition,
    /// The position directly after the token.
    pub end: SourcePosition,
}

impl Token<'_> {
    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    pub fn is_opening_bracket(&self) -> bool {
        matches!(self.text, "(" | "[" | "{")
    }

    pub fn is_closing_bracket(&self) -> bool {
        matches!(self.text, ")" | "]" | "}")
    }
}

/// Yields the tokens that the parser reads.
pub fn tokenise_without_comments(text: &str) -> impl Iterator<Item = Token<'_>> {
    tokenise(text).filter(|token| !token.is_comment())
}

pub fn tokenise(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    let mut next_position = SourcePosition { line: 1, column: 1 };
    std::iter::from_fn(move || {
        let (whitespace, code) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
        let (text, remainder) = code.split_at(measure_token(code)?);
        let start = next_position.advance_by(whitespace);
        rest = remainder;
        next_position = start.advance_by(text);
        Some(Token { text, start, end: next_position })
    })
}

/// Returns the length in bytes of the first token of `text`. An unterminated token extends to the
/// end.
fn measure_token(text: &str) -> Option<usize> {
    if matches!(text.as_bytes().first()?, b'(' | b')' | b'[' | b']' | b',' | b':') {
        return Some(1);
    }
    let first = text.chars().next()?;
    let is_word_char = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '+' | '-');
    let after_hashes = text.strip_prefix('r').map(|rest| rest.trim_start_matches('#'));
    let length = if text.starts_with("//") {
        text.find('\n')
    } else if text.starts_with("/*") {
        measure_block_comment(text.as_bytes())
    } else if let Some(body) = after_hashes.and_then(|rest| rest.strip_prefix('"')) {
        let opening_length = text.len() - body.len();
        let closing_delimiter = format!("\"{}", &text[1..opening_length - 1]);
        body.find(&closing_delimiter).map(|end| opening_length + end + closing_delimiter.len())
    } else if first == '"' {
        let mut escaped = true;
        let is_closing_quote = |byte: u8| {
            let was_escaped = std::mem::replace(&mut escaped, false);
            escaped = byte == b'\\' && !was_escaped;
            byte == b'"' && !was_escaped
        };
        text.bytes().position(is_closing_quote).map(|end| end + 1)
    } else if is_word_char(first) {
        text.find(|c| !is_word_char(c))
    } else {
        Some(first.len_utf8())
    };
    Some(length.unwrap_or(text.len()))
}

/// Returns the length of the block comment that starts `bytes`, or `None` if it is unterminated.
/// Block comments nest, in RON and in scripts.
pub fn measure_block_comment(bytes: &[u8]) -> Option<usize> {
    let mut depth = 1;
    let mut end = 2;
    while depth > 0 {
        let depth_delta = match bytes.get(end..end + 2)? {
            b"/*" => 1,
            b"*/" => -1,
            _ => 0,
        };
        depth += depth_delta;
        end += if depth_delta == 0 { 1 } else { 2 };
    }
    Some(end)
}
