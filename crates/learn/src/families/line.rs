//! A statement ran.

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("line", observe).in_tree().with_weight(1.6);

fn observe(view: &RunView, sink: &mut FactSink) {
    for &(place, _) in view.statements() {
        sink.holds(&FactVariable::at(place), "ran", || FactWords::was(place.code(), "reached"));
    }
}
