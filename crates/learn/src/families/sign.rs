//! A number was below, at or above zero, or a boolean was true or false.

use runsayer_trace::Flags;

use super::Family;
use crate::facts::{Context, Sink, Trait};

pub(super) static FAMILY: Family =
    Family::exact("sign", observe).in_tree().weighing(0.9).with_edges(&["zero", "negative"]);

const TRAITS: &[Trait] = &[
    Trait::new(Flags::ZERO, "zero", "0").denying("the number 0"),
    Trait::new(Flags::NEGATIVE, "negative", "negative").denying("a negative number").with_example(),
    Trait::new(Flags::POSITIVE, "positive", "positive").denying("a positive number").with_example(),
    Trait::new(Flags::NEGATIVE.with(Flags::POSITIVE), "not zero", "a number other than 0")
        .with_example(),
    Trait::new(Flags::TRUE, "true", "true"),
    Trait::new(Flags::FALSE, "false", "false"),
];

fn observe(context: &Context, sink: &mut Sink) {
    context.emit_traits(TRAITS, sink);
}
