//! Some number lay in a band: a third of an octave wide, or a whole one.

use crate::facts::{Atom, FactFamily, FactSink, FactWords, RunView, shown_number};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("band", observe).with_weight(0.6);

const STEPS_IN_AN_OCTAVE: i64 = 3;

fn observe(view: &RunView, sink: &mut FactSink) {
    view.each_part(|part, variable| {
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
                    words(part.subject(), sign, low, width).example(number.to_string())
                });
            }
        }
    });
}

/// The edges are rounded outwards for the claim and inwards for its negation, so both stay true.
fn words(subject: String, sign: &str, low: i64, width: i64) -> FactWords {
    let between = |sign, near, far| match sign {
        "" => format!("between {near} and {far}"),
        _ => format!("between -{far} and -{near}"),
    };
    let outer = |sign, low| between(sign, edge(low, f64::floor), edge(low + width, f64::ceil));
    // The predicate `-1+3` is that of sign `-` and step 1, and also of step -1. Oracle files have
    // it so.
    let claim = match (sign, low) {
        ("-", 1..) | ("", ..=-1) => {
            format!("{} or {}", outer("-", low.abs()), outer("", -low.abs()))
        }
        _ => outer(sign, low),
    };
    let has_small_integers = low < 2 * STEPS_IN_AN_OCTAVE && low + width > 0;
    let what = if has_small_integers { "a real number " } else { "" };
    let inner = between(sign, edge(low, f64::ceil), edge(low + width, f64::floor));
    FactWords::was(subject, claim).negated_as(format!("{what}strictly {inner}"))
}

/// To three digits.
fn edge(step: i64, round: fn(f64) -> f64) -> String {
    let exact = (step as f64 / STEPS_IN_AN_OCTAVE as f64).exp2();
    let exponent = exact.log10().floor() - 2.0;
    // Dividing by a power of ten is inexact, and would move an edge that needs no rounding.
    let digits: f64 = format!("{:.9}", exact / 10f64.powf(exponent)).parse().unwrap_or(f64::NAN);
    shown_number(format!("{}e{exponent}", round(digits)).parse().unwrap_or(exact))
}
