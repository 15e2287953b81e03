//! Finds the tests of GoogleTest, Catch2 and doctest, and keeps them from being traced.
//!
//! A framework may be compiled already, so the probe goes where its macros register a test. The
//! runtime then adds a listener to the framework, which tells it where each test begins and ends.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::stubs::{InsertRank, IrEmitter, ProbeArg};
use crate::abi::Probe;
use crate::abi::frameworks::{Framework, string_size};
use crate::debug::{DiNode, SearchBudget, SourceLang};
use crate::flow::ModuleContext;
use crate::ir::{FunctionBody, Module};

const DEEPEST_BASE: usize = 16;
/// How the symbols of the functions that register a test begin. Catch2 before 2.2, which counts
/// its results otherwise, has none of them.
const REGISTRARS: [(&str, Framework); 6] = [
    ("_ZN7testing8internal23MakeAndRegisterTestInfoE", Framework::GoogleTest),
    ("_ZN5Catch7AutoRegC1EPNS_12ITestInvokerERKNS_14SourceLineInfoERK", Framework::Catch2),
    ("_ZN5Catch7AutoRegC2EPNS_12ITestInvokerERKNS_14SourceLineInfoERK", Framework::Catch2),
    ("_ZN5Catch7AutoRegC1ENS_6Detail10unique_ptr", Framework::Catch3),
    ("_ZN5Catch7AutoRegC2ENS_6Detail10unique_ptr", Framework::Catch3),
    ("_ZN7doctest6detail7regTestE", Framework::Doctest),
];
/// Likewise for what each `CHECK` and `REQUIRE` calls.
const ASSERTIONS: [&str; 5] = [
    "_ZN5Catch16AssertionHandlerC",
    "_ZN7doctest6detail13ResultBuilderC",
    "_ZN7doctest6detail13decomp_assert",
    "_ZN7doctest6detail13binary_assert",
    "_ZN7doctest6detail12unary_assert",
];
const NAMESPACES: [&str; 4] = ["testing", "Catch", "doctest", "doctest_detail_test_suite_ns"];
/// These are in the names that the macros make up.
const GENERATED: [&str; 3] = ["C_A_T_C_H", "CATCH2_INTERNAL_", "DOCTEST_ANON_"];
const SINGLE_FILES: [&str; 6] = [
    "catch.hpp",
    "catch_amalgamated.hpp",
    "catch_amalgamated.cpp",
    "doctest.h",
    "doctest_fwd.h",
    "doctest.cpp",
];

#[derive(Default)]
pub struct CppTests {
    /// Those that the module uses, and that can be listened to.
    frameworks: Vec<Framework>,
    string_size: usize,
}

impl CppTests {
    pub fn of(emitter: &mut IrEmitter) -> Self {
        let ModuleContext { module, debug, .. } = emitter.context;
        if debug.language != SourceLang::Cpp {
            return Self::default();
        }
        let used = REGISTRARS.iter().filter(|(symbol, _)| module.text.contains(symbol));
        let mut frameworks = BTreeSet::from_iter(used.map(|&(_, framework)| framework));
        frameworks.retain(|&framework| framework != Framework::Doctest || has_doctest_2_4(module));
        let symbols = frameworks.iter().flat_map(|framework| framework.symbols());
        for symbol in BTreeSet::from_iter(symbols) {
            // A weak declaration would weaken the module's own.
            let linkage = if has_strong(module, symbol) { "external" } else { "extern_weak" };
            let _ = writeln!(emitter.stubs.extra, "@\"\\01{symbol}\" = {linkage} global i8");
        }
        for &framework in &frameworks {
            let pointer = emitter.stubs.pointer("i8");
            let address = |symbol| format!("i64 ptrtoint ({pointer} @\"\\01{symbol}\" to i64)");
            let addresses = Vec::from_iter(framework.symbols().iter().map(address)).join(", ");
            let (name, kind) = table(framework);
            let _ = writeln!(emitter.stubs.extra, "{name} = private constant {kind} [{addresses}]");
        }
        let string_size = if frameworks.is_empty() { 0 } else { size_of_string(module) };
        Self { frameworks: Vec::from_iter(frameworks), string_size }
    }

