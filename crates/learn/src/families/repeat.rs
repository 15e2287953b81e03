//! A variable had the same value again: at once, within one call, or anywhere in the run.

use runsayer_trace::{SiteKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Family;
use crate::facts::{Context, Sink, Variable, Words, shown};

pub(super) static FAMILY: Family = Family::sampled("repeat", observe).weighing(1.7);

fn observe(context: &Context, sink: &mut Sink) {
    let (mut in_run, mut in_call) = (FxHashSet::default(), FxHashSet::default());
    let mut latest = FxHashMap::default();
    for (step, event) in context.steps().zip(&context.run.trace.events) {
        let (Some(place), Some(value)) = (step.place.holder(), step.value) else { continue };
        if matches!(value, Value::Null | Value::Bool(_)) || place.kind() == SiteKind::Right {
            continue;
        }
        let is_again = !in_run.insert((event.site, event.value));
        let is_again_in_call = !in_call.insert((event.site, event.value, event.frame));
        let is_at_once = latest.insert(event.site, event.value) == Some(event.value);
        let cases = [
            (is_again, "twice in the run"),
            (is_again_in_call, "twice in one call"),
            (is_at_once, "twice in a row"),
            (is_again && !is_at_once, "twice in the run, with another in between"),
            (is_again_in_call && !is_at_once, "twice in one call, with another in between"),
        ];
        for (_, when) in cases.into_iter().filter(|case| case.0) {
            sink.holds(&Variable::at(place), when, || {
                Words::was(place.subject_at_one_site(), format!("the same {when}"))
                    .denying(format!("the same {when}, null and booleans aside"))
                    .hedged()
                    .example(shown(value))
            });
        }
    }
}
