//! An integer was odd, or a multiple of a number that formats and calendars count in.

use crate::facts::{Atom, FactFamily, FactSink, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("multiple", observe).with_weight(0.8);

const DIVISORS: [i64; 7] = [2, 3, 4, 8, 10, 100, 1000];

fn observe(view: &RunView, sink: &mut FactSink) {
    view.each_part(|part, variable| {
        if !part.is_shallow() {
            return;
        }
        let mut left = DIVISORS.map(Some);
        for atom in part.atoms() {
            let Atom::Int(int @ (..=-1 | 1..)) = atom else { continue };
            let was =
                |words: String| FactWords::was(part.subject(), words).example(int.to_string());
            if int % 2 != 0 {
                sink.holds(variable, "odd", || was("odd".to_owned()).negated_as("an odd integer"));
            }
            let divides = |divisor: &mut i64| int % *divisor == 0;
            for divisor in left.iter_mut().filter_map(|slot| slot.take_if(divides)) {
                sink.holds(variable, divisor, || {
                    was(format!("a multiple of {divisor}"))
                        .negated_as(format!("an integer multiple of {divisor} other than 0"))
                });
            }
        }
    });
}
