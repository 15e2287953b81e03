//! A string or container had no element, one, or more.

use runsayer_trace::Flags;

use super::Family;
use crate::facts::{Context, Sink, Trait};

pub(super) static FAMILY: Family =
    Family::exact("length", observe).in_tree().weighing(1.6).with_edges(&["empty"]);

const TRAITS: &[Trait] = &[
    Trait::new(Flags::EMPTY, "empty", "empty"),
    Trait::new(Flags::SINGLE, "one", "of length 1").with_example(),
    Trait::new(Flags::MANY, "many", "longer than 1").with_example(),
    Trait::new(Flags::SINGLE.with(Flags::MANY), "not empty", "of length 1 or more").with_example(),
];

fn observe(context: &Context, sink: &mut Sink) {
    context.emit_traits(TRAITS, sink);
}
