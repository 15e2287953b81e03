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
                let event = |state: String| match place.kind() {
                    SiteKind::Branch => did(place, step.outcome),
                    SiteKind::Return | SiteKind::Yield => {
                        format!("{} was {state}", place.subject())
                    }
                    _ => format!("{} was {state}", place.code()),
                };
                // A container may have changed in place since it was assigned.
                let beside = format!("while {} was last set to", other.place.code());
                Words::seen(format!("{} {beside} {}", event(now.to_string()), then.as_noun()))
                    .denying(format!("{} {beside} {}", event(now.exactly()), then.exactly()))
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

impl State<'_> {
    /// Without the small integers and short texts, which are states of their own.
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
