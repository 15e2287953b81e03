//! How a value that was assigned or returned fitted a text or container of the same call.

use std::cmp::Ordering;

use runsayer_trace::{SiteKind, Value};

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView, shown};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("within", observe).with_edge_cases(&[
    "past the length of",
    "the length of",
    "the same as",
]);

/// How many of the most recently assigned variables count.
const NEIGHBOURS: usize = 8;

fn observe(view: &RunView, sink: &mut FactSink) {
    view.walk_scopes(|step, scope| {
        let is_kept = step.place.defines().is_some() || step.place.kind() == SiteKind::Return;
        let Some(value) = step.value.filter(|_| is_kept) else { return };
        let here = FactVariable::at(step.place);
        for other in scope.earlier().take(NEIGHBOURS) {
            let Some(other_value) = other.value else { continue };
            let Some(relation) = relation(value, other_value) else { continue };
            let versus = (" vs ", other.place.variable());
            sink.holds(&here.then(&versus), relation, || {
                let example = format!("{} and {}", shown(value), shown(other_value));
                words(step.place.subject(), relation, &other.place.code()).example(example)
            });
        }
    });
}

fn words(subject: String, relation: &str, whole: &str) -> FactWords {
    // A container may have changed in place since it was assigned.
    let whole = format!("{whole} as last set");
    let plain = format!("{relation} {whole}");
    let was = |complement: &str| FactWords::was(&subject, complement);
    // Only the first relation that fits is a fact, so a negation leaves out the earlier ones.
    match relation {
        "past the length of" | "the length of" | "one less than the length of" => {
            was(&format!("{plain}, sign aside"))
                .negated_as(format!("an integer that is {plain}, sign aside"))
        }
        "within the length of" => was(&plain)
            .negated_as(format!("an integer 2 or more below the length of {whole}, sign aside")),
        "the same as" | "no part of" | "an element of" | "a key of" => {
            was(&plain).negated_as(format!("text that is {plain}")).hedged()
        }
        "the start of" => was(&plain).negated_as(format!("a shorter start of {whole}")).hedged(),
        "the end of" => was(&plain).negated_as(format!("{plain}, and not its start")).hedged(),
        "a part of" => was(&plain).negated_as(format!("{plain}, and at neither end")).hedged(),
        _ => was(&plain).negated_as(format!("a container {plain}")),
    }
}

fn relation(value: &Value, whole: &Value) -> Option<&'static str> {
    let length = whole.length()?;
    Some(match (value, whole) {
        (Value::Int(index), _) => match index.unsigned_abs() {
            at if at > length => "past the length of",
            at if at == length => "the length of",
            at if at + 1 == length => "one less than the length of",
            _ => "within the length of",
        },
        (Value::Text { .. }, Value::Text { .. }) if value == whole => "the same as",
        (Value::Text { start: piece, .. }, Value::Text { start: text, .. }) => match () {
            () if piece.is_empty() => return None,
            () if text.starts_with(piece.as_str()) => "the start of",
            () if text.ends_with(piece.as_str()) => "the end of",
            () if text.contains(piece.as_str()) => "a part of",
            () => "no part of",
        },
        (Value::Text { .. }, Value::Sequence { items, .. } | Value::Set { items, .. }) => {
            items.contains(value).then_some("an element of")?
        }
        (Value::Text { .. }, Value::Map { entries, .. }) => {
            entries.iter().any(|(key, _)| key == value).then_some("a key of")?
        }
        _ => match value.length()?.cmp(&length) {
            Ordering::Less => "shorter than",
            Ordering::Equal => "as long as",
            Ordering::Greater => "longer than",
        },
    })
}
