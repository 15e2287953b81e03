//! A string was ASCII, or had a digit or a special character. Only a long string's start is read.

use runsayer_trace::Flags;

use crate::facts::{FactFamily, FlagPredicate};

pub(super) static FAMILY: FactFamily =
    FactFamily::sampled("text", |view, sink| sink.flags(view, PREDICATES))
        .in_tree()
        .with_edge_cases(&["not ascii"]);

const PREDICATES: &[FlagPredicate] = &[
    FlagPredicate::new(Flags::NON_ASCII, "not ascii", "text beyond ASCII").with_example(),
    FlagPredicate::new(Flags::DIGIT, "digit", "text with a digit").with_example(),
    FlagPredicate::new(Flags::SPECIAL, "special", "text with a special character").with_example(),
    FlagPredicate::new(Flags::NO_DIGIT, "no digit", "text without a digit").with_example(),
    FlagPredicate::new(Flags::NO_SPECIAL, "no special", "only letters and digits").with_example(),
    FlagPredicate::new(Flags::ASCII, "ascii", "ASCII text").with_example(),
];
