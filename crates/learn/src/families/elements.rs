//! How the first elements of a sequence related to each other: repeats, order and types.

use std::cmp::Ordering;
use std::mem::discriminant;

use runsayer_trace::Value;

use crate::facts::{Atom, FactFamily, FactSink, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("elements", observe).with_edge_cases(&[
    "with a repeat",
    "with two equal neighbours",
    "of mixed types",
    "of ranges that overlap",
    "of ranges that touch",
]);

const MOST_ELEMENTS: usize = 24;
const MOST_SEQUENCES: usize = 16;

const UNSORTED: &str = "that is not sorted";
/// The unread end of a sequence, or of one of its elements, could make these false.
const OF_THE_WHOLE: [&str; 9] = [
    "with a repeat",
    "with two equal neighbours",
    "of equal elements",
    "that ends as it starts",
    "in rising order",
    "in falling order",
    "in which two elements start alike",
    "in which two elements end alike",
    "with a text that contains another",
];

fn observe(view: &RunView, sink: &mut FactSink) {
    view.each_part(|part, variable| {
        let sequences = part.atoms().filter_map(|atom| match atom {
            Atom::Items(items) => Some(&items[..items.len().min(MOST_ELEMENTS)]),
            _ => None,
        });
        for words in sequences.take(MOST_SEQUENCES).flat_map(properties) {
            sink.holds(variable, words, || {
                let said = if words == UNSORTED { "that is not in rising order" } else { words };
                FactWords::was(part.subject(), format!("a sequence {said}"))
                    .negated_as(format!("a sequence, longer than 1, {said}"))
                    .hedged_if(OF_THE_WHOLE.contains(&words))
            });
        }
    });
}

fn properties(items: &[Value]) -> impl Iterator<Item = &'static str> {
    let neighbours = || items.iter().zip(&items[1..]);
    let pairs = || {
        (1..items.len()).flat_map(|at| items[..at].iter().map(move |earlier| (earlier, &items[at])))
    };
    let orders = || neighbours().map(|(a, b)| order(a, b));
    let share = |index: fn(&[Value]) -> Option<&Value>| {
        pairs()
            .any(|(a, b)| inner(a).and_then(index).zip(inner(b).and_then(index)).is_some_and(same))
    };
    [
        (pairs().any(same), "with a repeat"),
        (neighbours().any(same), "with two equal neighbours"),
        (neighbours().all(same), "of equal elements"),
        (items.len() > 2 && same((&items[0], &items[items.len() - 1])), "that ends as it starts"),
        (orders().all(|order| order.is_some_and(Ordering::is_le)), "in rising order"),
        (orders().all(|order| order.is_some_and(Ordering::is_ge)), "in falling order"),
        (orders().any(|order| order == Some(Ordering::Greater)), UNSORTED),
        (neighbours().any(|(a, b)| discriminant(a) != discriminant(b)), "of mixed types"),
        (neighbours().any(|(a, b)| a.length() != b.length()), "of elements of unequal lengths"),
        (share(<[Value]>::first), "in which two elements start alike"),
        (share(<[Value]>::last), "in which two elements end alike"),
        (pairs().any(|(a, b)| one_contains_the_other(a, b)), "with a text that contains another"),
        (pairs().any(|(a, b)| overlap(a, b) == Some(Ordering::Greater)), "of ranges that overlap"),
        (pairs().any(|(a, b)| overlap(a, b) == Some(Ordering::Equal)), "of ranges that touch"),
    ]
    .into_iter()
    .filter_map(|(holds, words)| holds.then_some(words))
}

/// Two values that were not read into may differ inside.
fn same((a, b): (&Value, &Value)) -> bool {
    let is_unread = match a {
        Value::Object { fields, .. } => fields.is_empty(),
        Value::Map { length, entries, .. } => entries.is_empty() && *length > 0,
        Value::Sequence { length, items, .. } | Value::Set { length, items, .. } => {
            items.is_empty() && *length > 0
        }
        _ => false,
    };
    a == b && !is_unread
}

fn inner(value: &Value) -> Option<&[Value]> {
    if let Value::Sequence { items, .. } = value { Some(items) } else { None }
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Text { start: a, .. }, Value::Text { start: b, .. }) => Some(a.cmp(b)),
        (Value::Time { seconds: a, .. }, Value::Time { seconds: b, .. }) => Some(a.cmp(b)),
        (Value::Sequence { .. }, _) => order(inner(a)?.first()?, inner(b)?.first()?),
        _ => a.number()?.partial_cmp(&b.number()?),
    }
}

fn one_contains_the_other(a: &Value, b: &Value) -> bool {
    let Some((a, b)) = a.as_text().zip(b.as_text()) else { return false };
    let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
    (1..long.len()).contains(&short.len()) && long.contains(short)
}

/// How the shared stretch of two ranges compares with nothing. A range starts with two rising
/// numbers.
fn overlap(a: &Value, b: &Value) -> Option<Ordering> {
    let bounds = |range: &Value| {
        let mut numbers = inner(range)?.iter().filter_map(Value::number);
        numbers.next().zip(numbers.next()).filter(|(low, high)| low <= high)
    };
    let (a, b) = (bounds(a)?, bounds(b)?);
    a.1.min(b.1).partial_cmp(&a.0.max(b.0))
}
