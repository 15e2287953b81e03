//! A variable had the same value again: at once, within one call, or anywhere in the run.

use runsayer_trace::{SiteKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::{FactFamily, FactSink, FactVariable, FactWords, RunView, shown};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("repeat", observe).with_weight(1.7);

fn observe(view: &RunView, sink: &mut FactSink) {
    let (mut in_run, mut in_call) = (FxHashSet::default(), FxHashSet::default());
    let mut latest = FxHashMap::default();
    for (step, event) in view.steps().zip(&view.run.trace.events) {
        let (Some(place), Some(value)) = (step.place.value_source(), step.value) else { continue };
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
            sink.holds(&FactVariable::at(place), when, || {
                FactWords::was(place.subject_at_one_site(), format!("the same {when}"))
                    .negated_as(format!("the same {when}, null and booleans aside"))
                    .hedged()
                    .example(shown(value))
            });
        }
    }
}
