//! The plain form of arguments and results, which is the same for every language.

use std::fmt;

use serde_json::Value as Json;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i64),
    Number(f64),
    Text(String),
    List(Vec<Value>),
}

impl Value {
    pub(crate) fn list(count: usize, item: impl FnMut(usize) -> Self) -> Self {
        Self::List((0..count).map(item).collect())
    }

    /// None of what is no list.
    pub(crate) fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The length of the first row.
    pub(crate) fn width(&self) -> usize {
        self.items().first().map_or(0, |row| row.items().len())
    }

    pub(crate) fn rank(&self) -> u8 {
        if let Self::List(items) = self { 1 + items.first().map_or(0, Self::rank) } else { 0 }
    }

    pub(crate) fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Everything in it that is no list, row by row.
    pub(crate) fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }

    /// The same shape with other leaves.
    pub(crate) fn map(&self, change: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::List(items) => Self::List(items.iter().map(|item| item.map(change)).collect()),
            leaf => change(leaf),
        }
    }

    pub(crate) fn has_nan(&self) -> bool {
        self.leaves().into_iter().filter_map(Self::number).any(f64::is_nan)
    }

    /// JSON has no NaN and no infinities, so they are `null` and `±1e999`.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Integer(integer) => (*integer).into(),
            Self::Number(number) if number.is_infinite() => {
                format!("{}e999", number.signum()).parse().expect("it is a JSON number")
            }
            Self::Number(number) => (*number).into(),
            Self::Text(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
        }
    }

    pub fn from_json(json: &Json) -> Option<Self> {
        Some(match json {
            Json::Null => Self::Number(f64::NAN),
            Json::Number(number) => match number.as_i64() {
                Some(integer) => Self::Integer(integer),
                None => Self::Number(number.as_str().parse().ok()?),
            },
            Json::String(text) => Self::Text(text.clone()),
            Json::Array(items) => {
                Self::List(items.iter().map(Self::from_json).collect::<Option<_>>()?)
            }
            Json::Bool(_) | Json::Object(_) => return None,
        })
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(out, "{integer}"),
            Self::Number(number) => write!(out, "{number:?}"),
            Self::Text(text) => write!(out, "{text:?}"),
            Self::List(items) => write!(out, "[{}]", listed(items)),
        }
    }
}

pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}
