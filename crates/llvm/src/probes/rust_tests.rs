//! Finds the `#[test]`s in the table that rustc makes for its test harness, and puts a function
//! around each that tells the runtime where it begins and how it ends.

use super::RustCrate;
use super::plan::{Rank, Shared};
use super::source::Source;
use super::stubs::Word;
use crate::abi::Probe;
use crate::debug::Language;
use crate::flow::Program;
use crate::ir::{Body, Definition, Module, Operand, syntax};

/// The tags of libtest's `ShouldPanic`.
const SHOULD_PANIC: u64 = 1;
const SHOULD_PANIC_WITH_MESSAGE: u64 = 2;
/// In bytes. A whole test takes about 140.
const LONGEST_GAP: usize = 1024;
/// How the names in the crates that rustdoc makes begin.
const DOCTESTS: [&str; 3] = ["rust_out::", "doctest_bundle_20", "doctest_runner_20"];

#[derive(Default)]
pub struct Tests {
    names: Vec<String>,
    /// The arguments of the probe for each that is `#[ignore]`d.
    ignored: Vec<[Word; 3]>,
}

/// Eight bytes of a constant. rustc chooses the order of a test's fields, so they are told by these.
#[derive(Clone, Copy, PartialEq)]
enum Cell<'t> {
    Number(u64),
    Unset,
    /// Four bytes and padding. The first says whether the test is ignored.
    Flags(u8),
    Pointer(&'t str),
}

pub fn add(program: Program, rust: &RustCrate, shared: &mut Shared) -> Tests {
    let module = program.module;
    let is_harness = module.declarations.iter().any(|name| name.contains("test_main_static"));
    if program.debug.language != Language::Rust || !is_harness {
        return Tests::default();
    }
    let functions = module.definitions.iter().filter_map(|it| program.debug.node(it.subprogram?));
    let names: rustc_hash::FxHashSet<_> = functions.map(|it| it.qualified_name()).collect();
    let Some((program_name, table)) = table(program) else { return Tests::default() };
    let mut ignored = Vec::new();
    let wrap = |(number, test)| {
        let cells = cells(module, test)?;
        // Debug information has a raw identifier without its `r#`.
        let function = |test: &str| format!("{program_name}::{}", test.replace("r#", ""));
        let mut texts = cells.iter().filter_map(|&cell| text(module, cell));
        let test = texts.find(|test| names.contains(&function(test)))?;
        let run = rust.run_name(&program_name, &test);
        wrap(module, number, &run, &cells, shared)?;
        if cells.contains(&Cell::Flags(1)) {
            let name = shared.stubs.address(Operand { kind: "ptr", value: &name_global(number) });
            ignored.push([name, Word::constant(run.len()), Word::constant(test.len())]);
        }
        Some(function(&test))
    };
    let names = pointers(&table).enumerate().filter_map(wrap).collect();
    Tests { names, ignored }
}

fn name_global(number: usize) -> String {
    format!("@runsayer.name.{number}")
}

impl Tests {
    /// The harness never calls an ignored test. A test program without the harness is one test.
    pub fn add_to_main(
        &self,
        rust: &RustCrate,
        definition: &Definition,
        body: &Body,
        shared: &mut Shared,
    ) {
        if definition.symbol() != "main" {
            return;
        }
        let start = || body.instructions[body.first_work()].span.start;
        for words in &self.ignored {
            shared.probe(start(), Rank::Entry, Probe::IgnoreRustTest, words);
        }
        if rust.is_one_test {
            let (name, value) = (rust.program_name(&rust.name), "@runsayer.name");
            shared.stubs.extra +=
                &format!("{value} = private constant {}\n", syntax::array_of(name.as_bytes()));
            let words =
                [shared.stubs.address(Operand { kind: "ptr", value }), Word::constant(name.len())];
            shared.probe(start(), Rank::Entry, Probe::BeginTestProgram, &words);
        }
    }

    /// Whether a function is a test, is in one, or is in a module that only tests have.
    pub fn hold(&self, name: &str, source: &Source) -> bool {
        let is_inside = |test: &String| {
            name.strip_prefix(test).is_some_and(|it| it.is_empty() || it.starts_with("::"))
        };
        let mut modules = name.rsplit("::").skip(1);
        let is_for_tests =
            |module: &str| module == "tests" || source.test_modules.iter().any(|it| it == module);
        self.names.iter().any(is_inside)
            || modules.any(is_for_tests)
            || DOCTESTS.iter().any(|start| name.starts_with(start))
    }
}

