//! A statement ran.

use crate::facts::{FactSink, FactVariable, FactWords, Family, RunView};

pub(super) static FAMILY: Family = Family::exact("line", observe).in_tree().with_weight(1.6);

fn observe(view: &RunView, sink: &mut FactSink) {
    for &(place, _) in view.statements() {
        sink.holds(&FactVariable::at(place), "ran", || FactWords::was(place.code(), "reached"));
    }
}
