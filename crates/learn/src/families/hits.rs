//! How often a function was called, and how often a decision went each way.

use runsayer_trace::{Outcome, SiteKind};

use super::branch::{WAYS, clause};
use crate::facts::{FactFamily, FactSink, FactVariable, RunView};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("hits", observe).counting().with_weight(0.9);

fn observe(view: &RunView, sink: &mut FactSink) {
    for (place, summary) in view.summaries() {
        let variable = FactVariable::at(place);
        match place.kind() {
            SiteKind::Function => {
                let calls = summary.count(Outcome::CALLED) as f64;
                sink.measure(&variable, "calls", calls, || {
                    format!("the number of calls of {}", place.function())
                });
            }
            SiteKind::Branch | SiteKind::Condition => {
                for (outcome, way) in WAYS.into_iter().filter(|way| summary.count(way.0) > 0) {
                    sink.measure(&variable, ("times ", way), summary.count(outcome) as f64, || {
                        format!("the number of times that {}", clause(place, outcome))
                    });
                }
            }
            _ => {}
        }
    }
}
