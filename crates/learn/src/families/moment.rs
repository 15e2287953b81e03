//! A variable got some value, or a decision went some way, while another variable had a value.

use std::fmt;

use runsayer_trace::{SiteKind, Value};

use super::Family;
use super::branch::{did, way};
use crate::facts::{Context, Phrase, Sink, TextHash, Variable, Words};

pub(super) static FAMILY: Family = Family::sampled("moment", observe).weighing(0.9);

/// How many of the most recently assigned variables count.
const NEIGHBOURS: usize = 5;

fn observe(context: &Context, sink: &mut Sink) {
    context.walk_scopes(|step, scope| {
        let place = step.place;
        let now = match place.kind() {
            SiteKind::Branch => Some(State::Word(way(step.outcome))),
            SiteKind::Return | SiteKind::Yield => step.value.and_then(state),
            _ => place.defines().and(step.value).and_then(state),
        };
        let Some(now) = now else { return };
        let here = Variable::at(place);
        for other in scope.assignments().filter(|other| other.at != step.at).take(NEIGHBOURS) {
            let Some(then) = other.value.and_then(state) else { continue };
            let beside = (" while ", other.place.variable());
            sink.holds(&here.then(&beside), (now, " while ", then), || {
                let event = match place.kind() {
                    SiteKind::Branch => did(place, step.outcome),
                    SiteKind::Return | SiteKind::Yield => format!("{} was {now}", place.subject()),
                    _ => format!("{} was {now}", place.code()),
                };
                Words::seen(format!("{event} while {} was {then}", other.place.code()))
            });
        }
    });
}

/// A value in so few terms that many runs share it.
pub(super) fn state(value: &Value) -> Option<State<'_>> {
    const LONGEST_TEXT: usize = 12;
    Some(match value {
        Value::Null => State::Word("null"),
        Value::Bool(truth) => State::Word(if *truth { "true" } else { "false" }),
        Value::Int(small @ -2..=31) => State::Int(*small),
        Value::Text { start, .. } if start.len() <= LONGEST_TEXT => State::Text(start),
        Value::Enum { name, .. } => State::Word(name),
        Value::Object { type_name, .. } => State::Word(type_name),
        _ => State::Word(match (value.length(), value.number()) {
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
pub(super) enum State<'r> {
    Word(&'r str),
    Text(&'r str),
    Int(i64),
}

impl Phrase for State<'_> {
    fn hash_after(&self, hash: TextHash) -> TextHash {
        match *self {
            Self::Word(word) => word.hash_after(hash),
            Self::Text(text) => ('"', text, '"').hash_after(hash),
            Self::Int(int) => int.hash_after(hash),
        }
    }

    fn write(&self, text: &mut String) {
        text.push_str(&self.to_string());
    }
}

impl fmt::Display for State<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => word.fmt(f),
            Self::Text(text) => write!(f, "\"{text}\""),
            Self::Int(int) => int.fmt(f),
        }
    }
}
