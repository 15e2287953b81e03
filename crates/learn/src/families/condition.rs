//! A part of a condition was true, or false.

use runsayer_trace::SiteKind;

use super::Family;
use super::branch::WAYS;
use crate::facts::{Context, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::exact("condition", observe).in_tree();

fn observe(context: &Context, sink: &mut Sink) {
    for (place, summary) in context.of_kind(SiteKind::Condition) {
        for (_, way) in WAYS.into_iter().filter(|way| summary.count(way.0) > 0) {
            sink.holds(&Variable::at(place), way, || Words::was(place.code(), way));
        }
    }
}
