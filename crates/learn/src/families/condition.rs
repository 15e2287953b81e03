//! A part of a condition was true, or false.

use runsayer_trace::SiteKind;

use super::branch::WAYS;
use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::exact("condition", observe).in_tree();

fn observe(view: &RunView, sink: &mut FactSink) {
    for (place, summary) in view.of_kind(SiteKind::Condition) {
        for (_, way) in WAYS.into_iter().filter(|way| summary.count(way.0) > 0) {
            sink.holds(&FactVariable::at(place), way, || FactWords::was(place.code(), way));
        }
    }
}
