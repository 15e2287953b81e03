//! A number was below, at or above zero, or a boolean was true or false.

use runsayer_trace::Flags;

use crate::facts::{FactFamily, FlagPredicate};

pub(super) static FAMILY: FactFamily =
    FactFamily::exact("sign", |view, sink| sink.flags(view, PREDICATES))
        .in_tree()
        .with_weight(0.9)
        .with_edge_cases(&["zero", "negative"]);

const PREDICATES: &[FlagPredicate] = &[
    FlagPredicate::new(Flags::ZERO, "zero", "0").negated_as("the number 0"),
    FlagPredicate::new(Flags::NEGATIVE, "negative", "negative")
        .negated_as("a negative number")
        .with_example(),
    FlagPredicate::new(Flags::POSITIVE, "positive", "positive")
        .negated_as("a positive number")
        .with_example(),
    FlagPredicate::new(Flags::NEGATIVE.with(Flags::POSITIVE), "not zero", "a number other than 0")
        .with_example(),
    FlagPredicate::new(Flags::TRUE, "true", "true"),
    FlagPredicate::new(Flags::FALSE, "false", "false"),
];
