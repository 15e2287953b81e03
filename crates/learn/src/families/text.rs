//! A string was ASCII, or had a digit or a special character. Only a long string's start is read.

use runsayer_trace::Flags;

use super::Family;
use crate::facts::{Context, Sink, Trait};

pub(super) static FAMILY: Family =
    Family::sampled("text", observe).in_tree().with_edges(&["not ascii"]);

const TRAITS: &[Trait] = &[
    Trait::new(Flags::NON_ASCII, "not ascii", "text beyond ASCII").with_example(),
    Trait::new(Flags::DIGIT, "digit", "text with a digit").with_example(),
    Trait::new(Flags::SPECIAL, "special", "text with a special character").with_example(),
    Trait::new(Flags::NO_DIGIT, "no digit", "text without a digit").with_example(),
    Trait::new(Flags::NO_SPECIAL, "no special", "only letters and digits").with_example(),
    Trait::new(Flags::ASCII, "ascii", "ASCII text").with_example(),
];

fn observe(context: &Context, sink: &mut Sink) {
    context.emit_traits(TRAITS, sink);
}
