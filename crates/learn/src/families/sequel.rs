//! Within a call, one decision came right after another, or after its own last time.

use runsayer_trace::{Outcome, SiteKind};
use rustc_hash::FxHashMap;

use super::branch::{clause, way};
use crate::facts::{CodePlace, FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("sequel", observe);

fn observe(view: &RunView, sink: &mut FactSink) {
    let mut last_time = FxHashMap::default();
    for frame in view.frames() {
        last_time.clear();
        let mut before: Option<(CodePlace, Outcome)> = None;
        let is_decision =
            |place: CodePlace| matches!(place.kind(), SiteKind::Branch | SiteKind::Condition);
        for step in frame.iter().filter(|step| is_decision(step.place)) {
            let (place, outcome) = (step.place, step.outcome);
            let mut emit = |(earlier, its_outcome): (CodePlace, Outcome), when: &str| {
                let variable = FactVariable::at(place).and(earlier);
                sink.holds(&variable, (way(outcome), when, way(its_outcome)), || {
                    let (now, then) = (clause(place, outcome), clause(earlier, its_outcome));
                    FactWords::seen(format!("{now}{when}{then}")).hedged()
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
