//! Rewrites the RON parser's errors for users who edit files by hand.

use ron::Error;
use ron::error::SpannedError;

use super::lexer::{self, Token};
use super::{Diagnostic, SourcePosition};
use crate::level::{Behaviour, Point, Tile, suggest_or_list_names};

/// No valid file nests brackets this deeply.
const MAX_DEPTH: usize = 128;

/// The tokens around the position of a parse error.
struct ErrorContext<'a> {
    /// The last token that the parser consumed completely.
    last_token: Token<'a>,
    /// The token at which the parser stopped. It is empty at the end of the text.
    next_token: Token<'a>,
    /// The brackets that are open at that position.
    open_brackets: Vec<Token<'a>>,
    /// The latest field, and the first token of its value.
    field: [&'a str; 2],
}

pub fn describe_error(error: &SpannedError, text: &str) -> Diagnostic {
    let error_position = SourcePosition { line: error.span.end.line, column: error.span.end.col };
    let context = ErrorContext::new(text, error_position);
    let (position, message) = context
        .find_excess_nesting()
        .or_else(|| context.find_stray_character())
        .or_else(|| context.describe_semantic_error(&error.code))
        .or_else(|| context.find_unpaired_bracket())
        .unwrap_or_else(|| context.describe_syntax_error(&error.code));
    Diagnostic::new(message).with_position(position)
}

type LocatedMessage = (SourcePosition, String);

impl<'a> ErrorContext<'a> {
    fn new(text: &'a str, error_position: SourcePosition) -> Self {
        let empty_token = Token { text: "", start: error_position, end: error_position };
        let mut context = Self {
            last_token: empty_token,
            next_token: empty_token,
            open_brackets: Vec::new(),
            field: [""; 2],
        };
        let mut key = "";
        for token in lexer::tokenise_without_comments(text) {
            if context.last_token.text == ":" {
                context.field = [key, token.text];
            }
            if token.end > error_position || context.open_brackets.len() > MAX_DEPTH {
                context.next_token = token;
                break;
            }
            if token.is_opening_bracket() {
                context.open_brackets.push(token);
            } else if token.is_closing_bracket() {
                context.open_brackets.pop();
            }
            key = std::mem::replace(&mut context.last_token, token).text;
        }
        context
    }

    fn find_excess_nesting(&self) -> Option<LocatedMessage> {
        let message = format!("the brackets are nested deeper than the limit of {MAX_DEPTH}");
        self.open_brackets.get(MAX_DEPTH).map(|bracket| (bracket.start, message))
    }

    /// Detects a missing or wrong quote, or a symbol from another syntax.
    fn find_stray_character(&self) -> Option<LocatedMessage> {
        let Self { last_token, next_token, .. } = self;
        // An unterminated string extends to the next opening quote, so another token follows it
        // directly.
        let is_unterminated_string = last_token.start.line < last_token.end.line
            && next_token.start == last_token.end
            && !(next_token.is_closing_bracket() || matches!(next_token.text, "," | ""));
        let (position, message) = match next_token.text {
            _ if is_unterminated_string => {
                (last_token.start, "this text is not closed; end it with a plain double quote")
            }
            "“" | "”" | "‘" | "’" | "'" => {
                (next_token.start, "text needs plain double quotes, like \"this\"")
            }
            "#" if last_token.text != ":" => (next_token.start, "comments start with //"),
            "\u{a0}" => (next_token.start, "this is a non-breaking space; type a plain one"),
            "−" | "–" => (next_token.start, "this is a dash; type a plain minus, -"),
            _ => return None,
        };
        Some((position, message.into()))
    }

