//! A number was NaN or infinite.

use runsayer_trace::Flags;

use crate::facts::{FactFamily, FlagPredicate};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("non-finite", |view, sink| sink.flags(view, PREDICATES))
        .in_tree()
        .with_edge_cases(&["nan", "infinite"]);

const PREDICATES: &[FlagPredicate] = &[
    FlagPredicate::new(Flags::NAN, "nan", "NaN"),
    FlagPredicate::new(Flags::INFINITE, "infinite", "infinite"),
];
