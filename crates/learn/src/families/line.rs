//! A statement ran.

use super::Family;
use crate::facts::{Context, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::exact("line", observe).in_tree().weighing(1.6);

fn observe(context: &Context, sink: &mut Sink) {
    for &(place, _) in context.statements() {
        sink.holds(&Variable::at(place), "ran", || Words::was(place.code(), "reached"));
    }
}
