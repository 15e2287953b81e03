//! A run's input and output, as text and as values with parts.

use std::borrow::Cow;
use std::cell::OnceCell;

use runsayer_trace::{Run, Value, mask};
use serde_json::Value as Json;

use super::id::TextHash;
use super::variable::{FactVariable, VariableClass, VariableRole};

/// Only this much of each is looked at, apart from its size.
const MOST_BYTES: usize = 1 << 15;
const MOST_ITEMS: usize = 64;

pub(crate) struct RunDocument<'r> {
    pub name: &'static str,
    pub role: VariableRole,
    pub size: u64,
    bytes: &'r [u8],
    text: OnceCell<Cow<'r, str>>,
    value: OnceCell<Value>,
}

impl<'r> RunDocument<'r> {
    /// The input, then the output: a function's result, else the `{out}` file, else stdout.
    pub fn both(run: &'r Run) -> [Self; 2] {
        let output = run.behaviour.output();
        let document = |name, role, bytes: &'r [u8], size| {
            let bytes = &bytes[..bytes.len().min(MOST_BYTES)];
            Self { name, role, size, bytes, text: OnceCell::new(), value: OnceCell::new() }
        };
        [
            document("input", VariableRole::Input, &run.input, run.input.len() as u64),
            document("output", VariableRole::Output, &output.start, output.length),
        ]
    }

    pub fn variable(&self) -> FactVariable<'_> {
        let class = VariableClass::of_run(self.role);
        FactVariable::along(None, &self.name, TextHash::EMPTY.then(&self.name), class)
    }

    /// Without the line break at its end.
    pub fn text(&self) -> &str {
        let text = self.text.get_or_init(|| match mask::anonymous(self.bytes) {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
        });
        text.strip_suffix('\n').unwrap_or(text)
    }

    /// What the text says if it is JSON, or else the text with its lines and words.
    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| match serde_json::from_str(self.text()) {
            Ok(json) => from_json(&json),
            Err(_) => {
                let text = self.text();
                let mut fields = vec![("text".to_owned(), Value::text(text))];
                if text.contains('\n') {
                    fields.push(("lines".to_owned(), list(text.split('\n'), Value::text)));
                }
                fields.push(("words".to_owned(), list(text.split_whitespace(), Value::text)));
                Value::Object { type_name: "text".to_owned(), fields }
            }
        })
    }
}

fn list<T>(all: impl Iterator<Item = T> + Clone, value: impl Fn(T) -> Value) -> Value {
    let length = all.clone().count();
    let last = all.clone().last().filter(|_| length > MOST_ITEMS).map(|item| Box::new(value(item)));
    let items = all.take(MOST_ITEMS).map(value).collect();
    Value::Sequence { type_name: "list".to_owned(), length: length as u64, items, last }
}

fn from_json(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(*truth),
        Json::Number(number) => {
            (number.as_i64().map(Value::Int)).unwrap_or_else(|| Value::Decimal(number.to_string()))
        }
        Json::String(text) => Value::text(text),
        Json::Array(items) => list(items.iter(), from_json),
        Json::Object(fields) => Value::Map {
            type_name: "object".to_owned(),
            length: fields.len() as u64,
            entries: (fields.iter().take(MOST_ITEMS))
                .map(|(key, value)| (Value::text(key), from_json(value)))
                .collect(),
        },
    }
}
