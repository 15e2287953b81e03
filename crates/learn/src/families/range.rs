//! The least and the greatest that a number or a length was.

use crate::facts::{Atom, FactFamily, FactSink, FactVariable, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("range", observe).with_weight(0.9);

fn observe(view: &RunView, sink: &mut FactSink) {
    let mut emit = |variable: &FactVariable, [min, max]: [f64; 2], subject: &dyn Fn() -> String| {
        sink.measure(variable, "min", min, || format!("the lowest value seen for {}", subject()));
        sink.measure(variable, "max", max, || format!("the highest value seen for {}", subject()));
    };
    for values in view.value_summaries() {
        let (variable, subject) = (FactVariable::at(values.place), || values.place.subject());
        if let Some(numbers) = values.numbers {
            emit(&variable, [numbers.min, numbers.max], &subject);
        }
        if let Some(lengths) = values.lengths {
            let subject = || format!("the length of {}", subject());
            emit(&variable.then(&"/the length"), [lengths.min, lengths.max], &subject);
        }
    }
    view.each_part(|part, variable| {
        let numbers = part.atoms().filter_map(Atom::number);
        let range =
            numbers.map(|number| [number, number]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        // The summaries came first, so where they have a measure, theirs counts.
        range.into_iter().for_each(|range| emit(variable, range, &|| part.subject()));
    });
}
