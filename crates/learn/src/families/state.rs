//! A field, an element or a worked-out number was null, true, zero, negative and so on.

use crate::facts::{Atom, FactFamily, FactSink, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("state", observe)
    .with_weight(2.1)
    .with_edge_cases(&["null", "0", "negative", "NaN"]);

fn observe(view: &RunView, sink: &mut FactSink) {
    view.each_part(|part, variable| {
        if part.is_summarised() || part.is_summarised_length() {
            return;
        }
        if part.is_field() && part.atoms().any(|atom| !matches!(atom, Atom::Null)) {
            sink.holds(variable, "not null", || FactWords::was(part.subject(), "other than null"));
        }
        for (atom, state) in part.atoms().filter_map(|atom| Some((atom, of(atom)?))) {
            sink.holds(variable, state, || {
                let example = atom.number().filter(|&number| number != 0.0);
                FactWords::was(part.subject(), state)
                    .example(example.map(|number| number.to_string()))
            });
        }
    });
}

fn of(atom: Atom) -> Option<&'static str> {
    Some(match atom {
        Atom::Null => "null",
        Atom::Bool(true) => "true",
        Atom::Bool(false) => "false",
        _ => match atom.number()? {
            0.0 => "0",
            ..0.0 => "negative",
            0.0.. => "positive",
            _ => "NaN",
        },
    })
}
