//! Arithmetic on integers wrapped round.

use runsayer_trace::SiteKind;

use super::Family;
use crate::facts::{Context, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::exact("overflow", observe).in_tree().claiming(0.1);

fn observe(context: &Context, sink: &mut Sink) {
    for (place, _) in context.of_kind(SiteKind::Overflow) {
        sink.holds(&Variable::at(place), "overflowed", || {
            let code = place.code();
            Words::new(format!("{code} overflowed"), format!("{code} never overflowed"))
        });
    }
}
