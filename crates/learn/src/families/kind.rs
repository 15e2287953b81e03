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
            sink.holds(variable, name, || Words::was(part.subject(), format!("of type {name}")));
        }
    });
}
