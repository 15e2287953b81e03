//! A value was of some type.

use crate::facts::{Atom, FactFamily, FactSink, FactWords, RunView};

pub(super) static FAMILY: FactFamily = FactFamily::sampled("type", observe);

fn observe(view: &RunView, sink: &mut FactSink) {
    view.each_part(|part, variable| {
        for atom in part.atoms() {
            let name = match atom {
                Atom::Type(name) => name,
                Atom::Int(_) => "integer",
                Atom::Real(_) => "real number",
                Atom::Text(_) => "text",
                Atom::Bool(_) => "boolean",
                Atom::Null | Atom::Member(_) | Atom::Items(_) => continue,
            };
            sink.holds(variable, name, || words(part.subject(), name));
        }
    });
}

/// An atom's class is coarser than a value's type.
fn words(subject: String, name: &str) -> FactWords {
    match name {
        "integer" => {
            FactWords::was(subject, "of type integer").negated_as("an integer within 64 bits")
        }
        "real number" => {
            FactWords::was(subject, "a real number, a duration or an integer beyond 64 bits")
        }
        "text" => FactWords::was(subject, "text, or bytes that spell text"),
        "bytes" => FactWords::was(subject, "of type bytes").negated_as("bytes that spell no text"),
        _ => FactWords::was(subject, format!("of type {name}")),
    }
}
