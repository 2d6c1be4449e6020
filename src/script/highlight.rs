//! Tokenises a script for syntax highlighting. It accepts incomplete and invalid input.

use std::ops::Range;

use super::reference;
use crate::format::{SourcePosition, measure_block_comment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    Whitespace,
    Comment,
    Keyword,
    /// A name that is documented in the reference.
    Builtin,
    Identifier,
    Number,
    StringLiteral,
    Symbol,
}

const KEYWORDS: &[&str] = &[
    "let", "const", "if", "else", "switch", "while", "loop", "do", "until", "for", "in", "break",
    "continue", "return", "throw", "fn", "true", "false",
];

/// Returns byte ranges that, in order, cover all of `source`.
pub fn tokenise(source: &str) -> Vec<(Range<usize>, TokenKind)> {
    let mut start = 0;
    std::iter::from_fn(|| {
        let (length, kind) = scan_token(&source[start..])?;
        start += length;
        Some((start - length..start, kind))
    })
    .collect()
}

/// Returns the line and column at which the last line that contains code starts.
pub(super) fn find_last_code_line(source: &str) -> (usize, usize) {
    let is_code = |kind| !matches!(kind, TokenKind::Whitespace | TokenKind::Comment);
    let last = tokenise(source).into_iter().rfind(|token| is_code(token.1));
    let before = &source[..last.map_or(0, |token| token.0.start)];
    let line = before.rsplit('\n').next().unwrap_or_default();
    (
        SourcePosition::from_prefix(before).line,
        line.chars().take_while(|character| character.is_whitespace()).count() + 1,
    )
}

fn scan_token(text: &str) -> Option<(usize, TokenKind)> {
    let first = text.chars().next()?;
    let prefix_length = |predicate: fn(char) -> bool| {
        text.find(|character| !predicate(character)).unwrap_or(text.len())
    };
    Some(if first.is_whitespace() {
        (prefix_length(char::is_whitespace), TokenKind::Whitespace)
    } else if text.starts_with("//") {
        (prefix_length(|character| character != '\n'), TokenKind::Comment)
    } else if text.starts_with("/*") {
        (measure_block_comment(text.as_bytes()).unwrap_or(text.len()), TokenKind::Comment)
    } else if matches!(first, '"' | '\'' | '`') {
        (scan_quoted(text, first), TokenKind::StringLiteral)
    } else if first.is_ascii_digit() {
        (scan_number(text.as_bytes()), TokenKind::Number)
    } else if first.is_alphabetic() || first == '_' {
        let word =
            &text[..prefix_length(|character| character.is_alphanumeric() || character == '_')];
        let kind = match word {
            _ if KEYWORDS.contains(&word) => TokenKind::Keyword,
            _ if reference::iter_names().any(|name| name == word) => TokenKind::Builtin,
            _ => TokenKind::Identifier,
        };
        (word.len(), kind)
    } else {
        (first.len_utf8(), TokenKind::Symbol)
    })
}

/// Returns the byte length of the quoted literal. Only backtick strings can span lines.
fn scan_quoted(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((index, character)) = characters.next() {
        match character {
            '\\' if quote != '`' => _ = characters.next(),
            '\n' if quote != '`' => return index,
            _ if character == quote => return index + 1,
            _ => {}
        }
    }
    text.len()
}

/// Returns the byte length of the number. A `.` is part of it only before a digit: `0..3` is a
/// range.
fn scan_number(bytes: &[u8]) -> usize {
    let is_number_byte = |&index: &usize| match bytes[index] {
        b'.' => bytes[index - 1] != b'.' && bytes.get(index + 1).is_some_and(u8::is_ascii_digit),
        b'+' | b'-' => bytes[index - 1] == b'e',
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    1 + (1..bytes.len()).take_while(is_number_byte).count()
}
