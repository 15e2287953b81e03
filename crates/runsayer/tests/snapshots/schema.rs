//! Checks what a command printed against `docs/schema.json`.

use std::collections::BTreeSet;
use std::fs;
use std::sync::LazyLock;

use serde_json::Value;

static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/schema.json");
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
});

/// Whether the schema allows that document for the command in `line`, and knows all of its fields.
pub fn allows(line: &str, document: &Value) -> bool {
    let commands = &SCHEMA["properties"];
    let is_command = |name: &&str| commands.get(name).is_some();
    let words: Vec<_> = line.split(' ').collect();
    let pairs: Vec<_> = words.windows(2).map(|pair| pair.join(" ")).collect();
    match pairs.iter().map(String::as_str).chain(words).find(is_command) {
        _ if document.get("error").is_some() => fits(document, &commands["error"]),
        command => command.is_some_and(|command| fits(document, &commands[command])),
    }
}

fn fits(value: &Value, schema: &Value) -> bool {
    let mut keys = value.as_object().into_iter().flat_map(|fields| fields.keys());
    known_keys(value, schema).is_some_and(|known| keys.all(|key| known.contains(key)))
}

/// The keys of `value` that `schema` describes, or None if it does not fit.
fn known_keys<'v>(value: &'v Value, schema: &Value) -> Option<BTreeSet<&'v String>> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let fields = || value.as_object().into_iter().flatten();
    let Some(keywords) = schema.as_object() else {
        return (*schema == true).then(|| fields().map(|(key, _)| key).collect());
    };
    let mut known = BTreeSet::new();
    for (keyword, rule) in keywords {
        let holds = match keyword.as_str() {
            "$ref" | "anyOf" | "oneOf" => {
                let target = rule.as_str().map(|path| SCHEMA.pointer(&path[1..]).unwrap());
                let choices = list(target.unwrap_or(rule));
                let met = Vec::from_iter(choices.iter().filter_map(|one| known_keys(value, one)));
                known.extend(met.iter().flatten());
                !met.is_empty()
            }
            "properties" | "additionalProperties" => fields().all(|(key, field)| {
                let own = if keyword == "properties" { rule.get(key) } else { Some(rule) };
                known.extend(own.map(|_| key));
                own.is_none_or(|own| fits(field, own))
            }),
            "required" => {
                let has = |key: &Value| value.get(key.as_str().unwrap()).is_some();
                !value.is_object() || list(rule).iter().all(has)
            }
            "items" => value.as_array().into_iter().flatten().all(|item| fits(item, rule)),
            "prefixItems" => list(value).iter().zip(list(rule)).all(|(item, own)| fits(item, &own)),
            "type" => list(rule).iter().any(|name| has_type(value, name.as_str().unwrap())),
            "const" => value == rule,
            // Any JSON at all.
            "description" if keywords.len() == 1 => return known_keys(value, &true.into()),
            // Rust's types see to these.
            "description" | "format" | "minimum" | "maximum" | "minItems" | "maxItems"
            | "uniqueItems" => true,
            other => panic!("this check does not know the keyword {other}"),
        };
        if !holds {
            return None;
        }
    }
    Some(known)
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || name == "integer" && !number.is_f64(),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

#[test]
fn a_missing_unknown_or_mistyped_field_does_not_fit() {
    let allows = |text| allows("runsayer --json build", &serde_json::from_str(text).unwrap());
    assert!(allows(r#"{"exit": 0, "cargo_folder": null}"#));
    assert!(!allows(r#"{"exit": 0}"#));
    assert!(!allows(r#"{"exit": 0, "cargo_folder": null, "more": 1}"#));
    assert!(!allows(r#"{"exit": "0", "cargo_folder": null}"#));
}
