//! How a variable's value differed from the one that it had the time before.

use std::cmp::Ordering;
use std::mem::discriminant;

use runsayer_trace::Value;
use rustc_hash::FxHashMap;

use super::moment::abstracted;
use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView, shown};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("change", observe);

fn observe(view: &RunView, sink: &mut FactSink) {
    let mut latest = FxHashMap::default();
    for step in view.steps() {
        let Some((place, now)) = step.place.value_source().zip(step.value) else { continue };
        let Some(before) = latest.insert(place.key(), now).filter(|&before| before != now) else {
            continue;
        };
        let variable = FactVariable::at(place);
        if let Some(clause) = movement(before, now) {
            sink.holds(&variable, clause, || {
                FactWords::seen(format!("{} {clause} from one time to the next", place.subject()))
                    .hedged()
                    .example(format!("{}, then {}", shown(before), shown(now)))
            });
        }
        let kinds = abstracted(before).zip(abstracted(now));
        if let Some((before, now)) = kinds.filter(|(before, now)| before != now) {
            sink.holds(&variable, (before, " then ", now), || {
                let subject = place.subject();
                let both = |before, now| format!("{subject} was {before}, and the next time {now}");
                FactWords::seen(both(before.to_string(), now.to_string()))
                    .negated_as(both(before.exactly(), now.exactly()))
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