    /// Describes a value that is syntactically valid but not allowed.
    fn describe_semantic_error(&self, error: &Error) -> Option<LocatedMessage> {
        let Self { last_token, next_token, .. } = self;
        let message = match error {
            Error::UnclosedBlockComment => {
                return Some((
                    last_token.end,
                    "the comment after this is not closed; add */".into(),
                ));
            }
            Error::NoSuchStructField { expected, found, .. } => {
                format!("unknown field `{found}`; {}", suggest_name(found, expected))
            }
            Error::NoSuchEnumVariant { expected, found, .. } => {
                format!(
                    "`{}` cannot be `{found}`; {}",
                    self.field[0],
                    suggest_name(found, expected)
                )
            }
            Error::DuplicateStructField { field, .. } => {
                format!("the field `{field}` is given twice; remove one")
            }
            Error::MissingStructField { field, .. } => {
                let fix = format_example([field, ""])
                    .map_or("it".into(), |snippet| format!("`{snippet}`"));
                return Some((
                    next_token.start,
                    format!("the field `{field}` is missing; add {fix} here"),
                ));
            }
            Error::InvalidValueForType { expected, .. } => {
                format!("expected {expected} but found {}", last_token.text)
            }
            Error::Message(message) => {
                let column_offset = self.find_invalid_cell().unwrap_or(0);
                let position = SourcePosition {
                    column: last_token.start.column + column_offset,
                    ..last_token.start
                };
                return Some((position, message.clone()));
            }
            _ => return None,
        };
        Some((last_token.start, message))
    }

    /// Returns the column offset of the first unknown character in `last_token`, if that is a map
    /// row.
    fn find_invalid_cell(&self) -> Option<usize> {
        let row = self.last_token.text.strip_prefix('"').filter(|_| self.field[0] == "map")?;
        let is_unknown = |symbol| Tile::from_symbol(symbol).is_none();
        Some(1 + row.strip_suffix('"')?.chars().position(is_unknown)?)
    }

    fn find_unpaired_bracket(&self) -> Option<LocatedMessage> {
        let open_bracket = self.open_brackets.last()?;
        let next_token = self.next_token;
        let closing_bracket = match open_bracket.text {
            "(" => ")",
            "[" => "]",
            _ => "}",
        };
        let cause = format!(
            "the `{}` on line {} is still open",
            open_bracket.text, open_bracket.start.line
        );
        let starts_next_item = match closing_bracket {
            ")" => {
                next_token.is_opening_bracket()
                    && self.last_token.text == ","
                    && next_token.start.line > self.last_token.end.line
            }
            _ => self.field[0] == "map" && next_token.text == "actors",
        };
        if next_token.text.is_empty() {
            Some((
                open_bracket.start,
                format!("the file ends while {cause}; close it with `{closing_bracket}`"),
            ))
        } else if starts_next_item
            || (next_token.is_closing_bracket() && next_token.text != closing_bracket)
        {
            Some((
                next_token.start,
                format!("{cause}; close it with `{closing_bracket}`, or remove this"),
            ))
        } else {
            None
        }
    }

