//! From bytes to a tree of values that remember where they were written.

use crate::{Error, Result};
use jsonc_parser::{CollectOptions, ParseOptions, ast, common::Ranged, parse_to_ast};

/// A value with its byte offset in the text.
pub(super) struct JsonValue {
    pub offset: usize,
    pub content: JsonContent,
}

pub(super) enum JsonContent {
    Null,
    Boolean(bool),
    Number(f64),
    String(String),
    List(Vec<JsonValue>),
    Object(Vec<Member>),
}

pub(super) struct Member {
    pub key: String,
    /// The key again, as a value, so that it can be read as a name.
    pub label: JsonValue,
    pub value: JsonValue,
}

/// The text of a file. JSON is Unicode, so other bytes are refused rather than guessed at.
pub(super) fn decode(bytes: &[u8]) -> Result<String> {
    let (text, encoding, is_malformed) = crate::text::unicode(bytes);
    if !is_malformed {
        return Ok(text.into_owned());
    }
    let place = place(&text, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
    let problem = format!("{place}: this is not {} text", encoding.name());
    Err(Error::new(problem, "give a JSON file, saved as UTF-8"))
}

/// The line and column of a byte offset, counted from 1 and in characters.
pub(super) fn place(text: &str, offset: usize) -> String {
    let (mut line, mut column) = (1, 1);
    for (_, character) in text.char_indices().take_while(|&(at, _)| at < offset) {
        (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
    }
    format!("line {line}, column {column}")
}

pub(super) fn parse(text: &str) -> Result<JsonValue> {
    let options = ParseOptions {
        allow_missing_commas: false,
        allow_hexadecimal_numbers: false,
        allow_non_finite_numbers: false,
        // With these, the backslashes of a Windows path would vanish without a word.
        allow_extended_string_escapes: false,
        ..ParseOptions::default()
    };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options).map_err(|fault| {
        let offset = fault.range().start;
        let cause = fault.kind().to_string();
        let remedy = if text.get(offset..).is_some_and(|rest| rest.starts_with(['“', '”'])) {
            "use straight quotes (\")"
        } else if cause.contains("escape") || cause.contains("hex") {
            "write a backslash as \\\\, or use / in a path"
        } else {
            "correct the JSON there"
        };
        Error::new(format!("{}: {cause}", place(text, offset)), remedy)
    })?;
    parsed.value.map(convert).ok_or_else(|| Error::new("it is empty", "write a JSON object in it"))
}

fn convert(value: ast::Value) -> JsonValue {
    let offset = value.start();
    let member = |property: ast::ObjectProp| {
        let offset = property.name.start();
        let key = property.name.into_string();
        let label = JsonValue { offset, content: JsonContent::String(key.clone()) };
        Member { key, label, value: convert(property.value) }
    };
    let content = match value {
        ast::Value::NullKeyword(_) => JsonContent::Null,
        ast::Value::BooleanLit(literal) => JsonContent::Boolean(literal.value),
        ast::Value::NumberLit(literal) => {
            JsonContent::Number(literal.value.parse().unwrap_or(f64::NAN))
        }
        ast::Value::StringLit(literal) => JsonContent::String(literal.value.into_owned()),
        ast::Value::Array(list) => {
            JsonContent::List(list.elements.into_iter().map(convert).collect())
        }
        ast::Value::Object(object) => {
            JsonContent::Object(object.properties.into_iter().map(member).collect())
        }
    };
    JsonValue { offset, content }
}
