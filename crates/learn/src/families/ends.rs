//! The first and the last that a number or a length was.

use runsayer_trace::Range;

use crate::facts::{FactFamily, FactSink, FactVariable, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::exact("ends", observe).with_weight(0.9);

fn observe(view: &RunView, sink: &mut FactSink) {
    for values in view.value_summaries() {
        let mut emit = |variable: &FactVariable, range: Range, what: &str| {
            for (end, number) in [("first", range.first), ("last", range.last)] {
                sink.measure(variable, end, number, || {
                    format!("the {end} {what} of {}", values.place.subject_at_one_site())
                });
            }
        };
        let variable = FactVariable::at(values.place);
        values.numbers.into_iter().for_each(|numbers| emit(&variable, numbers, "numeric value"));
        if let Some(lengths) = values.lengths {
            emit(&variable.then(&"/the length"), lengths, "length");
        }
    }
}
