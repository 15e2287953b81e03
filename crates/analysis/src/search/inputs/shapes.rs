//! Tells the JSON inputs that are built like a corpus's from those of types that it never has.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::Value;

#[derive(Default)]
pub(super) struct KnownShapes {
    /// Each path with each type that was seen there.
    types: HashSet<(String, &'static str)>,
    /// By path: the members that every object there has.
    members: HashMap<String, BTreeSet<String>>,
    has_other_text: bool,
}

impl KnownShapes {
    pub fn add(&mut self, input: &[u8]) {
        let Some(document) = document(input) else {
            self.has_other_text = true;
            return;
        };
        for (path, values) in by_path(&document) {
            for value in values {
                self.types.insert((path.clone(), type_of(value)));
                if let Value::Object(object) = value {
                    let all = || object.keys().cloned().collect();
                    let always = self.members.entry(path.clone()).or_insert_with(all);
                    always.retain(|name| object.contains_key(name));
                }
            }
        }
    }

    /// A member that no input has may be an option of the program's, and so is of any type.
    pub fn has(&self, input: &[u8]) -> bool {
        let Some(document) = document(input).filter(|_| !self.has_other_text) else {
            return self.has_other_text;
        };
        let is_usual = |path: &String, value: &Value| {
            let has = |kind| self.types.contains(&(path.clone(), kind));
            let is_whole = |always: &BTreeSet<String>| {
                value.as_object().is_none_or(|own| always.iter().all(|name| own.contains_key(name)))
            };
            let kind = type_of(value);
            (has(kind) || kind == INTEGER && has(FRACTION) || !TYPES.into_iter().any(has))
                && self.members.get(path).is_none_or(is_whole)
        };
        by_path(&document).iter().all(|(path, all)| all.iter().all(|value| is_usual(path, value)))
    }
}

const INTEGER: &str = "integer";
const FRACTION: &str = "fraction";
const TYPES: [&str; 7] = ["null", "truth", INTEGER, FRACTION, "text", "array", "object"];

fn type_of(value: &Value) -> &'static str {
    TYPES[match value {
        Value::Null => 0,
        Value::Bool(_) => 1,
        Value::Number(number) => 2 + usize::from(number.as_str().contains(['.', 'e', 'E'])),
        Value::String(_) => 4,
        Value::Array(_) => 5,
        Value::Object(_) => 6,
    }]
}

fn document(input: &[u8]) -> Option<Value> {
    serde_json::from_slice(input).ok().filter(|value: &Value| value.is_array() || value.is_object())
}

/// The items of an array share a path.
fn by_path(document: &Value) -> BTreeMap<String, Vec<&Value>> {
    let (mut all, mut open) = (BTreeMap::<_, Vec<_>>::new(), vec![(String::new(), document)]);
    while let Some((path, value)) = open.pop() {
        match value {
            Value::Array(items) => open.extend(items.iter().map(|item| (format!("{path}/"), item))),
            Value::Object(members) => {
                open.extend(members.iter().map(|(name, own)| (format!("{path}.{name}"), own)))
            }
            _ => {}
        }
        all.entry(path).or_default().push(value);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_type_or_a_missing_member_is_unusual_and_a_new_member_is_not() {
        let mut shapes = KnownShapes::default();
        shapes.add(br#"{"qty": 1, "prices": [1.5], "code": null}"#);
        shapes.add(br#"{"qty": 2, "prices": []}"#);
        assert!(shapes.has(br#"{"qty": -7, "prices": [2], "gift": true}"#));
        for input in [r#"{"qty": 1.5, "prices": []}"#, r#"{"prices": []}"#, "{", "[]"] {
            assert!(!shapes.has(input.as_bytes()), "{input}");
        }
    }
}