    /// Describes an unexpected token.
    fn describe_syntax_error(&self, error: &Error) -> LocatedMessage {
        let Self { last_token, next_token, .. } = self;
        let append_example = |cause: &str| match format_example(self.field) {
            Some(example) => format!("{cause}; write it like `{example}`"),
            None => cause.into(),
        };
        let expects_field =
            matches!(last_token.text, "(" | ",") && self.field[1] != last_token.text;
        let is_digit = |c: char| c.is_ascii_digit();
        let message = match error {
            _ if last_token.text.is_empty() && next_token.text.is_empty() => {
                "the file is empty; the least level is Level(map: [\"....\"])".into()
            }
            Error::ExpectedComma if next_token.start.line > last_token.end.line => {
                return (last_token.end, "a comma is missing here; add one".into());
            }
            Error::ExpectedNamedStructLike(name)
            | Error::ExpectedDifferentStructName { expected: name, .. } => {
                // The parser consumes an identifier before it rejects it.
                let is_word = last_token.text.starts_with(char::is_alphabetic);
                let cause = format!("expected `{name}(`, or just `(`, and then its fields");
                let is_value =
                    self.field[1] == if is_word { last_token.text } else { next_token.text };
                let message =
                    if is_value && self.field[1] != "[" { append_example(&cause) } else { cause };
                return (if is_word { last_token.start } else { next_token.start }, message);
            }
            Error::SuggestRawIdentifier(_)
                if last_token.text == "," && next_token.text.starts_with(is_digit) =>
            {
                "expected a field's name; decimals take a point, as in 0.5".into()
            }
            Error::ExpectedIdentifier if expects_field && next_token.text != "[" => {
                "expected a field's name with no quotes, such as `speed`".into()
            }
            Error::ExpectedIdentifier | Error::SuggestRawIdentifier(_) => {
                append_example("expected a name with no quotes")
            }
            Error::ExpectedComma => {
                append_example("expected a comma or a closing bracket before this")
            }
            Error::ExpectedString => append_example("expected one piece of text in double quotes"),
            Error::ExpectedStringEnd => "this text is never closed; add a double quote".into(),
            Error::ExpectedFloat => append_example("expected a number with no quotes"),
            Error::ExpectedMapColon => "expected a colon, as in `speed: 2`".into(),
            Error::ExpectedArray => append_example("expected a list in square brackets"),
            Error::ExpectedMap => append_example("expected braces"),
            Error::ExpectedStructLike => append_example("expected round brackets"),
            Error::ExpectedStructLikeEnd => append_example("expected a closing round bracket"),
            Error::ExpectedDifferentLength { .. } => append_example("a number is missing"),
            Error::UnexpectedChar(_) => append_example("this is not a value"),
            Error::InvalidEscape(_) => "a backslash starts an escape; write paths with /".into(),
            Error::TrailingCharacters => "there is more after the last bracket; remove it".into(),
            Error::ExceededRecursionLimit => "the brackets are nested too deeply".into(),
            other => other.to_string(),
        };
        (next_token.start, message)
    }
}

fn suggest_name(found: &str, expected: &[&str]) -> String {
    let intended = match found.to_lowercase().as_str() {
        "target" | "targets" => "chases",
        "position" | "pos" | "x" | "y" => "at",
        "sprite" | "image" | "picture" => "look",
        "direction" | "angle" => "heading",
        "seed" | "turns" | "max_ticks" => "rules",
        "astar" | "dijkstra" => "Search",
        "chase" | "pursue" | "seek" => "Direct",
        _ => "",
    };
    let intended = if expected.contains(&intended) { intended } else { found };
    suggest_or_list_names(intended, expected)
}

/// Returns an example of the correct syntax for `field`.
fn format_example([field, value]: [&str; 2]) -> Option<String> {
    let value = match field {
        "name" | "chases" => "\"Nemo\"",
        "team" => "\"sharks\"",
        "at" | "around" => "(3, 4)",
        "route" => "[(1, 1), (5, 1)]",
        "map" => "[\"..#.\", \"....\"]",
        "rules" => "(turns: InOrder, seed: 7)",
        "turns" => "InOrder",
        "looks" => "{\"wall\": \"stone\"}",
        "look" => "\"shark\"",
        "colour" => "\"#ff8800\"",
        "motion" => "Free",
        "at_wall" => "Stop",
        "when_caught" => "Respawn",
        "gun" => "(every: 20, speed: 2, range: 30)",
        "heading" | "view" | "turn_rate" => "90",
        "speed" | "radius" | "accel" => "0.5",
        "interval" | "delay" | "sight" | "spacing" | "seed" | "max_ticks" => "5",
        "behaviour" | "idle" => &format_behaviour_example(value.trim_matches('"'))?,
        _ => return None,
    };
    Some(format!("{field}: {value}"))
}

fn format_behaviour_example(name: &str) -> Option<String> {
    let matching =
        Behaviour::list_defaults().into_iter().find(|candidate| <&str>::from(candidate) == name);
    let mut behaviour = matching.unwrap_or(Behaviour::Direct);
    if let Behaviour::Patrol { route, .. } = &mut behaviour {
        *route = vec![Point::new(1.0, 1.0), Point::new(5.0, 1.0)];
    }
    super::to_ron_line(&behaviour).ok()
}
