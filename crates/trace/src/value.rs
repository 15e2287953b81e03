//! A value as a probe saw it, in one form for every language.

use serde::{Deserialize, Serialize};

/// Strings and containers keep their true `length`, and as much of their start as the probe read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// There was a value, but reading it was unsafe. This is never the same as null.
    Unreadable,
    Null,
    Bool(bool),
    /// Any integer that fits, signed or not.
    Int(i64),
    /// Any other integer, in decimal digits; past 1,024 bits only its size, as in `-1e400`.
    BigInt(String),
    /// NaN and the infinities too.
    Float(f64),
    /// An exact decimal, in the digits that the program holds.
    Decimal(String),
    /// `length` counts characters. A lone surrogate reads as U+FFFD.
    Text {
        start: String,
        length: u64,
    },
    Bytes {
        start: Vec<u8>,
        length: u64,
    },
    /// Seconds since 1970 began, since midnight, or of a duration; on the value's own clock.
    Time {
        kind: TimeKind,
        seconds: i64,
        nanos: u32,
    },
    Enum {
        type_name: String,
        name: String,
        value: Box<Value>,
    },
    /// `last` is there when `items` stops short of the end.
    Sequence {
        type_name: String,
        length: u64,
        items: Vec<Value>,
        last: Option<Box<Value>>,
    },
    /// Has all of its items, in an order that does not depend on hashes, or none.
    Set {
        type_name: String,
        length: u64,
        items: Vec<Value>,
    },
    Map {
        type_name: String,
        length: u64,
        entries: Vec<(Value, Value)>,
    },
    /// Anything else. Past the depth that was read, it has no fields.
    Object {
        type_name: String,
        fields: Vec<(String, Value)>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeKind {
    Date,
    TimeOfDay,
    DateTime,
    Duration,
}

impl Value {
    /// A text that was read whole.
    pub fn text(text: &str) -> Self {
        Self::Text { start: text.to_owned(), length: text.chars().count() as u64 }
    }

    /// As much of a text as was read.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text { start, .. } = self { Some(start) } else { None }
    }

    /// The nearest float, for any kind of number. Booleans are not numbers.
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(*int as f64),
            Self::Float(float) => Some(*float),
            Self::BigInt(digits) => digits.parse().ok().map(|n: f64| n.clamp(f64::MIN, f64::MAX)),
            Self::Decimal(digits) => Some(digits.parse().unwrap_or(f64::NAN)),
            _ => None,
        }
    }

    pub fn length(&self) -> Option<u64> {
        match self {
            Self::Text { length, .. }
            | Self::Bytes { length, .. }
            | Self::Sequence { length, .. }
            | Self::Set { length, .. }
            | Self::Map { length, .. } => Some(*length),
            _ => None,
        }
    }
}
