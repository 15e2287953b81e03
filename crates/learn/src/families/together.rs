//! Within a call, one decision went some way while another's latest way was such.

use runsayer_trace::SiteKind;

use super::branch::{clause, way};
use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView, TraceStep};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("together", observe).with_weight(1.3);

/// How many of the latest other decisions each one is paired with.
const MEMORY: usize = 8;

fn observe(view: &RunView, sink: &mut FactSink) {
    let mut latest = Vec::<&TraceStep>::new();
    for frame in view.frames() {
        latest.clear();
        for step in frame.iter().filter(|step| step.place.kind() == SiteKind::Branch) {
            latest.retain(|other| other.place.key() != step.place.key());
            for other in latest.iter().rev().take(MEMORY) {
                let variable = FactVariable::at(step.place).and(other.place);
                sink.holds(&variable, (way(step.outcome), " ", way(other.outcome)), || {
                    let [now, then] = [step, other].map(|step| clause(step.place, step.outcome));
                    FactWords::seen(format!("{now} in a call in which {then}"))
                        .negated_as(format!("{now} when, at its latest time in that call, {then}"))
                });
            }
            latest.push(step);
        }
    }
}
