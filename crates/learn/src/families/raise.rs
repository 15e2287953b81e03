//! An exception left a function.

use runsayer_trace::{KeptKinds, SiteKind};

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView, shown};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("raise", observe).in_tree().with_weight(1.3);

fn observe(view: &RunView, sink: &mut FactSink) {
    if !view.run.trace.kept.has(KeptKinds::RESULTS) {
        return;
    }
    for (place, _) in view.of_kind(SiteKind::Raise).filter(|(_, summary)| summary.total() > 0) {
        sink.holds(&FactVariable::at(place), "raised", || {
            let first = view.steps().find(|step| step.place.key() == place.key());
            let example = first.and_then(|step| step.value).map(shown);
            FactWords::did(place.function(), "raised an exception").example(example)
        });
    }
}
