//! Arithmetic on integers wrapped round.

use runsayer_trace::SiteKind;

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("overflow", observe).in_tree().with_share(0.1);

fn observe(view: &RunView, sink: &mut FactSink) {
    for (place, _) in view.of_kind(SiteKind::Overflow) {
        sink.holds(&FactVariable::at(place), "overflowed", || {
            FactWords::did(place.code(), "overflowed")
        });
    }
}