    pub fn add(&self, body: &FunctionBody, emitter: &mut IrEmitter) {
        for instruction in body.instructions.iter().filter(|_| !self.frameworks.is_empty()) {
            let framework = registrar(instruction.callee());
            let framework = framework.filter(|framework| self.frameworks.contains(framework));
            let Some((framework, call)) = framework.zip(instruction.call()) else { continue };
            let (stubs, (name, kind)) = (&mut emitter.stubs, table(framework));
            let table = stubs.address_of(&kind, &name);
            let [test, location] = [call.arguments.last(), call.arguments.get(2)].map(|argument| {
                let pointer = argument.filter(|argument| argument.is_pointer());
                pointer.map_or(ProbeArg::constant(0), |&pointer| stubs.address(pointer))
            });
            let [framework, string_size] =
                [framework as usize, self.string_size].map(ProbeArg::constant);
            let (at, words) =
                (instruction.span.start, [framework, table, string_size, test, location]);
            emitter.probe(at, InsertRank::Before, Probe::RegisterCppTest, &words);
        }
    }
}

/// Whether a function is of a test, of a fixture of GoogleTest's or of a framework.
pub fn is_test_code(function: DiNode, name: &str, body: &FunctionBody) -> bool {
    let is_generated =
        |part: &str| part.starts_with("gtest_") || GENERATED.iter().any(|word| part.contains(word));
    let is_for_tests = |callee: &str| {
        registrar(callee).is_some() || ASSERTIONS.iter().any(|start| callee.starts_with(start))
    };
    let budget = SearchBudget::default();
    name.split_once("::").is_some_and(|(outermost, _)| NAMESPACES.contains(&outermost))
        || name.split("::").any(is_generated)
        || body.instructions.iter().any(|instruction| is_for_tests(instruction.callee()))
        || function.scopes().any(|scope| is_google_test(scope, &budget, DEEPEST_BASE))
}

/// Whether a file is a project's copy of Catch2 or doctest.
pub fn is_framework_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    SINGLE_FILES.contains(&&*name)
        || name.starts_with("catch_") && path.iter().any(|folder| folder == "catch2")
}

fn registrar(symbol: &str) -> Option<Framework> {
    REGISTRARS.iter().find(|(start, _)| symbol.starts_with(start)).map(|&(_, framework)| framework)
}

/// The name and type of the table of a framework's symbols.
fn table(framework: Framework) -> (String, String) {
    (format!("@runsayer.{framework:?}"), format!("[{} x i64]", framework.symbols().len()))
}

/// Earlier versions lay out their tests and listeners otherwise.
fn has_doctest_2_4(module: &Module) -> bool {
    let test = module.types.get("%\"struct.doctest::TestCaseData\"");
    test.is_some_and(|fields| fields.contains("doctest::String"))
}

fn has_strong(module: &Module, symbol: &str) -> bool {
    let name = format!("@{symbol}");
    let definition = module.definitions.iter().find(|function| function.name == name);
    let line = definition.map(|function| function.header).or(module.globals.get(&*name).copied());
    module.declarations.contains(&&*name) || line.is_some_and(|line| !line.contains("linkonce"))
}

fn size_of_string(module: &Module) -> usize {
    let has = |text| module.text.contains(text);
    if has("_ZNSt3__1") || has("DINamespace(name: \"__1\"") {
        string_size::LIBCXX
    } else if has("@_ZNSs") && !has("__cxx1112basic_string") {
        string_size::OLD_LIBSTDCXX
    } else {
        string_size::LIBSTDCXX
    }
}

fn is_google_test(class: DiNode, budget: &SearchBudget, depth: usize) -> bool {
    let mut bases =
        class.members().filter(|member| member.name.is_empty() && depth > 0 && budget.spend());
    matches!(class.raw("name"), Some("Test" | "Environment" | "TestEventListener"))
        && class.qualified_name().starts_with("testing::")
        || bases.any(|base| {
            base.kind.plain().is_some_and(|base| is_google_test(base, budget, depth - 1))
        })
}
