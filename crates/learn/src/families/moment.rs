//! A variable got some value, or a decision went some way, while another variable had a value.

use std::fmt;

use runsayer_trace::{SiteKind, Value};

use super::branch::{clause, way};
use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, Phrase, PhraseText, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("moment", observe).with_weight(0.9);

/// How many of the most recently assigned variables count.
const NEIGHBOURS: usize = 5;

fn observe(view: &RunView, sink: &mut FactSink) {
    view.walk_scopes(|step, scope| {
        let place = step.place;
        let now = match place.kind() {
            SiteKind::Branch => Some(AbstractValue::Word(way(step.outcome))),
            SiteKind::Return | SiteKind::Yield => step.value.and_then(abstracted),
            _ => place.defines().and(step.value).and_then(abstracted),
        };
        let Some(now) = now else { return };
        let here = FactVariable::at(place);
        for other in scope.earlier().take(NEIGHBOURS) {
            let Some(then) = other.value.and_then(abstracted) else { continue };
            let beside = (" while ", other.place.variable());
            sink.holds(&here.then(&beside), (now, " while ", then), || {
                let event = |value: String| match place.kind() {
                    SiteKind::Branch => clause(place, step.outcome),
                    SiteKind::Return | SiteKind::Yield => place.subject() + " was " + &value,
                    _ => place.code() + " was " + &value,
                };
                // A container may have changed in place since it was assigned.
                let beside = format!("while {} was last set to", other.place.code());
                FactWords::seen(format!("{} {beside} {}", event(now.to_string()), then.as_noun()))
                    .negated_as(format!("{} {beside} {}", event(now.exactly()), then.exactly()))
            });
        }
    });
}

/// Abstracts a value so far that many runs share it.
pub(super) fn abstracted(value: &Value) -> Option<AbstractValue<'_>> {
    const LONGEST_TEXT: usize = 12;
    Some(match value {
        Value::Null => AbstractValue::Word("null"),
        Value::Bool(truth) => AbstractValue::Word(if *truth { "true" } else { "false" }),
        Value::Int(small @ -2..=31) => AbstractValue::Int(*small),
        Value::Text { start, .. } if start.len() <= LONGEST_TEXT => AbstractValue::Text(start),
        Value::Enum { name, .. } => AbstractValue::Word(name),
        Value::Object { type_name, .. } => AbstractValue::Word(type_name),
        _ => AbstractValue::Word(match (value.length(), value.number()) {
            (Some(0), _) => "empty",
            (Some(1), _) => "of length 1",
            (Some(_), _) => "longer than 1",
            (_, Some(0.0)) => "0",
            (_, Some(..0.0)) => "negative",
            (_, Some(0.0..)) => "positive",
            _ => return None,
        }),
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AbstractValue<'r> {
    Word(&'r str),
    Text(&'r str),
    Int(i64),
}

impl AbstractValue<'_> {
    /// Without the small integers and short texts, which stand for themselves.
    pub fn exactly(self) -> String {
        match self {
            Self::Word("positive") => "a positive real number or an integer above 31".to_owned(),
            Self::Word("negative") => "a negative real number or an integer below -2".to_owned(),
            Self::Word("empty") => "an empty container".to_owned(),
            Self::Word("of length 1") => "a container of length 1".to_owned(),
            Self::Word("longer than 1") => "a long text or a container longer than 1".to_owned(),
            Self::Int(int) if int != 0 => format!("the integer {int}"),
            _ => self.to_string(),
        }
    }

    fn as_noun(self) -> String {
        match self {
            Self::Word("positive" | "negative" | "empty" | "of length 1" | "longer than 1") => {
                format!("something {self}")
            }
            _ => self.to_string(),
        }
    }
}

impl Phrase for AbstractValue<'_> {
    fn visit(&self, piece: &mut impl FnMut(&str)) {
        match *self {
            Self::Word(word) => piece(word),
            Self::Text(text) => ('"', text, '"').visit(piece),
            Self::Int(int) => int.visit(piece),
        }
    }
}

impl fmt::Display for AbstractValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}
