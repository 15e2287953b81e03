//! Within a call, one decision came right after another, or after its own last time.

use runsayer_trace::{Outcome, SiteKind};
use rustc_hash::FxHashMap;

use super::Family;
use super::branch::{did, way};
use crate::facts::{Context, Place, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::sampled("sequel", observe);

fn observe(context: &Context, sink: &mut Sink) {
    let mut last_time = FxHashMap::default();
    for frame in context.frames() {
        last_time.clear();
        let mut before: Option<(Place, Outcome)> = None;
        let is_decision =
            |place: Place| matches!(place.kind(), SiteKind::Branch | SiteKind::Condition);
        for step in frame.iter().filter(|step| is_decision(step.place)) {
            let (place, outcome) = (step.place, step.outcome);
            let mut emit = |(earlier, its_outcome): (Place, Outcome), when: &str| {
                let variable = Variable::at(place).and(earlier);
                sink.holds(&variable, (way(outcome), when, way(its_outcome)), || {
                    Words::seen(format!(
                        "{}{when}{}",
                        did(place, outcome),
                        did(earlier, its_outcome)
                    ))
                    .hedged()
                });
            };
            if let Some(earlier) = before.replace((place, outcome)) {
                emit(earlier, " right after ");
            }
            if let Some(its_outcome) = last_time.insert(place.key(), outcome) {
                emit((place, its_outcome), " the time after ");
            }
        }
    }
}
