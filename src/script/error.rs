//! Converts Rhai's errors to messages for pupils, with a suggested fix.

use rhai::{EvalAltResult, ParseError, ParseErrorType, Position};

use super::highlight::{TokenKind, tokenise};
use super::{ScriptError, VARIABLES, limits, reference, value};
use crate::i18n::numbers::truncate_text;
use crate::level::suggest_similar_name;

type LineColumn = (usize, usize);

fn to_line_column(position: Position) -> Option<LineColumn> {
    Some((position.line()?, position.position().unwrap_or(1)))
}

pub fn convert_parse_error(error: &ParseError, source: &str, last_line: LineColumn) -> ScriptError {
    let message = match error.err_type() {
        ParseErrorType::VariableUndefined(name) => {
            let tokens =
                tokenise(source).into_iter().filter(|token| token.1 == TokenKind::Identifier);
            let names = tokens.map(|(range, _)| &source[range]).filter(|other| other != name);
            let suggestion = suggest_similar_name(name, VARIABLES.into_iter().chain(names));
            format!(
                "there is no `{name}` here; {}",
                suggestion.as_deref().unwrap_or("make it with `let`")
            )
        }
        ParseErrorType::ExprTooDeep => "this is nested too deeply; split it up with `let`".into(),
        other => lowercase_first(other.to_string()),
    };
    // An error at the end of the input is reported on the last line that contains code.
    let position = to_line_column(error.position()).filter(|position| position.0 <= last_line.0);
    let (line, column) = position.unwrap_or(last_line);
    ScriptError { line, column, message: truncate_text(&message) }
}

pub fn convert_runtime_error(error: &EvalAltResult, call_position: LineColumn) -> ScriptError {
    use EvalAltResult::*;
    let (line, column) = to_line_column(error.position()).unwrap_or(call_position);
    let message = match error {
        ErrorInFunctionCall(_, _, inner, _) => return convert_runtime_error(inner, (line, column)),
        ErrorTooManyOperations(_) => format!(
            "it is still running after {} operations; look for a loop that never ends",
            limits::MAX_OPERATIONS
        ),
        ErrorStackOverflow(_) | ErrorTerminated(..) => {
            "its calls go too deep; look for a function that never stops calling itself".into()
        }
        ErrorDataTooLarge(description, _) if description.contains("string") => {
            format!("a text has grown past the limit of {} bytes", limits::MAX_STRING_BYTES)
        }
        ErrorDataTooLarge(description, _) if description.contains("map") => {
            format!("a map has grown past the limit of {} entries", limits::MAX_MAP_ENTRIES)
        }
        ErrorDataTooLarge(..) => {
            format!("an array has grown past the limit of {} items", limits::MAX_ARRAY_ITEMS)
        }
        ErrorVariableNotFound(name, _) => {
            format!("a function cannot see `{name}`; pass it in as an argument")
        }
        ErrorFunctionNotFound(call, _) => describe_unknown_function(call),
        ErrorDotExpr(message, _) if message.contains("Unknown property") => {
            describe_unknown_field(message)
        }
        ErrorMismatchDataType(expected, actual, _) => {
            format!(
                "this should be {}, but it is {}",
                describe_type(expected),
                describe_type(actual)
            )
        }
        ErrorRuntime(thrown, _) => value::format_value(thrown),
        other => {
            let text = other.to_string();
            lowercase_first(text.rsplit_once(" (line ").map_or(&*text, |parts| parts.0).into())
        }
    };
    ScriptError { line, column, message: truncate_text(&message) }
}

/// Rhai formats `call` as "name (type, type)".
fn describe_unknown_function(call: &str) -> String {
    let (name, types) = call.split_once(" (").unwrap_or((call, ")"));
    let types = types.strip_suffix(')').unwrap_or(types);
    if name.starts_with(char::is_alphabetic) && !reference::iter_names().any(|known| known == name)
    {
        let suggestion = suggest_similar_name(name, reference::iter_names());
        let suggestion =
            suggestion.as_deref().unwrap_or("check its name and how many values it takes");
        return format!("there is no such function as `{name}`; {suggestion}");
    }
    let type_names: Vec<&str> = types.split(", ").map(describe_type).collect();
    let hint = if types.contains("()") { "; give it a first value with `??`" } else { "" };
    format!("`{name}` cannot work on {}{hint}", type_names.join(" and "))
}

/// Rhai's `message` quotes the field name, then the type name.
fn describe_unknown_field(message: &str) -> String {
    let mut quoted = message.split('\'').skip(1).step_by(2);
    let field = quoted.next().unwrap_or_default();
    let type_name = quoted.next().unwrap_or_default();
    let suggestion = match type_name {
        "actor" => "; it has x, y, vx, vy, heading, speed and facing",
        _ => "",
    };
    format!("{} has no `{field}`{suggestion}", describe_type(type_name))
}

fn describe_type(type_name: &str) -> &str {
    match type_name {
        "i64" => "a whole number",
        "f64" => "a fraction",
        "bool" => "true or false",
        "()" | "" => "nothing",
        "array" => "an array",
        "map" => "a map",
        "actor" => "an actor",
        text if text.contains("str") => "a text",
        other => other,
    }
}

fn lowercase_first(mut text: String) -> String {
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    text
}
