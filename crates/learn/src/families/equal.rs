//! A value was one particular number, short text or member of an enum.

use super::Family;
use crate::facts::{Atom, Context, Sink, Words};

pub(super) static FAMILY: Family = Family::sampled("equal", observe).weighing(0.7);

const LONGEST_TEXT: usize = 32;

fn observe(context: &Context, sink: &mut Sink) {
    context.each_part(|part, variable| {
        let was = |value: String| Words::was(part.subject(), value);
        for atom in part.atoms() {
            match atom {
                Atom::Text(text) if (1..=LONGEST_TEXT).contains(&text.len()) => {
                    sink.holds(variable, ('"', text), || was(format!("{text:?}")));
                }
                Atom::Member(name) => sink.holds(variable, ('.', name), || was(name.to_owned())),
                _ => {
                    let is_whole = |it: &f64| it.fract() == 0.0 && (1.0..4e9).contains(&it.abs());
                    if let Some(int) = atom.number().filter(is_whole).map(|it| it as i64) {
                        sink.holds(variable, int, || was(int.to_string()));
                    }
                }
            }
        }
    });
}
