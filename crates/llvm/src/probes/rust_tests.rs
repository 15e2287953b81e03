//! Finds the `#[test]`s in the table that rustc makes for its test harness, and puts a function
//! around each that tells the runtime where it begins and how it ends.

use rustc_hash::FxHashSet;

use super::RustCrate;
use super::source::SourceLines;
use super::stubs::{InsertRank, IrEmitter, ProbeArg};
use crate::abi::Probe;
use crate::debug::SourceLang;
use crate::flow::ModuleContext;
use crate::ir::{FunctionBody, FunctionDef, Module, Operand, syntax};

/// The tags of libtest's `ShouldPanic`.
const SHOULD_PANIC: u64 = 1;
const SHOULD_PANIC_WITH_MESSAGE: u64 = 2;
/// In bytes. A whole test takes about 140.
const LONGEST_GAP: usize = 1024;
/// How the names in the crates that rustdoc makes begin.
const DOCTESTS: [&str; 3] = ["rust_out::", "doctest_bundle_20", "doctest_runner_20"];

#[derive(Default)]
pub struct RustTests {
    names: Vec<String>,
    /// The arguments of the probe for each that is `#[ignore]`d.
    ignored: Vec<[ProbeArg; 3]>,
}

/// Eight bytes of a constant. rustc chooses the order of a test's fields, so they are told by these.
#[derive(Clone, Copy, PartialEq)]
enum DataWord<'t> {
    Number(u64),
    Unset,
    /// Four bytes and padding. The first says whether the test is ignored.
    Flags(u8),
    Pointer(&'t str),
}

pub fn add(rust: &RustCrate, emitter: &mut IrEmitter) -> RustTests {
    let context @ ModuleContext { module, .. } = emitter.context;
    let is_harness = module.declarations.iter().any(|name| name.contains("test_main_static"));
    if context.debug.language != SourceLang::Rust || !is_harness {
        return RustTests::default();
    }
    let functions =
        module.definitions.iter().filter_map(|function| context.debug.node(function.subprogram?));
    let names: FxHashSet<_> = functions.map(|function| function.qualified_name()).collect();
    let Some((program_name, table)) = table(context) else { return RustTests::default() };
    let mut ignored = Vec::new();
    let wrap = |(number, test)| {
        let cells = cells(module, test)?;
        // Debug information has a raw identifier without its `r#`.
        let function = |test: &str| format!("{program_name}::{}", test.replace("r#", ""));
        let mut texts = cells.iter().filter_map(|&cell| text(module, cell));
        let test = texts.find(|test| names.contains(&function(test)))?;
        let run = rust.run_name(&program_name, &test);
        wrap(number, &run, &cells, emitter)?;
        if cells.contains(&DataWord::Flags(1)) {
            let name = emitter.stubs.address(Operand { kind: "ptr", value: &name_global(number) });
            ignored.push([name, ProbeArg::constant(run.len()), ProbeArg::constant(test.len())]);
        }
        Some(function(&test))
    };
    let names = pointers(&table).enumerate().filter_map(wrap).collect();
    RustTests { names, ignored }
}

fn name_global(number: usize) -> String {
    format!("@runsayer.name.{number}")
}

impl RustTests {
    /// The harness never calls an ignored test. A test program without the harness is one test.
    pub fn add_to_main(
        &self,
        rust: &RustCrate,
        definition: &FunctionDef,
        body: &FunctionBody,
        emitter: &mut IrEmitter,
    ) {
        if definition.symbol() != "main" {
            return;
        }
        let start = || body.instructions[body.first_work()].span.start;
        for words in &self.ignored {
            emitter.probe(start(), InsertRank::Entry, Probe::IgnoreRustTest, words);
        }
        if rust.is_one_test {
            let (name, value) = (rust.program_name(&rust.name), "@runsayer.name");
            emitter.stubs.extra += &syntax::bytes_global(value, name.as_bytes());
            let start_of_name = emitter.stubs.address(Operand { kind: "ptr", value });
            let words = [start_of_name, ProbeArg::constant(name.len())];
            emitter.probe(start(), InsertRank::Entry, Probe::BeginTestProgram, &words);
        }
    }

    /// Whether a function is a test, is in one, or is in a module that only tests have.
    pub fn is_test_code(&self, name: &str, source: &SourceLines) -> bool {
        let is_inside = |test: &String| {
            name.strip_prefix(test).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
        };
        let mut modules = name.rsplit("::").skip(1);
        let is_for_tests = |module: &str| {
            module == "tests" || source.test_modules.iter().any(|known| known == module)
        };
        self.names.iter().any(is_inside)
            || modules.any(is_for_tests)
            || DOCTESTS.iter().any(|start| name.starts_with(start))
    }
}

