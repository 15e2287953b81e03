//! JSON, ordinary or typed, as the values that it stands for.

use std::cell::Cell;

use runsayer_trace::typed_json::{NAME, REFERENCE, TYPE, UNCOMPARABLE, VALUE};
use runsayer_trace::{Value, table};
use serde_json::{Map, Value as Json};

use super::columns::{ColumnSampler, DocumentColumn, MOST_COLUMNS};
use super::written_values::written;

pub(super) const MOST_ITEMS: usize = 64;
/// Nothing deeper is taken apart. This is also what ends a cycle.
const DEEPEST: u8 = 8;
/// So many values are read through references, since the paths through a graph can be countless.
const MOST_REFERRED: u32 = 10_000;

pub(super) fn list<T>(all: impl Iterator<Item = T> + Clone, value: impl Fn(T) -> Value) -> Value {
    sequence("list", all, value)
}

fn sequence<T>(
    type_name: &str,
    all: impl Iterator<Item = T> + Clone,
    value: impl Fn(T) -> Value,
) -> Value {
    let length = all.clone().count();
    let last = all.clone().last().filter(|_| length > MOST_ITEMS).map(|item| Box::new(value(item)));
    let items = all.take(MOST_ITEMS).map(value).collect();
    Value::Sequence { type_name: type_name.to_owned(), length: length as u64, items, last }
}

fn map(type_name: &str, fields: &Map<String, Json>, value: impl Fn(&Json) -> Value) -> Value {
    let entries = fields.iter().take(MOST_ITEMS).map(|(key, item)| (Value::text(key), value(item)));
    let length = fields.len() as u64;
    Value::Map { type_name: type_name.to_owned(), length, entries: entries.collect() }
}

/// No key has a meaning of its own.
pub(super) fn ordinary(json: &Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(truth) => Value::Bool(*truth),
        Json::Number(number) => {
            (number.as_i64().map(Value::Int)).unwrap_or_else(|| Value::Decimal(number.to_string()))
        }
        Json::String(text) => Value::text(text),
        Json::Array(items) => list(items.iter(), ordinary),
        Json::Object(fields) => map("object", fields, ordinary),
    }
}

/// Whether the name can follow a dot.
pub(super) fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
}

/// Reads the parts of one document of typed JSON.
pub(super) struct TypedReader<'j> {
    /// What references start from.
    root: &'j Json,
    referred: Cell<u32>,
}

/// Where a value is within the one that is being read.
#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: u8,
    is_referred: bool,
}

impl<'j> TypedReader<'j> {
    pub fn new(root: &'j Json) -> Self {
        Self { root, referred: Cell::new(0) }
    }

    pub fn value(&self, json: &Json) -> Value {
        self.nested(json, Nesting::default())
    }

    /// An object whose keys are the names of its fields.
    pub fn record(&self, fields: &Map<String, Json>) -> Value {
        Value::Object {
            type_name: "object".to_owned(),
            fields: self.fields(fields, Nesting::default()),
        }
    }

    fn nested(&self, json: &Json, outer: Nesting) -> Value {
        self.referred.set(self.referred.get().saturating_add(outer.is_referred.into()));
        if outer.depth > DEEPEST || outer.is_referred && self.referred.get() > MOST_REFERRED {
            return Value::Unreadable;
        }
        let nesting = Nesting { depth: outer.depth + 1, ..outer };
        let inner = |json: &Json| self.nested(json, nesting);
        match json {
            Json::Array(items) => list(items.iter(), inner),
            Json::Object(fields) if fields.contains_key(UNCOMPARABLE) => Value::Unreadable,
            Json::Object(fields) => {
                let text = |key: &str| fields.get(key).and_then(Json::as_str);
                match (text(REFERENCE), text(TYPE)) {
                    (Some(pointer), _) => {
                        self.root.pointer(pointer).map_or(Value::Unreadable, |first| {
                            self.nested(first, Nesting { is_referred: true, ..nesting })
                        })
                    }
                    (None, Some(type_name)) => self.typed(type_name, fields, nesting),
                    (None, None) => map("map", fields, inner),
                }
            }
            scalar => ordinary(scalar),
        }
    }

