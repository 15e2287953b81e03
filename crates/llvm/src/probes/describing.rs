//! Pauses a test's recording while its framework describes a failure. That runs the program's
//! `operator<<` or `Debug::fmt` in failing tests alone, so they would become the rule.

use super::plan::{Rank, Shared};
use super::stubs::Word;
use crate::abi::Probe;
use crate::ir::{Body, Definition, Op};

/// How the symbols of the C++ frameworks' templates begin. The test's own module has their code.
const CPP_TEMPLATES: [&str; 9] = [
    "_ZN7testing8internal33FormatForComparisonFailureMessageI",
    "_ZN7testing8internal20MatchPrintAndExplainI",
    "_ZN7testing7MessagelsI",
    "_ZNK5Catch10BinaryExprI",
    "_ZNK5Catch9UnaryExprI",
    "_ZNK5Catch9MatchExprI",
    "_ZN7doctest6detail19stringifyBinaryExprI",
    "_ZN7doctest8toStringI",
    "_ZNK7doctest6detail12ContextScopeI",
];
/// Prints the error that a Rust test returns. This and the next fit both of rustc's manglings.
const RUST_RESULT: &str = "4test18assert_test_result";
/// These format their operands and then unwind, and the pause ends where that lands.
const RUST_PANICS: [&str; 2] = ["4core9panicking13assert_failed", "4core6result13unwrap_failed"];

pub fn add(definition: &Definition, body: &Body, shared: &mut Shared) {
    let mut pause = |at, rank, has_begun: bool| {
        shared.probe(at, rank, Probe::Pause, &[Word::constant(u8::from(has_begun))]);
    };
    let symbol = definition.symbol();
    let describes =
        CPP_TEMPLATES.iter().any(|start| symbol.starts_with(start)) || symbol.contains(RUST_RESULT);
    if describes {
        pause(body.instructions[body.first_work()].span.start, Rank::Entry, true);
    }
    for instruction in &body.instructions {
        if describes && matches!(instruction.op, Op::Return(_)) {
            pause(instruction.span.start, Rank::Exit, false);
        } else if RUST_PANICS.iter().any(|name| instruction.callee().contains(name)) {
            pause(instruction.span.start, Rank::Exit, true);
        }
    }
}
