//! A decision went some way in a call whose argument another call had too, earlier or later.
//!
//! This is how one key, name or id is followed through a sequence of operations.

use runsayer_trace::{SiteKind, Value};
use rustc_hash::FxHashMap;

use super::branch::{clause, way};
use crate::facts::{CodePlace, FactFamily, FactSink, FactVariable, FactWords, RunView, TraceStep};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("history", observe).with_weight(1.3);

/// How many of the nearest other calls with the same argument count, one for each function.
const MEMORY: usize = 4;
const MOST_DECISIONS: usize = 16;

fn observe(view: &RunView, sink: &mut FactSink) {
    let calls: Vec<_> = view.frames().filter_map(|steps| Some((key(steps)?, steps))).collect();
    follow(view, calls.iter(), "an earlier", sink);
    follow(view, calls.iter().rev(), "a later", sink);
}

/// The first argument that could name something.
fn key<'s, 'r>(call: &'s [TraceStep<'r>]) -> Option<&'s TraceStep<'r>> {
    TraceStep::arguments(call)
        .find(|step| matches!(step.value, Some(Value::Text { .. } | Value::Int(_))))
}

fn follow<'s, 'r: 's>(
    view: &RunView,
    calls: impl Iterator<Item = &'s (&'s TraceStep<'r>, &'s [TraceStep<'r>])>,
    when: &str,
    sink: &mut FactSink,
) {
    let mut met = FxHashMap::<_, Vec<(CodePlace, [u32; 2])>>::default();
    for &(key, steps) in calls {
        let span = [steps[0].at, steps[steps.len() - 1].at];
        let others = met.entry(view.run.trace.events[key.at as usize].value).or_default();
        // A call that only hands its argument on to another has no history with it.
        let apart =
            others.iter().rev().filter(|(_, other)| other[1] < span[0] || span[1] < other[0]);
        for &(other, _) in apart.take(MEMORY) {
            let decisions = steps.iter().filter(|step| step.place.kind() == SiteKind::Branch);
            for step in decisions.take(MOST_DECISIONS) {
                let predicate = (way(step.outcome), " as in ", when, " call");
                sink.holds(&FactVariable::at(step.place).and(other), predicate, || {
                    let (clause, name) = (clause(step.place, step.outcome), other.code());
                    let function = other.function();
                    let had = format!("that {when} call of {function} had as {name}");
                    FactWords::seen(format!("{clause} for an argument {had}"))
                        .negated_as(format!("{clause} for a first text or integer argument {had}"))
                });
            }
        }
        others.retain(|(other, _)| other.key() != key.place.key());
        others.push((key.place, span));
    }
}
