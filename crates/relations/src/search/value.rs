//! The plain form of arguments and results, which is the same for every language, and arithmetic
//! and comparisons on it, as the support code of emitted tests does them too.

use std::fmt;

use serde_json::Value as Json;

#[derive(Clone, Debug, PartialEq)]
pub enum PlainValue {
    Integer(i64),
    Number(f64),
    Text(String),
    List(Vec<PlainValue>),
}

impl PlainValue {
    pub fn list(count: usize, item: impl FnMut(usize) -> Self) -> Self {
        Self::List((0..count).map(item).collect())
    }

    /// None of what is no list.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The length of the first row.
    pub fn width(&self) -> usize {
        self.items().first().map_or(0, |row| row.items().len())
    }

    pub fn rank(&self) -> u8 {
        if let Self::List(items) = self { 1 + items.first().map_or(0, Self::rank) } else { 0 }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Everything in it that is no list, row by row.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::List(items) => items.iter().flat_map(Self::leaves).collect(),
            leaf => vec![leaf],
        }
    }

    /// The same shape with other leaves.
    pub fn map(&self, change: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::List(items) => Self::List(items.iter().map(|item| item.map(change)).collect()),
            leaf => change(leaf),
        }
    }

    pub fn has_nan(&self) -> bool {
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

impl fmt::Display for PlainValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(out, "{integer}"),
            Self::Number(number) => write!(out, "{number:?}"),
            Self::Text(text) => write!(out, "{text:?}"),
            Self::List(items) => write!(out, "[{}]", listed(items)),
        }
    }
}

pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Sum,
    Min,
    Max,
    Abs,
    Reverse,
    Sort,
    Transpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberOp {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelationOp {
    Equal,
    AtMost,
    AtLeast,
}

impl UnaryOp {
    /// Each one's name in a formula.
    pub const NAMED: [(&str, Self); 7] = [
        ("sum", Self::Sum),
        ("min", Self::Min),
        ("max", Self::Max),
        ("abs", Self::Abs),
        ("reverse", Self::Reverse),
        ("sort", Self::Sort),
        ("transpose", Self::Transpose),
    ];

    /// None if it does not apply to such a value.
    pub fn apply(self, value: &PlainValue) -> Option<PlainValue> {
        let numbers =
            || value.leaves().into_iter().map(PlainValue::number).collect::<Option<Vec<_>>>();
        let items = value.items();
        match self {
            Self::Sum => Some(PlainValue::Number(numbers()?.iter().fold(0.0, |sum, n| sum + n))),
            Self::Min => numbers()?.into_iter().reduce(f64::min).map(PlainValue::Number),
            Self::Max => numbers()?.into_iter().reduce(f64::max).map(PlainValue::Number),
            Self::Abs => numbers().map(|_| value.map(&mut absolute)),
            Self::Reverse => {
                (value.rank() > 0).then(|| PlainValue::List(items.iter().rev().cloned().collect()))
            }
            Self::Sort => {
                let number = |item: &PlainValue| item.number().unwrap_or_default();
                let mut items = items.to_vec();
                items.sort_by(|a, b| number(a).total_cmp(&number(b)));
                items.iter().all(|item| item.number().is_some()).then_some(PlainValue::List(items))
            }
            Self::Transpose => {
                let is_matrix = items.iter().all(|row| row.items().len() == value.width());
                let column =
                    |at: usize| PlainValue::list(items.len(), |row| items[row].items()[at].clone());
                (value.rank() > 1 && is_matrix).then(|| PlainValue::list(value.width(), column))
            }
        }
    }
}

fn absolute(leaf: &PlainValue) -> PlainValue {
    match *leaf {
        PlainValue::Integer(integer) => PlainValue::Integer(integer.saturating_abs()),
        _ => PlainValue::Number(leaf.number().unwrap_or_default().abs()),
    }
}

impl NumberOp {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/"][self as usize]
    }

    /// Element by element; a number goes with every element of a list.
    pub fn apply(self, left: &PlainValue, right: &PlainValue) -> Option<PlainValue> {
        if let Some(pairs) = pairs(left, right) {
            let items = pairs?.into_iter().map(|(left, right)| self.apply(left, right));
            return items.collect::<Option<_>>().map(PlainValue::List);
        }
        if let (&PlainValue::Integer(a), &PlainValue::Integer(b)) = (left, right) {
            let exact = [a.checked_add(b), a.checked_sub(b), a.checked_mul(b), None];
            if let Some(integer) = exact[self as usize] {
                return Some(PlainValue::Integer(integer));
            }
        }
        let (a, b) = (left.number()?, right.number()?);
        Some(PlainValue::Number([a + b, a - b, a * b, a / b][self as usize]))
    }
}

impl RelationOp {
    pub fn symbol(self) -> &'static str {
        ["==", "<=", ">="][self as usize]
    }

    /// Element by element. The tolerance is relative above 1 and absolute below.
    pub fn holds(self, left: &PlainValue, right: &PlainValue, tolerance: f64) -> bool {
        if let Some(pairs) = pairs(left, right) {
            return pairs
                .is_some_and(|pairs| pairs.iter().all(|(a, b)| self.holds(a, b, tolerance)));
        }
        let (Some(a), Some(b)) = (left.number(), right.number()) else { return left == right };
        let are_integers =
            matches!((left, right), (PlainValue::Integer(_), PlainValue::Integer(_)));
        let gap = (a - b).abs();
        let is_near = gap.is_finite() && gap <= tolerance * a.abs().max(b.abs()).max(1.0);
        let is_equal = if are_integers { left == right } else { a == b || is_near };
        is_equal || [false, a < b, a > b][self as usize]
    }
}

/// None if neither is a list, and then none inside if their lengths differ.
fn pairs<'v>(
    left: &'v PlainValue,
    right: &'v PlainValue,
) -> Option<Option<Vec<(&'v PlainValue, &'v PlainValue)>>> {
    Some(match (left, right) {
        (PlainValue::List(a), PlainValue::List(b)) => {
            (a.len() == b.len()).then(|| a.iter().zip(b).collect())
        }
        (PlainValue::List(a), b) => Some(a.iter().map(|a| (a, b)).collect()),
        (a, PlainValue::List(b)) => Some(b.iter().map(|b| (a, b)).collect()),
        _ => return None,
    })
}
