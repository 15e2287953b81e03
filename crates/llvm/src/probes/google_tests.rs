//! Finds GoogleTest's tests, and tells the runtime where each begins and ends.
//!
//! The library may be compiled already, so the probes go in what its macros generate: a test begins
//! when its object is made, before `SetUp`, and ends when that is deleted, after `TearDown`.

use std::fmt::Write;

use super::plan::{Rank, Shared};
use super::stubs::{ATTRIBUTES, Word};
use crate::abi::Probe;
use crate::debug::{Node, Search};
use crate::ir::{Body, Definition, Module, Op};

const DEEPEST_BASE: usize = 16;
/// Versions before 1.10 lack it.
const IS_SKIPPED: &str = "_ZN7testing4Test9IsSkippedEv";

pub struct Tests<'t> {
    /// How the symbols of each test's class begin.
    classes: Vec<&'t str>,
}

impl<'t> Tests<'t> {
    pub fn of(module: &Module<'t>, shared: &mut Shared) -> Self {
        let symbols = || module.definitions.iter().map(Definition::symbol);
        if !symbols().any(makes_a_test) {
            return Self { classes: Vec::new() };
        }
        let stubs = &mut shared.stubs;
        let uses_libcxx = module.text.contains("_ZNSt3__1");
        let begin = stubs.call(
            Probe::BeginGoogleTest,
            &[Word::constant("%test"), Word::constant(u8::from(uses_libcxx))],
        );
        let end = stubs.call(Probe::EndGoogleTest, &["%failed", "%skipped"].map(Word::constant));
        let mut text = include_str!("google_tests.ll").replace("ATTRIBUTES", ATTRIBUTES);
        text = text.replace("  BEGIN\n", &begin).replace("  END\n", &end);
        let mut is_skipped = "or i1 false, false".to_owned();
        if module.text.contains(IS_SKIPPED) {
            let _ = writeln!(text, "declare zeroext i1 @\"\\01{IS_SKIPPED}\"()");
            is_skipped = format!("call zeroext i1 @\"\\01{IS_SKIPPED}\"()");
        }
        stubs.extra += &text.replace("IS_SKIPPED", &is_skipped);
        Self { classes: symbols().filter_map(|it| it.strip_suffix("8TestBodyEv")).collect() }
    }

    pub fn add(&self, definition: &Definition, body: &Body, shared: &mut Shared) {
        let symbol = definition.symbol();
        if makes_a_test(symbol) {
            shared.insert(
                body.start_of(0),
                Rank::Entry,
                "  call void @runsayer.begin_test()\n".into(),
            );
        } else if symbol.strip_suffix("D0Ev").is_some_and(|class| self.classes.contains(&class)) {
            for last in body.instructions.iter().filter(|it| matches!(it.op, Op::Return(_))) {
                shared.insert(
                    last.span.start,
                    Rank::Exit,
                    "  call void @runsayer.end_test()\n".into(),
                );
            }
        }
    }

    /// Whether a function is of a test, of a fixture or of the framework.
    pub fn hold(&self, function: Node, name: &str) -> bool {
        let is_generated = name.split("::").any(|part| part.starts_with("gtest_"));
        let search = Search::default();
        name.starts_with("testing::")
            || is_generated
            || function.scopes().any(|it| is_test(it, &search, DEEPEST_BASE))
    }
}

fn makes_a_test(symbol: &str) -> bool {
    symbol.starts_with("_ZN7testing8internal") && symbol.ends_with("10CreateTestEv")
}

fn is_test(class: Node, search: &Search, depth: usize) -> bool {
    let mut bases =
        class.members().filter(|member| member.name.is_empty() && depth > 0 && search.goes_on());
    class.raw("name") == Some("Test") && class.qualified_name() == "testing::Test"
        || bases.any(|base| base.kind.plain().is_some_and(|base| is_test(base, search, depth - 1)))
}
