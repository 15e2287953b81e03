//! The first and the last that a number or a length was.

use runsayer_trace::Range;

use super::Family;
use crate::facts::{Context, Sink, Variable};

pub(super) static FAMILY: Family = Family::exact("ends", observe).weighing(0.9);

fn observe(context: &Context, sink: &mut Sink) {
    for holder in context.holders() {
        let mut emit = |variable: &Variable, range: Range, what: &str| {
            for (end, number) in [("first", range.first), ("last", range.last)] {
                sink.measure(variable, end, number, || {
                    format!("the {end} {what} of {}", holder.place.subject_at_one_site())
                });
            }
        };
        let variable = Variable::at(holder.place);
        holder.numbers.into_iter().for_each(|numbers| emit(&variable, numbers, "numeric value"));
        if let Some(lengths) = holder.lengths {
            emit(&variable.then(&"/the length"), lengths, "length");
        }
    }
}
