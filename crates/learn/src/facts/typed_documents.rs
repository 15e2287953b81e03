//! The parts of the input and the result of a call, a request or a row.

use percent_encoding::percent_decode_str;
use runsayer_trace::Value;
use runsayer_trace::typed_json::{
    self, CHANGED, DELETED, NAME, REFERENCE, RETURNED, TYPE, UNCOMPARABLE, VALUE, YIELDED,
};
use serde_json::{Map, Value as Json};

use super::columns::{ColumnSampler, DocumentTable, MOST_COLUMNS};
use super::description::quoted;
use super::json_values::{MOST_ITEMS, TypedReader, is_identifier};
use super::written_values::cell_value;

const ORDINALS: [&str; 6] = ["first", "second", "third", "fourth", "fifth", "sixth"];

/// An input or output, ready to be taken apart.
pub(super) struct DocumentContents {
    pub whole: Value,
    /// What is no part of the whole, or is worked out from it, under its name in words.
    pub named: Vec<(String, Value)>,
    pub table: Option<DocumentTable>,
}

impl DocumentContents {
    pub fn of(whole: Value) -> Self {
        Self { whole, named: Vec::new(), table: None }
    }

    fn add(&mut self, name: impl Into<String>, value: Value) {
        self.named.push((name.into(), value));
    }
}

pub(super) fn input(json: &Json) -> DocumentContents {
    let reader = TypedReader::new(json);
    match json {
        Json::Object(fields) if !fields.contains_key(UNCOMPARABLE) => {
            let mut contents = DocumentContents::of(reader.record(fields));
            if is_request(fields) {
                add_request_parts(&mut contents, json);
            }
            contents
        }
        Json::Array(rows) if rows.iter().all(Json::is_object) => DocumentContents {
            table: Some(table_of_rows(rows, &reader)),
            ..DocumentContents::of(Value::Unreadable)
        },
        _ => DocumentContents::of(reader.value(json)),
    }
}

/// `input` is asked for only if the call changed it.
pub(super) fn result(json: &Json, has_failed: bool, input: impl Fn() -> Json) -> DocumentContents {
    let raised = json["raised"].as_str().filter(|_| has_failed);
    let returned = returned(json).filter(|_| raised.is_none());
    let mut contents = DocumentContents::of(match returned {
        Some(Json::Object(fields)) if is_response(fields) => TypedReader::new(json).record(fields),
        Some(returned) => TypedReader::new(returned).value(returned),
        None => Value::Unreadable,
    });
    if let Some(type_name) = raised {
        contents.add("the type of the error", member(type_name));
        if let Some(message) = json["message"].as_str() {
            contents.add("the message of the error", Value::text(message));
        }
    }
    // Where these values first appeared is not known, so their references lead nowhere.
    let reader = TypedReader::new(&Json::Null);
    if let Some(yielded) = json.get(YIELDED) {
        contents.add("the list of yielded values", reader.value(yielded));
    }
    if let Some(Json::Object(changes)) = json.get(CHANGED) {
        let before = input();
        for (name, change) in changes {
            add_change(&mut contents, name, change, &before[name], &reader);
        }
    }
    contents
}

/// As a program without types would write it. Of a result, it has only what was returned or raised.
pub(super) fn plain_text(json: &Json) -> String {
    fn unmarked(json: Json) -> Json {
        match json {
            Json::Array(items) => items.into_iter().map(unmarked).collect(),
            Json::Object(fields) => (fields.into_iter())
                .filter(|(key, _)| ![REFERENCE, UNCOMPARABLE, CHANGED, YIELDED].contains(&&**key))
                .map(|(key, field)| (key.trim_start_matches('$').to_owned(), unmarked(field)))
                .collect(),
            scalar => scalar,
        }
    }
    unmarked(typed_json::plain(json.get(RETURNED).unwrap_or(json).clone())).to_string()
}

fn returned(result: &Json) -> Option<&Json> {
    let has_more = result.get(CHANGED).or(result.get(YIELDED)).is_some();
    if has_more { result.get(RETURNED) } else { Some(result) }
}

