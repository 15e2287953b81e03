//! Arithmetic on integers wrapped round.

use runsayer_trace::SiteKind;

use crate::facts::{FactSink, FactVariable, FactWords, Family, RunView};

pub(super) static FAMILY: Family = Family::exact("overflow", observe).in_tree().with_share(0.1);

fn observe(view: &RunView, sink: &mut FactSink) {
    for (place, _) in view.of_kind(SiteKind::Overflow) {
        sink.holds(&FactVariable::at(place), "overflowed", || {
            let code = place.code();
            FactWords::new(format!("{code} overflowed"), format!("{code} never overflowed"))
        });
    }
}
