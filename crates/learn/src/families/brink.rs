//! How small an argument was that a function turned into NaN or infinity.
//!
//! Far out, such a result is often right. It is wrong where the function gives up too early.

use runsayer_trace::SiteKind;
use rustc_hash::FxHashMap;

use crate::facts::{FactFamily, FactSink, FactVariable, RunView, TraceStep};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("brink", observe).with_share(0.1);

fn observe(view: &RunView, sink: &mut FactSink) {
    let size = |step: &TraceStep| step.value?.number().map(f64::abs);
    let mut least = FxHashMap::default();
    for call in view.frames() {
        let result = call.iter().rfind(|step| step.place.kind() == SiteKind::Return);
        if result.and_then(size).is_none_or(f64::is_finite) {
            continue;
        }
        for argument in TraceStep::arguments(call) {
            if let Some(size) = size(argument).filter(|size| size.is_finite()) {
                let known = least.entry(argument.place.key()).or_insert((argument.place, size));
                known.1 = size.min(known.1);
            }
        }
    }
    for (place, size) in least.into_values() {
        sink.measure(&FactVariable::at(place), "least", size, || {
            let (function, argument) = (place.function(), place.code());
            format!("where {function} gave NaN or infinity, the least size seen for {argument}")
        });
    }
}
