//! Some number lay in a band: a third of an octave wide, or a whole one.

use super::Family;
use crate::facts::{Atom, Context, Sink, Words};

pub(super) static FAMILY: Family = Family::sampled("band", observe).weighing(0.6);

const STEPS_IN_AN_OCTAVE: i64 = 3;

fn observe(context: &Context, sink: &mut Sink) {
    context.each_part(|part, variable| {
        if !part.is_shallow() {
            return;
        }
        let mut previous = None;
        // Small integers are told apart by their own values.
        let is_wide = |atom: &Atom| !matches!(atom, Atom::Int(-3..=3));
        let numbers = part.atoms().filter(is_wide).filter_map(Atom::number);
        for number in numbers.filter(|number| number.is_normal()) {
            let step = (number.abs().log2() * STEPS_IN_AN_OCTAVE as f64).floor() as i64;
            let sign = if number < 0.0 { "-" } else { "" };
            if previous.replace((sign, step)) == Some((sign, step)) {
                continue;
            }
            let octaves = (0..STEPS_IN_AN_OCTAVE).map(|below| (step - below, STEPS_IN_AN_OCTAVE));
            for (low, width) in octaves.chain([(step, 1)]) {
                sink.holds(variable, (sign, low, "+", width), || {
                    let [low, high] = [low, low + width].map(edge);
                    Words::was(part.subject(), format!("between {sign}{low} and {sign}{high}"))
                        .example(number.to_string())
                });
            }
        }
    });
}

/// To three digits.
fn edge(step: i64) -> String {
    let exact = (step as f64 / STEPS_IN_AN_OCTAVE as f64).exp2();
    crate::facts::shown_number(format!("{exact:.2e}").parse().unwrap_or(exact))
}
