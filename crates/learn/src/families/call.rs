//! A function was called.

use runsayer_trace::{Outcome, SiteKind};

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::exact("call", observe).in_tree();

fn observe(view: &RunView, sink: &mut FactSink) {
    for (place, summary) in view.of_kind(SiteKind::Function) {
        if summary.count(Outcome::CALLED) > 0 {
            sink.holds(&FactVariable::at(place), "called", || {
                FactWords::was(place.function(), "called")
            });
        }
    }
}
