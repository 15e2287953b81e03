//! The least and the greatest that a number or a length was.

use super::Family;
use crate::facts::{Atom, Context, Sink, Variable};

pub(super) static FAMILY: Family = Family::sampled("range", observe).weighing(0.9);

fn observe(context: &Context, sink: &mut Sink) {
    let mut emit = |variable: &Variable, [min, max]: [f64; 2], subject: &dyn Fn() -> String| {
        sink.measure(variable, "min", min, || format!("the lowest value seen for {}", subject()));
        sink.measure(variable, "max", max, || format!("the highest value seen for {}", subject()));
    };
    for holder in context.holders() {
        let (variable, subject) = (Variable::at(holder.place), || holder.place.subject());
        if let Some(numbers) = holder.numbers {
            emit(&variable, [numbers.min, numbers.max], &subject);
        }
        if let Some(lengths) = holder.lengths {
            let subject = || format!("the length of {}", subject());
            emit(&variable.then(&"/the length"), [lengths.min, lengths.max], &subject);
        }
    }
    context.each_part(|part, variable| {
        let numbers = part.atoms().filter_map(Atom::number);
        let range = numbers.map(|it| [it, it]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        // The summaries came first, so where they have a measure, theirs counts.
        range.into_iter().for_each(|range| emit(variable, range, &|| part.subject()));
    });
}
