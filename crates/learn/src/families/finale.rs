//! The way that a decision went the first time and the last: in some call, and in the whole run.

use runsayer_trace::{Outcome, SiteKind};
use rustc_hash::FxBuildHasher;

use super::branch::{clause, way};
use crate::facts::{CodePlace, FactFamily, FactSink, FactVariable, FactWords, RunView, TraceStep};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("finale", observe);

fn observe(view: &RunView, sink: &mut FactSink) {
    emit(view.steps(), "the run", sink);
    view.frames().for_each(|frame| emit(frame.iter().copied(), "a call", sink));
}

fn emit<'r>(steps: impl Iterator<Item = TraceStep<'r>>, within: &str, sink: &mut FactSink) {
    let mut ends = indexmap::IndexMap::<_, (CodePlace, [Outcome; 2]), FxBuildHasher>::default();
    let decisions = steps.filter(|step| step.place.kind() == SiteKind::Branch);
    for TraceStep { place, outcome, .. } in decisions {
        ends.entry(place.key()).or_insert((place, [outcome; 2])).1[1] = outcome;
    }
    for (place, outcomes) in ends.into_values() {
        for (end, outcome) in ["first", "last"].into_iter().zip(outcomes) {
            let predicate = (way(outcome), (" the ", end), " time in ", within);
            sink.holds(&FactVariable::at(place), predicate, || {
                let clause = clause(place, outcome);
                FactWords::seen(format!("{clause} the {end} time in {within}")).hedged()
            });
        }
    }
}
