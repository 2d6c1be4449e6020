//! Typographic adjustments to displayed text.

/// Replaces the backticks around names and code in `message`, which suit a terminal, with quotation
/// marks.
pub fn quote_code_spans(message: &str) -> String {
    let mut text = String::new();
    let mut rest = message;
    while let Some((before, after)) = rest.split_once('`')
        && let Some((code, after)) = after.split_once('`')
    {
        text.extend([before, "“", code, "”"]);
        rest = after;
    }
    text + rest
}

/// Uses non-breaking spaces inside parentheses that are short enough to be coordinates, such as
/// "(7, 12)".
pub fn make_coordinates_non_breaking(text: &str) -> String {
    const MAX_COORDINATES_LEN: usize = "4095.25, 4095.25".len();
    let replace_spaces = |segment: &str| match segment.split_once(')') {
        Some((coordinates, rest)) if coordinates.len() <= MAX_COORDINATES_LEN => {
            format!("{}){rest}", coordinates.replace(' ', "\u{a0}"))
        }
        _ => segment.into(),
    };
    text.split_inclusive('(').map(replace_spaces).collect()
}

#[cfg(test)]
mod tests {
    use super::make_coordinates_non_breaking;

    #[test]
    fn non_breaking_spaces_apply_to_coordinates_but_not_long_parentheticals() {
        let parenthetical = "It waits (as all good guards do) in";
        assert_eq!(
            make_coordinates_non_breaking(&format!("{parenthetical} (7, 12).")),
            format!("{parenthetical} (7,\u{a0}12).")
        );
    }
}
