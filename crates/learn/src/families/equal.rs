//! A value was one particular number, short text or member of an enum.

use crate::facts::{Atom, FactFamily, FactSink, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("equal", observe).with_weight(0.7);

const LONGEST_TEXT: usize = 32;

fn observe(view: &RunView, sink: &mut FactSink) {
    view.each_part(|part, variable| {
        let was = |value: String| FactWords::was(part.subject(), value);
        for atom in part.atoms() {
            match atom {
                Atom::Text(text) if (1..=LONGEST_TEXT).contains(&text.len()) => {
                    sink.holds(variable, ('"', text), || was(format!("{text:?}")));
                }
                Atom::Member(name) => sink.holds(variable, ('.', name), || was(name.to_owned())),
                _ => {
                    let is_whole =
                        |number: &f64| number.fract() == 0.0 && (1.0..4e9).contains(&number.abs());
                    if let Some(int) = atom.number().filter(is_whole).map(|number| number as i64) {
                        sink.holds(variable, int, || was(int.to_string()));
                    }
                }
            }
        }
    });
}
