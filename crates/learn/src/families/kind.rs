//! A value was of some type.

use super::Family;
use crate::facts::{Atom, Context, Sink, Words};

pub(super) static FAMILY: Family = Family::sampled("type", observe);

fn observe(context: &Context, sink: &mut Sink) {
    context.each_part(|part, variable| {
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

/// An atom's sort is coarser than a value's type.
fn words(subject: String, name: &str) -> Words {
    match name {
        "integer" => Words::was(subject, "of type integer").denying("an integer within 64 bits"),
        "real number" => {
            Words::was(subject, "a real number, a duration or an integer beyond 64 bits")
        }
        "text" => Words::was(subject, "text, or bytes that spell text"),
        "bytes" => Words::was(subject, "of type bytes").denying("bytes that spell no text"),
        _ => Words::was(subject, format!("of type {name}")),
    }
}
