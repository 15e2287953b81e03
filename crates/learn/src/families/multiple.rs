//! An integer was odd, or a multiple of a number that formats and calendars count in.

use super::Family;
use crate::facts::{Atom, Context, Sink, Words};

pub(super) static FAMILY: Family = Family::sampled("multiple", observe).weighing(0.8);

const DIVISORS: [i64; 7] = [2, 3, 4, 8, 10, 100, 1000];

fn observe(context: &Context, sink: &mut Sink) {
    context.each_part(|part, variable| {
        if !part.is_shallow() {
            return;
        }
        let mut left = DIVISORS.map(Some);
        for atom in part.atoms() {
            let Atom::Int(int @ (..=-1 | 1..)) = atom else { continue };
            let was = |words: String| Words::was(part.subject(), words).example(int.to_string());
            if int % 2 != 0 {
                sink.holds(variable, "odd", || was("odd".to_owned()).denying("an odd integer"));
            }
            for divisor in
                left.iter_mut().filter_map(|it| it.take_if(|divisor| int % *divisor == 0))
            {
                sink.holds(variable, divisor, || {
                    was(format!("a multiple of {divisor}"))
                        .denying(format!("an integer multiple of {divisor} other than 0"))
                });
            }
        }
    });
}
