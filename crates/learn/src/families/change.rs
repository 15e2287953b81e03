//! How a variable's value differed from the one that it had the time before.

use std::cmp::Ordering;
use std::mem::discriminant;

use runsayer_trace::Value;
use rustc_hash::FxHashMap;

use super::Family;
use super::moment::{State, state};
use crate::facts::{Context, Sink, Variable, Words, shown};

pub(super) static FAMILY: Family = Family::sampled("change", observe);

fn observe(context: &Context, sink: &mut Sink) {
    let mut latest = FxHashMap::default();
    for step in context.steps() {
        let Some((place, now)) = step.place.holder().zip(step.value) else { continue };
        let Some(before) = latest.insert(place.key(), now).filter(|&it| it != now) else {
            continue;
        };
        let variable = Variable::at(place);
        if let Some(did) = movement(before, now) {
            sink.holds(&variable, did, || {
                Words::seen(format!("{} {did} from one time to the next", place.subject()))
                    .hedged()
                    .example(format!("{}, then {}", shown(before), shown(now)))
            });
        }
        if let Some((before, now)) = state(before).zip(state(now)).filter(|it| it.0 != it.1) {
            sink.holds(&variable, (before, " then ", now), || {
                let subject = place.subject();
                let [exact_before, exact_now] = [before, now].map(State::exactly);
                Words::seen(format!("{subject} was {before}, and the next time {now}"))
                    .denying(format!("{subject} was {exact_before}, and the next time {exact_now}"))
                    .hedged()
            });
        }
    }
}

fn movement(before: &Value, now: &Value) -> Option<&'static str> {
    let (order, [down, up]) = match (before, now) {
        _ if discriminant(before) != discriminant(now) => return Some("changed its type"),
        (Value::Time { seconds: a, .. }, Value::Time { seconds: b, .. }) => {
            (b.cmp(a), ["fell", "rose"])
        }
        _ if now.length().is_some() => (now.length().cmp(&before.length()), ["shrank", "grew"]),
        _ => (now.number()?.partial_cmp(&before.number()?)?, ["fell", "rose"]),
    };
    match order {
        Ordering::Less => Some(down),
        Ordering::Equal => None,
        Ordering::Greater => Some(up),
    }
}
