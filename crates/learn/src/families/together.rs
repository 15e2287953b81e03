//! Within a call, one decision went some way while another's latest way was such.

use runsayer_trace::{Outcome, SiteKind};

use super::Family;
use super::branch::{did, way};
use crate::facts::{Context, Place, Sink, Variable, Words};

pub(super) static FAMILY: Family = Family::sampled("together", observe).weighing(1.3);

/// How many of the latest other decisions each one is paired with.
const MEMORY: usize = 8;

fn observe(context: &Context, sink: &mut Sink) {
    let mut latest = Vec::<(Place, Outcome)>::new();
    for frame in context.frames() {
        latest.clear();
        for step in frame.iter().filter(|step| step.place.kind() == SiteKind::Branch) {
            let (place, outcome) = (step.place, step.outcome);
            latest.retain(|(other, _)| other.key() != place.key());
            for &(other, its_outcome) in latest.iter().rev().take(MEMORY) {
                let variable = Variable::at(place).and(other);
                sink.holds(&variable, (way(outcome), " ", way(its_outcome)), || {
                    let (now, then) = (did(place, outcome), did(other, its_outcome));
                    Words::seen(format!("{now} in a call in which {then}"))
                        .denying(format!("{now} when, at its latest time in that call, {then}"))
                });
            }
            latest.push((place, outcome));
        }
    }
}
