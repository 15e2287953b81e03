//! Within a call, one decision went some way while another's latest way was such.

use runsayer_trace::{Outcome, SiteKind};

use super::branch::{clause, way};
use crate::facts::{CodePlace, FactFamily, FactSink, FactVariable, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("together", observe).with_weight(1.3);

/// How many of the latest other decisions each one is paired with.
const MEMORY: usize = 8;

fn observe(view: &RunView, sink: &mut FactSink) {
    let mut latest = Vec::<(CodePlace, Outcome)>::new();
    for frame in view.frames() {
        latest.clear();
        for step in frame.iter().filter(|step| step.place.kind() == SiteKind::Branch) {
            let (place, outcome) = (step.place, step.outcome);
            latest.retain(|(other, _)| other.key() != place.key());
            for &(other, its_outcome) in latest.iter().rev().take(MEMORY) {
                let variable = FactVariable::at(place).and(other);
                sink.holds(&variable, (way(outcome), " ", way(its_outcome)), || {
                    let (now, then) = (clause(place, outcome), clause(other, its_outcome));
                    FactWords::seen(format!("{now} in a call in which {then}"))
                        .negated_as(format!("{now} when, at its latest time in that call, {then}"))
                });
            }
            latest.push((place, outcome));
        }
    }
}
