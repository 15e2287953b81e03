//! A number was NaN or infinite.

use runsayer_trace::Flags;

use super::Family;
use crate::facts::{Context, Sink, Trait};

pub(super) static FAMILY: Family =
    Family::exact("non-finite", observe).in_tree().with_edges(&["nan", "infinite"]);

const TRAITS: &[Trait] =
    &[Trait::new(Flags::NAN, "nan", "NaN"), Trait::new(Flags::INFINITE, "infinite", "infinite")];

fn observe(context: &Context, sink: &mut Sink) {
    context.emit_traits(TRAITS, sink);
}
