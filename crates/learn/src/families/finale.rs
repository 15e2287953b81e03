//! The way that a decision went the first time and the last: in some call, and in the whole run.

use runsayer_trace::{Outcome, SiteKind};
use rustc_hash::FxBuildHasher;

use super::Family;
use super::branch::{did, way};
use crate::facts::{Context, Place, Sink, Step, Variable, Words};

pub(super) static FAMILY: Family = Family::sampled("finale", observe);

fn observe(context: &Context, sink: &mut Sink) {
    emit(context.steps(), "the run", sink);
    context.frames().for_each(|frame| emit(frame.iter().copied(), "a call", sink));
}

fn emit<'r>(steps: impl Iterator<Item = Step<'r>>, within: &str, sink: &mut Sink) {
    let mut ends = indexmap::IndexMap::<_, (Place, [Outcome; 2]), FxBuildHasher>::default();
    for Step { place, outcome, .. } in steps.filter(|it| it.place.kind() == SiteKind::Branch) {
        ends.entry(place.key()).or_insert((place, [outcome; 2])).1[1] = outcome;
    }
    for (place, outcomes) in ends.into_values() {
        for (end, outcome) in ["first", "last"].into_iter().zip(outcomes) {
            sink.holds(
                &Variable::at(place),
                (way(outcome), (" the ", end), " time in ", within),
                || {
                    Words::seen(format!("{} the {end} time in {within}", did(place, outcome)))
                        .hedged()
                },
            );
        }
    }
}