/// A value of which nothing is said but its name.
fn member(name: &str) -> Value {
    let value = Box::new(Value::Unreadable);
    Value::Enum { type_name: String::new(), name: name.to_owned(), value }
}

/// `place` is code, such as `self.total`.
fn add_change(
    contents: &mut DocumentContents,
    place: &str,
    change: &Json,
    before: &Json,
    reader: &TypedReader,
) {
    if contents.named.len() >= 2 * MOST_ITEMS {
        return;
    }
    contents.add("something that the call changed", member(&quoted(place)));
    let is_whole = |json: &Json| {
        [VALUE, NAME, REFERENCE, UNCOMPARABLE].iter().any(|key| json.get(key).is_some())
    };
    let has_only_differences =
        before.is_object() && !is_whole(before) && !is_whole(change) && change.get(TYPE).is_none();
    match change {
        _ if change.get(DELETED).is_some() => {
            contents.add("something that the call deleted", member(&quoted(place)));
        }
        Json::Object(fields) if has_only_differences => {
            for (name, field) in fields {
                let place = match before.get(TYPE).is_some() && is_identifier(name) {
                    true => format!("{place}.{name}"),
                    false => format!("{place}[{name:?}]"),
                };
                add_change(contents, &place, field, &before[name], reader);
            }
        }
        _ => contents.add(format!("the new value of {}", quoted(place)), reader.value(change)),
    }
}

fn has_only(fields: &Map<String, Json>, names: &[&str]) -> bool {
    fields.keys().all(|name| names.contains(&name.as_str()))
}

fn is_request(fields: &Map<String, Json>) -> bool {
    has_only(fields, &["method", "path", "query", "headers", "body"])
        && ["method", "path"].iter().all(|name| fields.get(*name).is_some_and(Json::is_string))
}

fn is_response(fields: &Map<String, Json>) -> bool {
    has_only(fields, &["status", "headers", "body"])
        && fields.get("status").is_some_and(Json::is_u64)
}

fn add_request_parts(contents: &mut DocumentContents, request: &Json) {
    let path = request["path"].as_str().unwrap_or_default();
    let segments = Vec::from_iter(path.split('/').filter(|segment| !segment.is_empty()));
    contents.add("the number of segments of the path", Value::Int(segments.len() as i64));
    for (ordinal, segment) in
        ORDINALS.iter().zip(&segments).chain(segments.last().map(|last| (&"last", last)))
    {
        contents.add(format!("the {ordinal} segment of the path"), cell_value(segment));
    }
    add_parameters(contents, "query parameter", &request["query"]);
    let content_type = request["headers"]["content-type"].as_str().unwrap_or_default();
    if content_type.starts_with("application/x-www-form-urlencoded") {
        add_parameters(contents, "form field", &request["body"]);
    }
}

fn add_parameters(contents: &mut DocumentContents, noun: &str, encoded: &Json) {
    let decoded =
        |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
    let pairs = encoded.as_str().unwrap_or_default().split('&').filter(|pair| !pair.is_empty());
    for pair in pairs.take(MOST_ITEMS) {
        let (name, text) = pair.split_once('=').unwrap_or((pair, ""));
        let name = quoted(&decoded(name));
        let value = if text.is_empty() { Value::text("") } else { cell_value(&decoded(text)) };
        contents.add(format!("the name of a {noun}"), member(&name));
        contents.add(format!("the {noun} {name}"), value);
    }
}

fn table_of_rows(rows: &[Json], reader: &TypedReader) -> DocumentTable {
    let mut samplers = indexmap::IndexMap::<&str, ColumnSampler>::new();
    for (name, cell) in rows.iter().filter_map(Json::as_object).flatten() {
        if samplers.len() < MOST_COLUMNS || samplers.contains_key(name.as_str()) {
            samplers.entry(name).or_default().add(&cell.to_string(), || reader.value(cell));
        }
    }
    let columns = samplers.into_iter().map(|(name, sampler)| sampler.finish(name)).collect();
    DocumentTable { rows: Some(rows.len() as u64), columns }
}
