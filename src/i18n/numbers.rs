//! Shared formatting of numbers, points and long text.

use crate::level::Point;

/// Formats `value` without trailing zeros: "−4", "0.35", "0.0042".
pub fn format_number(value: f64) -> String {
    let decimals = if value.abs() < 0.1 { 4 } else { 2 };
    let digits = format!("{:.decimals$}", value.abs());
    let digits = digits.trim_end_matches('0').trim_end_matches('.');
    format!("{}{digits}", if value < 0.0 && digits != "0" { "−" } else { "" })
}

pub fn format_point(point: Point) -> String {
    format!("({}, {})", format_number(point.x), format_number(point.y))
}

pub fn format_degrees(angle: f64) -> String {
    format!("{}°", format_number((angle * 10.0).round() / 10.0))
}

/// Formats `amount` with a pluralised `noun`: "1 cell", "2.5 cells".
pub fn format_count(amount: f64, noun: &str) -> String {
    let amount = format_number(amount);
    format!("{amount} {noun}{}", if amount == "1" { "" } else { "s" })
}

/// Truncates `text` to 200 characters, and replaces control characters with spaces.
pub fn truncate_text(text: &str) -> String {
    const MAX_CHARS: usize = 200;
    let sanitised =
        text.chars().map(|character| if character.is_control() { ' ' } else { character });
    sanitised.take(MAX_CHARS).chain(text.chars().nth(MAX_CHARS).map(|_| '…')).collect()
}

/// Removes the middle of an overlong `message`, such as one that quotes a huge value. Its start
/// names the cause and its end the fix.
pub fn abbreviate_message(message: String) -> String {
    const MAX_BYTES: usize = 2000;
    if message.len() <= MAX_BYTES {
        return message;
    }
    let start = &message[..message.floor_char_boundary(MAX_BYTES / 4)];
    let end = &message[message.ceil_char_boundary(message.len() - MAX_BYTES / 4)..];
    format!("{start}…{end}")
}
