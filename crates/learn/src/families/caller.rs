//! A function was called, or decided something, when its caller's latest decision had gone some
//! way.

use runsayer_trace::{Outcome, SiteKind};

use super::branch::{clause, way};
use crate::facts::{CodePlace, FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("caller", observe);

fn observe(view: &RunView, sink: &mut FactSink) {
    let trace = &view.run.trace;
    // By frame: its latest decision, or else its start.
    let mut latest = vec![None::<(CodePlace, Outcome)>; trace.frames.len()];
    let event_clause = |(place, outcome): (CodePlace, Outcome)| match place.kind() {
        SiteKind::Function => format!("{} was called", place.function()),
        _ => clause(place, outcome),
    };
    for (step, event) in view.steps().zip(&trace.events) {
        let is_start = step.place.kind() == SiteKind::Function && step.outcome == Outcome::CALLED;
        let Some(frame) = event.frame.filter(|_| is_start || step.place.kind() == SiteKind::Branch)
        else {
            continue;
        };
        let now = (step.place, step.outcome);
        if let Some(then) = trace.frame(frame).parent.and_then(|parent| latest[parent.0 as usize]) {
            let variable = FactVariable::at(now.0).and(then.0);
            sink.holds(&variable, (way(now.1), " ", way(then.1)), || {
                let both =
                    format!("{} when, in the caller, {}", event_clause(now), event_clause(then));
                FactWords::seen(both.clone()).negated_as(both + " with no decision since")
            });
        }
        latest[frame.0 as usize] = Some(now);
    }
}