/// The crate's name, and the table that its `main` hands to the harness.
fn table<'d>(context: ModuleContext<'d>) -> Option<(String, Vec<DataWord<'d>>)> {
    let module = context.module;
    let starts_harness =
        |function: &&FunctionDef| module.text[function.body.clone()].contains("test_main_static");
    let main = module.definitions.iter().find(starts_harness)?;
    let body = FunctionBody::parse(module, main);
    let start = body.instructions.iter().find(|call| call.callee().contains("test_main_static"))?;
    let name = context.debug.node(main.subprogram?)?.link("scope")?.text("name");
    Some((name, cells(module, start.call()?.arguments.first()?.value)?))
}

fn cells<'t>(module: &Module<'t>, global: &str) -> Option<Vec<DataWord<'t>>> {
    let whole = module.initialiser(global)?;
    let list = whole.value.strip_prefix("<{").and_then(|rest| rest.strip_suffix("}>"));
    let pieces =
        list.map_or(vec![whole], |list| syntax::parts(list).filter_map(Operand::parse).collect());
    let (mut cells, mut bytes) = (Vec::new(), Vec::<Option<u8>>::new());
    for piece in pieces {
        let length = || {
            let length = piece.kind.strip_prefix('[')?.split(' ').next()?.parse().ok();
            length.filter(|&length| length <= LONGEST_GAP)
        };
        match piece.value {
            name if piece.is_pointer() => cells.push(DataWord::Pointer(name)),
            "undef" => bytes.extend(vec![None; length()?]),
            "zeroinitializer" => bytes.extend(vec![Some(0); length()?]),
            text => bytes.extend(syntax::string_constant(text)?.into_iter().map(Some)),
        }
        let word = |eight: &[Option<u8>]| {
            eight.iter().rev().try_fold(0, |word, byte| Some(word << 8 | u64::from((*byte)?)))
        };
        cells.extend(bytes.chunks_exact(8).map(|eight| match *eight {
            [Some(first), _, _, Some(_), None, ..] => DataWord::Flags(first),
            _ => word(eight).map_or(DataWord::Unset, DataWord::Number),
        }));
        bytes.drain(..bytes.len() / 8 * 8);
    }
    Some(cells)
}

fn pointers<'t>(cells: &[DataWord<'t>]) -> impl Iterator<Item = &'t str> {
    cells.iter().filter_map(|&cell| if let DataWord::Pointer(to) = cell { Some(to) } else { None })
}

fn text(module: &Module, cell: DataWord) -> Option<String> {
    let DataWord::Pointer(global) = cell else { return None };
    String::from_utf8(syntax::string_constant(module.initial_value(global)?)?).ok()
}

fn wrap(number: usize, name: &str, cells: &[DataWord], emitter: &mut IrEmitter) -> Option<()> {
    let module = emitter.context.module;
    let function = pointers(cells).find(|name| name.contains("call_once"))?;
    let parameters = module.definitions.iter().find(|known| known.name == function)?.parameters;
    // A benchmark takes a second one.
    let [parameter] = syntax::parts(parameters).collect::<Vec<_>>()[..] else { return None };
    let parameter = format!("{} %result", parameter.rsplit_once(' ')?.0);
    use DataWord::{Number, Pointer, Unset};
    let expected = cells.windows(3).find_map(|window| match *window {
        [Number(SHOULD_PANIC), Unset, Unset] => Some(("null", 0)),
        [Number(SHOULD_PANIC_WITH_MESSAGE), Pointer(message), Number(length)] => {
            Some((message, length))
        }
        _ => None,
    });

    let stubs = &mut emitter.stubs;
    let (message, length) = expected.unwrap_or(("null", 0));
    let global = name_global(number);
    let [name_at, result, exception, message] = [&global, "%result", "%exception", message]
        .map(|value| stubs.address(Operand { kind: "ptr", value }));
    let expectation =
        [ProbeArg::constant(u8::from(expected.is_some())), message, ProbeArg::constant(length)];
    let begin = stubs.call(Probe::BeginRustTest, &[name_at, ProbeArg::constant(name.len())]);
    let landing = [stubs.stack_position(), exception.clone()];
    let land = stubs.call(Probe::Land, &landing);
    let mut end = |ending: [ProbeArg; 2]| {
        stubs.call(Probe::EndRustTest, &[&ending[..], &expectation].concat())
    };
    let text = (include_str!("rust_test.ll").replace("NUMBER", &number.to_string()))
        .replace("PARAMETER", &parameter)
        .replace("  BEGIN\n", &begin)
        .replace("  RETURNED\n", &end([result, ProbeArg::constant(0)]))
        .replace("  PANICKED\n", &(land + &end([ProbeArg::constant(0), exception])))
        .replace("void TEST(", &format!("void {function}("));
    stubs.extra += &(syntax::bytes_global(&global, name.as_bytes()) + &text);
    emitter.edits.replace(module.text, function, format!("@runsayer.test.{number}"));
    Some(())
}
