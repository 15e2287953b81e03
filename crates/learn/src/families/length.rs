//! A string or container had no element, one, or more.

use runsayer_trace::Flags;

use crate::facts::{FactFamily, FlagPredicate};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("length", |view, sink| sink.flags(view, PREDICATES))
        .in_tree()
        .with_weight(1.6)
        .with_edge_cases(&["empty"]);

const PREDICATES: &[FlagPredicate] = &[
    FlagPredicate::new(Flags::EMPTY, "empty", "empty"),
    FlagPredicate::new(Flags::SINGLE, "one", "of length 1").with_example(),
    FlagPredicate::new(Flags::MANY, "many", "longer than 1").with_example(),
    FlagPredicate::new(Flags::SINGLE.with(Flags::MANY), "not empty", "of length 1 or more")
        .with_example(),
];
