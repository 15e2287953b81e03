//! A function was called, or decided something, when its caller's latest decision had gone some
//! way.

use runsayer_trace::{Outcome, SiteKind};

use super::Family;
use super::branch::{did, way};
use crate::facts::{Context, Place, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::sampled("caller", observe);

fn observe(context: &Context, sink: &mut Sink) {
    let trace = &context.run.trace;
    // By frame: its latest decision, or else its start.
    let mut latest = vec![None::<(Place, Outcome)>; trace.frames.len()];
    let clause = |(place, outcome): (Place, Outcome)| match place.kind() {
        SiteKind::Function => format!("{} was called", place.function()),
        _ => did(place, outcome),
    };
    for (step, event) in context.steps().zip(&trace.events) {
        let is_start = step.place.kind() == SiteKind::Function && step.outcome == Outcome::CALLED;
        let Some(frame) = event.frame.filter(|_| is_start || step.place.kind() == SiteKind::Branch)
        else {
            continue;
        };
        let now = (step.place, step.outcome);
        if let Some(then) = trace.frame(frame).parent.and_then(|parent| latest[parent.0 as usize]) {
            sink.holds(&Variable::at(now.0).and(then.0), (way(now.1), " ", way(then.1)), || {
                let (now, then) = (clause(now), clause(then));
                Words::seen(format!("{now} when, in the caller, {then}"))
                    .denying(format!("{now} when, in the caller, {then} with no decision since"))
            });
        }
        latest[frame.0 as usize] = Some(now);
    }
}
