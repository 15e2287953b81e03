//! A function was called.

use runsayer_trace::{Outcome, SiteKind};

use super::Family;
use crate::facts::{Context, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::exact("call", observe).in_tree();

fn observe(context: &Context, sink: &mut Sink) {
    for (place, summary) in context.of_kind(SiteKind::Function) {
        if summary.count(Outcome::CALLED) > 0 {
            sink.holds(&Variable::at(place), "called", || Words::was(place.function(), "called"));
        }
    }
}
