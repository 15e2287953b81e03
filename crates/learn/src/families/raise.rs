//! An exception left a function.

use runsayer_trace::{KeptKinds, SiteKind};

use super::Family;
use crate::facts::{Context, Sink, Variable, Words, shown};

pub(super) static FAMILY: Family = Family::exact("raise", observe).in_tree().weighing(1.3);

fn observe(context: &Context, sink: &mut Sink) {
    if !context.run.trace.kept.has(KeptKinds::RESULTS) {
        return;
    }
    for (place, _) in context.of_kind(SiteKind::Raise).filter(|(_, summary)| summary.total() > 0) {
        sink.holds(&Variable::at(place), "raised", || {
            let function = place.function();
            let first = context.steps().find(|step| step.place.key() == place.key());
            Words::new(
                format!("{function} raised an exception"),
                format!("{function} never raised an exception"),
            )
            .example(first.and_then(|step| step.value).map(shown))
        });
    }
}
