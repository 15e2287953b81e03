//! A value was null, or something else.

use runsayer_trace::Flags;

use super::Family;
use crate::facts::{Context, Sink, Trait};

pub(super) static FAMILY: Family = Family::exact("null", observe).in_tree().with_edges(&["null"]);

/// An unreadable value may have been null.
const NOT_NULL: Flags = Flags(!Flags::NULL.with(Flags::UNREADABLE).0);

const TRAITS: &[Trait] = &[
    Trait::new(Flags::NULL, "null", "null"),
    Trait::new(NOT_NULL, "not null", "other than null").with_example(),
];

fn observe(context: &Context, sink: &mut Sink) {
    context.emit_traits(TRAITS, sink);
}
