//! Arithmetic and comparisons on values, as the support code of emitted tests does them too.

use crate::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Sum,
    Min,
    Max,
    Abs,
    Reverse,
    Sort,
    Transpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    AtMost,
    AtLeast,
}

impl Unary {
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
    pub fn apply(self, value: &Value) -> Option<Value> {
        let numbers = || value.leaves().into_iter().map(Value::number).collect::<Option<Vec<_>>>();
        let items = value.items();
        match self {
            Self::Sum => Some(Value::Number(numbers()?.iter().fold(0.0, |sum, it| sum + it))),
            Self::Min => numbers()?.into_iter().reduce(f64::min).map(Value::Number),
            Self::Max => numbers()?.into_iter().reduce(f64::max).map(Value::Number),
            Self::Abs => numbers().map(|_| value.map(&mut absolute)),
            Self::Reverse => {
                (value.rank() > 0).then(|| Value::List(items.iter().rev().cloned().collect()))
            }
            Self::Sort => {
                let number = |item: &Value| item.number().unwrap_or_default();
                let mut items = items.to_vec();
                items.sort_by(|a, b| number(a).total_cmp(&number(b)));
                items.iter().all(|it| it.number().is_some()).then_some(Value::List(items))
            }
            Self::Transpose => {
                let is_matrix = items.iter().all(|row| row.items().len() == value.width());
                let column =
                    |at: usize| Value::list(items.len(), |row| items[row].items()[at].clone());
                (value.rank() > 1 && is_matrix).then(|| Value::list(value.width(), column))
            }
        }
    }
}

fn absolute(leaf: &Value) -> Value {
    match *leaf {
        Value::Integer(integer) => Value::Integer(integer.saturating_abs()),
        _ => Value::Number(leaf.number().unwrap_or_default().abs()),
    }
}

impl Binary {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/"][self as usize]
    }

    /// Element by element; a number goes with every element of a list.
    pub fn apply(self, left: &Value, right: &Value) -> Option<Value> {
        if let Some(pairs) = pairs(left, right) {
            let items = pairs?.into_iter().map(|(left, right)| self.apply(left, right));
            return items.collect::<Option<_>>().map(Value::List);
        }
        if let (&Value::Integer(a), &Value::Integer(b)) = (left, right) {
            let exact = [a.checked_add(b), a.checked_sub(b), a.checked_mul(b), None];
            if let Some(integer) = exact[self as usize] {
                return Some(Value::Integer(integer));
            }
        }
        let (a, b) = (left.number()?, right.number()?);
        Some(Value::Number([a + b, a - b, a * b, a / b][self as usize]))
    }
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        ["==", "<=", ">="][self as usize]
    }

    /// Element by element. The tolerance is relative above 1 and absolute below.
    pub(crate) fn holds(self, left: &Value, right: &Value, tolerance: f64) -> bool {
        if let Some(pairs) = pairs(left, right) {
            return pairs.is_some_and(|it| it.iter().all(|(a, b)| self.holds(a, b, tolerance)));
        }
        let (Some(a), Some(b)) = (left.number(), right.number()) else { return left == right };
        let are_integers = matches!((left, right), (Value::Integer(_), Value::Integer(_)));
        let gap = (a - b).abs();
        let is_near = gap.is_finite() && gap <= tolerance * a.abs().max(b.abs()).max(1.0);
        let is_equal = if are_integers { left == right } else { a == b || is_near };
        is_equal || [false, a < b, a > b][self as usize]
    }
}

/// None if neither is a list, and then none inside if their lengths differ.
fn pairs<'v>(left: &'v Value, right: &'v Value) -> Option<Option<Vec<(&'v Value, &'v Value)>>> {
    Some(match (left, right) {
        (Value::List(a), Value::List(b)) => (a.len() == b.len()).then(|| a.iter().zip(b).collect()),
        (Value::List(a), b) => Some(a.iter().map(|a| (a, b)).collect()),
        (a, Value::List(b)) => Some(b.iter().map(|b| (a, b)).collect()),
        _ => return None,
    })
}