/// The crate's name, and the table that its `main` hands to the harness.
fn table<'d>(program: Program<'d>) -> Option<(String, Vec<Cell<'d>>)> {
    let module = program.module;
    let main = module
        .definitions
        .iter()
        .find(|it| module.text[it.body.clone()].contains("test_main_static"))?;
    let body = Body::parse(module, main);
    let start = body.instructions.iter().find(|it| it.callee().contains("test_main_static"))?;
    let name = program.debug.node(main.subprogram?)?.link("scope")?.text("name");
    Some((name, cells(module, start.call()?.arguments.first()?.value)?))
}

fn cells<'t>(module: &Module<'t>, global: &str) -> Option<Vec<Cell<'t>>> {
    let whole = module.initialiser(global)?;
    let list = whole.value.strip_prefix("<{").and_then(|it| it.strip_suffix("}>"));
    let pieces =
        list.map_or(vec![whole], |list| syntax::parts(list).filter_map(Operand::parse).collect());
    let (mut cells, mut bytes) = (Vec::new(), Vec::<Option<u8>>::new());
    for piece in pieces {
        let length = || {
            let length = piece.kind.strip_prefix('[')?.split(' ').next()?.parse().ok();
            length.filter(|&it| it <= LONGEST_GAP)
        };
        match piece.value {
            name if piece.is_pointer() => cells.push(Cell::Pointer(name)),
            "undef" => bytes.extend(vec![None; length()?]),
            "zeroinitializer" => bytes.extend(vec![Some(0); length()?]),
            text => bytes.extend(syntax::string_constant(text)?.into_iter().map(Some)),
        }
        let word = |eight: &[Option<u8>]| {
            eight.iter().rev().try_fold(0, |word, byte| Some(word << 8 | u64::from((*byte)?)))
        };
        cells.extend(bytes.chunks_exact(8).map(|eight| match *eight {
            [Some(first), _, _, Some(_), None, ..] => Cell::Flags(first),
            _ => word(eight).map_or(Cell::Unset, Cell::Number),
        }));
        bytes.drain(..bytes.len() / 8 * 8);
    }
    Some(cells)
}

fn pointers<'t>(cells: &[Cell<'t>]) -> impl Iterator<Item = &'t str> {
    cells.iter().filter_map(|cell| if let Cell::Pointer(name) = cell { Some(*name) } else { None })
}

fn text(module: &Module, cell: Cell) -> Option<String> {
    let Cell::Pointer(global) = cell else { return None };
    String::from_utf8(syntax::string_constant(module.initialiser(global)?.value)?).ok()
}

fn wrap(
    module: &Module,
    number: usize,
    name: &str,
    cells: &[Cell],
    shared: &mut Shared,
) -> Option<()> {
    let function = pointers(cells).find(|name| name.contains("call_once"))?;
    let parameters = module.definitions.iter().find(|it| it.name == function)?.parameters;
    // A benchmark takes a second one.
    let [parameter] = syntax::parts(parameters).collect::<Vec<_>>()[..] else { return None };
    let parameter = format!("{} %result", parameter.rsplit_once(' ')?.0);
    let expected = cells.windows(3).find_map(|window| match *window {
        [Cell::Number(SHOULD_PANIC), Cell::Unset, Cell::Unset] => Some(("null", 0)),
        [Cell::Number(SHOULD_PANIC_WITH_MESSAGE), Cell::Pointer(message), Cell::Number(length)] => {
            Some((message, length))
        }
        _ => None,
    });

    let stubs = &mut shared.stubs;
    let (message, length) = expected.unwrap_or(("null", 0));
    let global = name_global(number);
    let [name_at, result, exception, message] = [&global, "%result", "%exception", message]
        .map(|value| stubs.address(Operand { kind: "ptr", value }));
    let expectation =
        [Word::constant(u8::from(expected.is_some())), message, Word::constant(length)];
    let begin = stubs.call(Probe::BeginRustTest, &[name_at, Word::constant(name.len())]);
    let landing = [stubs.stack_position(), exception.clone()];
    let land = stubs.call(Probe::Land, &landing);
    let mut end =
        |ending: [Word; 2]| stubs.call(Probe::EndRustTest, &[&ending[..], &expectation].concat());
    let text = (include_str!("rust_test.ll").replace("NUMBER", &number.to_string()))
        .replace("PARAMETER", &parameter)
        .replace("  BEGIN\n", &begin)
        .replace("  RETURNED\n", &end([result, Word::constant(0)]))
        .replace("  PANICKED\n", &(land + &end([Word::constant(0), exception])))
        .replace("void TEST(", &format!("void {function}("));
    stubs.extra +=
        &format!("{global} = private constant {}\n{text}", syntax::array_of(name.as_bytes()));
    shared.edits.replace(module.text, function, format!("@runsayer.test.{number}"));
    Some(())
}
