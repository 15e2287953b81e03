//! A real number was whole, just off whole, a half, or some other fraction.

use crate::facts::{Atom, FactFamily, FactSink, FactWords, RunView};

pub(super) static FAMILY: FactFamily =
    FactFamily::sampled("fraction", observe).with_weight(3.1).with_edge_cases(&[
        "just short of a whole number",
        "just past a whole number",
        "halfway between two whole numbers",
        "too large for a float to count by ones",
        "negative zero",
    ]);

/// Closer than this, relative to its size, a number is off only by rounding.
const ROUNDING: f64 = 1e-9;

fn observe(view: &RunView, sink: &mut FactSink) {
    view.each_part(|part, variable| {
        for atom in part.atoms() {
            let Atom::Real(real) = atom else { continue };
            let (size, gap) = (real.abs(), real.abs() - real.abs().round());
            let is_near = gap.abs() <= ROUNDING * size;
            let properties = [
                (gap == 0.0, "a whole number"),
                (gap != 0.0, "not a whole number"),
                (is_near && gap < 0.0, "just short of a whole number"),
                (is_near && gap > 0.0, "just past a whole number"),
                (gap.abs() == 0.5, "halfway between two whole numbers"),
                (size > 1.0 && gap < 0.0 && gap > -0.05, "close below a whole number"),
                (size > 0.0 && size < 1.0, "smaller than 1 in size"),
                (size >= 2f64.powi(53), "too large for a float to count by ones"),
                (size == 0.0 && real.is_sign_negative(), "negative zero"),
            ];
            for (_, words) in properties.into_iter().filter(|&(holds, _)| holds && real.is_finite())
            {
                sink.holds(variable, words, || {
                    let exact = match words {
                        "smaller than 1 in size" => format!("{words}, other than 0"),
                        _ => format!("a real number that is {words}"),
                    };
                    FactWords::was(part.subject(), words)
                        .negated_as(exact)
                        .example(format!("{real:?}"))
                });
            }
        }
    });
}
