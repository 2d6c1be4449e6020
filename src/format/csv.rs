//! CSV headers, and escaping for spreadsheets.

use std::borrow::Cow;

/// The last columns of a sweep's table.
pub const SWEEP_RESULT_COLUMNS: [&str; 4] = ["seed", "outcome", "ticks", "catches"];
const TRACE_HEADER: &str = "tick,actor,x,y,heading,state";

/// Returns whether `text` starts with the header of a trace or a sweep.
pub(super) fn has_result_header(text: &str) -> bool {
    let header = text.lines().next().unwrap_or_default();
    header.starts_with(TRACE_HEADER) || header.ends_with(&SWEEP_RESULT_COLUMNS.join(","))
}

/// Escapes user-supplied `text` for a CSV field. A leading apostrophe prevents a spreadsheet from
/// evaluating it as a formula.
pub fn escape_field(text: &str) -> Cow<'_, str> {
    if text.trim_start().starts_with(['=', '+', '-', '@']) || text.starts_with(['\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}
