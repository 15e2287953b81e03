//! A decision went some way in a call whose argument another call had too, earlier or later.
//!
//! This is how one key, name or id is followed through a sequence of operations.

use runsayer_trace::{SiteKind, Value};
use rustc_hash::FxHashMap;

use super::Family;
use super::branch::{did, way};
use crate::facts::{Context, Place, Sink, Step, Variable, Words};

pub(super) static FAMILY: Family = Family::sampled("history", observe).weighing(1.3);

/// How many of the nearest other calls with the same argument count, one for each function.
const MEMORY: usize = 4;
const MOST_DECISIONS: usize = 16;

fn observe(context: &Context, sink: &mut Sink) {
    let calls: Vec<_> = context.frames().filter_map(|steps| Some((key(steps)?, steps))).collect();
    follow(context, calls.iter(), "an earlier", sink);
    follow(context, calls.iter().rev(), "a later", sink);
}

/// The first argument that could name something.
fn key<'s, 'r>(call: &'s [Step<'r>]) -> Option<&'s Step<'r>> {
    Step::arguments(call).find(|it| matches!(it.value, Some(Value::Text { .. } | Value::Int(_))))
}

fn follow<'s, 'r: 's>(
    context: &Context,
    calls: impl Iterator<Item = &'s (&'s Step<'r>, &'s [Step<'r>])>,
    when: &str,
    sink: &mut Sink,
) {
    let mut met = FxHashMap::<_, Vec<(Place, [u32; 2])>>::default();
    for &(key, steps) in calls {
        let span = [steps[0].at, steps[steps.len() - 1].at];
        let others = met.entry(context.run.trace.events[key.at as usize].value).or_default();
        // A call that only hands its argument on to another has no history with it.
        let apart =
            others.iter().rev().filter(|(_, other)| other[1] < span[0] || span[1] < other[0]);
        for &(other, _) in apart.take(MEMORY) {
            let decisions = steps.iter().filter(|it| it.place.kind() == SiteKind::Branch);
            for step in decisions.take(MOST_DECISIONS) {
                sink.holds(
                    &Variable::at(step.place).and(other),
                    (way(step.outcome), " as in ", when, " call"),
                    || {
                        let (did, name) = (did(step.place, step.outcome), other.code());
                        let function = other.function();
                        let had = format!("that {when} call of {function} had as {name}");
                        Words::seen(format!("{did} for an argument {had}"))
                            .denying(format!("{did} for a first text or integer argument {had}"))
                    },
                );
            }
        }
        others.retain(|(other, _)| other.key() != key.place.key());
        others.push((key.place, span));
    }
}