    fn fields(&self, object: &Map<String, Json>, nesting: Nesting) -> Vec<(String, Value)> {
        let fields =
            object.iter().filter(|(name, _)| ![TYPE, VALUE, NAME].contains(&name.as_str()));
        let field = |(name, json): (&String, &Json)| (name.clone(), self.nested(json, nesting));
        fields.take(MOST_ITEMS).map(field).collect()
    }

    fn typed(&self, type_name: &str, object: &Map<String, Json>, nesting: Nesting) -> Value {
        if let (Some(Json::Object(columns)), Some(Json::Array(types))) =
            (object.get(VALUE), object.get("dtypes"))
            && columns.len() == types.len()
            && columns.values().all(Json::is_array)
        {
            return self.frame(type_name, columns, types, nesting);
        }
        let mut fields = self.fields(object, nesting);
        let content = object.get(VALUE).map(|json| self.content(type_name, json, nesting));
        let name = object.get(NAME).and_then(Json::as_str);
        let whole = match content {
            Some(content) if fields.is_empty() => content,
            content => {
                fields.extend(content.map(|content| (VALUE.to_owned(), content)));
                let is_bare_name = name.is_some() && fields.is_empty();
                let object = Value::Object { type_name: type_name.to_owned(), fields };
                if is_bare_name { Value::Unreadable } else { object }
            }
        };
        let Some(name) = name else { return whole };
        Value::Enum {
            type_name: type_name.to_owned(),
            name: name.to_owned(),
            value: Box::new(whole),
        }
    }

    fn frame(
        &self,
        type_name: &str,
        columns: &Map<String, Json>,
        types: &[Json],
        nesting: Nesting,
    ) -> Value {
        let rows = columns.values().find_map(Json::as_array).map_or(0, Vec::len) as u64;
        let column = |((name, cells), cell_type): ((&String, &Json), &Json)| {
            let mut sampler = ColumnSampler::default();
            for cell in cells.as_array().into_iter().flatten() {
                sampler.add(&cell.to_string(), || match self.nested(cell, nesting) {
                    Value::Float(float) if float.is_nan() => Value::Null,
                    value => value,
                });
            }
            let DocumentColumn { cells, nulls, .. } = sampler.finish(name);
            (
                Value::text(name),
                table::column(cell_type.as_str().unwrap_or_default(), rows, cells, nulls),
            )
        };
        let read = columns.iter().zip(types).take(MOST_COLUMNS).map(column).collect();
        table::frame(type_name, rows, columns.len() as u64, read)
    }

    /// What a type's text or items stand for.
    fn content(&self, type_name: &str, json: &Json, nesting: Nesting) -> Value {
        let inner = |json: &Json| self.nested(json, nesting);
        let (items, owned_name) = match json {
            Json::String(text) => return written(type_name, text).unwrap_or_else(|| inner(json)),
            Json::Number(number) => {
                return written(type_name, &number.to_string()).unwrap_or_else(|| inner(json));
            }
            Json::Array(items) => (items, type_name.to_owned()),
            Json::Object(entries) if !entries.keys().any(|key| key.starts_with('$')) => {
                return map(type_name, entries, inner);
            }
            _ => return inner(json),
        };
        let (length, start) = (items.len() as u64, items.iter().take(MOST_ITEMS));
        match type_name {
            "map" => {
                let entries = start.map(|pair| (inner(&pair[0]), inner(&pair[1]))).collect();
                Value::Map { type_name: owned_name, length, entries }
            }
            "set" => {
                Value::Set { type_name: owned_name, length, items: start.map(inner).collect() }
            }
            _ => sequence(type_name, items.iter(), inner),
        }
    }
}
