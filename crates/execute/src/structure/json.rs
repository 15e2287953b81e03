//! Reads JSON and JSON Lines.

use serde_json::Value as Json;

use super::node::{Form, Node};

/// None unless it is an object or a list, or has one on each line.
pub(super) fn read(text: &str) -> Option<Node> {
    document(text).or_else(|| {
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let documents = lines.map(document).collect::<Option<Vec<_>>>()?;
        (documents.len() > 1).then(|| Node::new(Form::Documents, "").with_items(documents))
    })
}

fn document(text: &str) -> Option<Node> {
    // serde_json would read an object with such a key as a number, or as other JSON.
    if !text.trim_start().starts_with(['{', '[']) || text.contains("$serde_json::private") {
        return None;
    }
    let mut keys = 0;
    let node = node_of(serde_json::from_str(text).ok()?, &mut keys);
    // The parser keeps only the last of two equal keys, which would hide a change to the first.
    (keys == colons_outside_strings(text)).then_some(node)
}

fn node_of(json: Json, keys: &mut usize) -> Node {
    match json {
        Json::Array(items) => {
            Node::new(Form::List, "").with_items(items.into_iter().map(|item| node_of(item, keys)))
        }
        Json::Object(fields) => {
            *keys += fields.len();
            let field = |(key, value): (String, Json)| node_of(value, keys).named(step(key));
            Node::new(Form::Object, "").with_fields(fields.into_iter().map(field))
        }
        scalar => Node::value(scalar.to_string()),
    }
}

fn step(key: String) -> String {
    let is_plain = !key.is_empty()
        && key.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter));
    if is_plain { format!(".{key}") } else { format!("[{}]", Json::from(key)) }
}

/// The key, as JSON, that a field's name stands for.
pub(super) fn key_of(step: &str) -> String {
    match step.strip_prefix('.') {
        Some(key) => format!("\"{key}\""),
        None => step[1..step.len() - 1].to_owned(),
    }
}

fn colons_outside_strings(text: &str) -> usize {
    let (mut bytes, mut is_inside, mut colons) = (text.bytes(), false, 0);
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_inside = !is_inside,
            b':' if !is_inside => colons += 1,
            _ => {}
        }
    }
    colons
}
