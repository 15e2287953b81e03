//! A value was null, or something else.

use runsayer_trace::Flags;

use crate::facts::{FactFamily, FlagPredicate};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("null", |view, sink| sink.flags(view, PREDICATES))
        .in_tree()
        .with_edge_cases(&["null"]);

/// An unreadable value may have been null.
const NOT_NULL: Flags = Flags(!Flags::NULL.with(Flags::UNREADABLE).0);

const PREDICATES: &[FlagPredicate] = &[
    FlagPredicate::new(Flags::NULL, "null", "null"),
    FlagPredicate::new(NOT_NULL, "not null", "other than null").with_example(),
];
