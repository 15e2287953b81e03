//! The most times that a decision went one way within a single call, and how deep calls nested.

use runsayer_trace::{Outcome, SiteKind};
use rustc_hash::FxHashMap;

use super::branch::{clause, way};
use crate::facts::{FactFamily, FactSink, FactVariable, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("turns", observe).counting();

fn observe(view: &RunView, sink: &mut FactSink) {
    let mut counts = FxHashMap::<_, u32>::default();
    let mut most = FxHashMap::<_, u32>::default();
    let mut open_calls = FxHashMap::<_, u32>::default();
    for (step, event) in view.steps().zip(&view.run.trace.events) {
        let count = match step.place.kind() {
            SiteKind::Branch => counts.entry((event.site, step.outcome, event.frame)).or_default(),
            SiteKind::Function => open_calls.entry(event.site).or_default(),
            _ => continue,
        };
        if step.place.kind() == SiteKind::Function && step.outcome == Outcome::LEFT {
            *count = count.saturating_sub(1);
        } else {
            *count += 1;
            let most = most.entry((event.site.0 as usize, step.outcome)).or_default();
            *most = (*most).max(*count);
        }
    }
    for (index, (place, _)) in view.summaries().enumerate() {
        for outcome in [Outcome::FALSE, Outcome::TRUE] {
            let Some(&count) = most.get(&(index, outcome)) else { continue };
            let is_call = place.kind() == SiteKind::Function;
            let statistic = if is_call { "depth" } else { way(outcome) };
            sink.measure(&FactVariable::at(place), statistic, count.into(), || match is_call {
                true => format!("the most calls of {} seen to be open at once", place.function()),
                false => format!("the most times seen in one call that {}", clause(place, outcome)),
            });
        }
    }
}
