//! The probes that every function gets, traced or not: where control comes back after an exception
//! or a `longjmp`, and where memory starts out with nothing in it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Rank, Shared};
use super::stubs::Word;
use crate::abi::Probe;
use crate::debug::Language;
use crate::flow::Program;
use crate::ir::{Body, Definition, Instruction, Op, Operand, syntax};

const RETURNING_TWICE: [&str; 4] = ["setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"];
/// Rust's `main` and threads are called through this.
const RUST_START: &str = "__rust_begin_short_backtrace";
const PERSONALITY: &str = "@rust_eh_personality";
/// Each with the position of the size among its arguments.
const ALLOCATORS: [(&str, usize); 5] =
    [("malloc", 0), ("realloc", 1), ("aligned_alloc", 1), ("_Znwm", 0), ("_Znam", 0)];

pub fn add<'d>(
    program: Program<'d>,
    definition: &Definition,
    body: &Body<'d>,
    shared: &mut Shared,
) {
    // MemorySanitizer's build must see memory as it is, and Rust reads none that is not set.
    let marks_memory = program.debug.language != Language::Rust
        && !program.module.has_attribute(definition, "sanitize_memory");
    for instruction in &body.instructions {
        match (&instruction.op, instruction.result) {
            (Op::LandingPad(kind), Some(result)) => land(kind, result, instruction, shared),
            _ if RETURNING_TWICE.contains(&instruction.callee()) => {
                let words = [shared.stubs.stack_position(), Word::constant(0)];
                after(body, instruction)
                    .inspect(|&at| shared.probe(at, Rank::Entry, Probe::Land, &words));
            }
            (Op::Call(call), _)
                if instruction.callee() == "__cxa_throw" && call.arguments.len() == 3 =>
            {
                let words = [0, 1].map(|at| shared.stubs.address(call.arguments[at]));
                shared.probe(instruction.span.start, Rank::Exit, Probe::Throw, &words);
            }
            (Op::Call(call), _)
                if call.targets.is_empty() && instruction.callee().contains(RUST_START) =>
            {
                catch_panic(program, definition, instruction, shared);
            }
            _ if marks_memory => _ = allocation(body, instruction, shared),
            _ => {}
        }
    }
    if marks_memory {
        variables(program, body, shared);
    }
}

pub fn declare_personality(program: Program, shared: &mut Shared) {
    if program.debug.language == Language::Rust
        && !program.module.declarations.contains(&PERSONALITY)
    {
        shared.stubs.extra += &format!("declare i32 {PERSONALITY}(...)\n");
    }
}

/// The standard library catches a panic that ends `main`, so it gets a landing pad on its way there.
fn catch_panic(
    program: Program,
    caller: &Definition,
    call: &Instruction,
    shared: &mut Shared,
) -> Option<()> {
    let (text, line) = (program.module.text, &program.module.text[call.span.clone()]);
    let keyword =
        syntax::words(line).find(|word| *word == "call").filter(|_| !line.contains("tail call"))?;
    let (end, header) = (line.find(", !dbg ")?, caller.header.rfind(" !dbg ")?);
    (!caller.header.contains(" personality ")).then_some(())?;
    let [returned, panicked, pad, exception] = [(); 4].map(|()| shared.stubs.register());
    shared.insert(
        syntax::offset(text, caller.header) + header,
        Rank::Frame,
        format!(" personality ptr {PERSONALITY}"),
    );
    shared.edits.replace(text, keyword, "invoke".into());
    shared.insert(
        call.span.start + end,
        Rank::Frame,
        format!(" to label {returned} unwind label {panicked}"),
    );
    let words = [
        shared.stubs.stack_position(),
        shared.stubs.address(Operand { kind: "ptr", value: &exception }),
    ];
    let (land, pair) = (shared.stubs.call(Probe::Land, &words), "{ ptr, i32 }");
    let blocks = format!(
        "{}:\n  {pad} = landingpad {pair} cleanup\n  {exception} = extractvalue {pair} {pad}, 0\n{land}  resume {pair} {pad}\n{}:\n",
        &panicked[1..],
        &returned[1..]
    );
    shared.insert(call.span.end, Rank::Frame, blocks);
    Some(())
}

fn land(kind: &str, pad: &str, instruction: &Instruction, shared: &mut Shared) {
    let (register, pointer) = (shared.stubs.register(), shared.stubs.pointer("i8"));
    let extract = format!("  {register} = extractvalue {kind} {pad}, 0\n");
    let exception = shared.stubs.address(Operand { kind: &pointer, value: &register });
    let words = [shared.stubs.stack_position(), exception.after(extract)];
    shared.probe(instruction.span.end, Rank::Entry, Probe::Land, &words);
}

/// clang gives each `invoke` a block of its own to return to.
fn after(body: &Body, instruction: &Instruction) -> Option<usize> {
    let call = instruction.call().filter(|call| !call.must_be_last)?;
    let Some(label) = call.targets.first() else { return Some(instruction.span.end) };
    let label = label.strip_prefix('%')?;
    Some(body.start_of(body.blocks.iter().position(|block| block.0 == label)?))
}

fn allocation(body: &Body, instruction: &Instruction, shared: &mut Shared) -> Option<()> {
    let (name, position) = ALLOCATORS.into_iter().find(|it| it.0 == instruction.callee())?;
    let (arguments, at) = (&instruction.call()?.arguments, after(body, instruction)?);
    let size = Word::number(*arguments.get(position).filter(|it| it.kind == "i64")?, false)?;
    let pointer = shared.stubs.pointer("i8");
    let block = shared.stubs.address(Operand { kind: &pointer, value: instruction.result? });
    let mut in_use = Word::constant(0);
    if name == "realloc" {
        let (old, register) = (shared.stubs.address(arguments[0]), shared.stubs.register());
        let call = shared.stubs.call_for(&register, Probe::Resize, &[old]);
        shared.insert(instruction.span.start, Rank::Before, call);
        in_use = Word::constant(register);
    }
    shared.probe(
        at,
        Rank::Entry,
        Probe::Allocate,
        &[block, size, in_use, Word::constant(u8::from(!name.starts_with('_')))],
    );
    Some(())
}

/// A variable that is only ever loaded and stored whole cannot be read before it is set.
fn variables<'d>(program: Program<'d>, body: &Body<'d>, shared: &mut Shared) {
    let entry = &body.instructions[body.blocks[0].1.clone()];
    let mut allocas = FxHashMap::default();
    let (mut casts, mut escaped, mut starts) =
        (FxHashMap::default(), FxHashSet::default(), Vec::new());
    for instruction in entry {
        if let (Op::Alloca(Some(kind)), Some(register)) = (&instruction.op, instruction.result) {
            allocas.insert(register, *kind);
        }
    }
    for instruction in &body.instructions {
        let mut escape = |operand: &Operand<'d>| {
            _ = escaped.insert(*casts.get(operand.value).unwrap_or(&operand.value))
        };
        match (&instruction.op, instruction.result) {
            (Op::Call(call), _) if instruction.callee().starts_with("llvm.lifetime.") => {
                let object =
                    call.arguments.last().filter(|_| instruction.callee().contains(".start"));
                starts.extend(
                    object.map(|it| {
                        (*casts.get(it.value).unwrap_or(&it.value), instruction.span.end)
                    }),
                );
            }
            (Op::Call(call), _) => call.arguments.iter().for_each(escape),
            (Op::Store { value, .. } | Op::Element { base: value, .. }, _) => escape(value),
            (Op::Cast { name: "bitcast", from, .. }, Some(result)) => {
                _ = casts.insert(result, from.value)
            }
            _ => {}
        }
    }
    let first_work = body.first_work();
    let scoped = FxHashSet::from_iter(starts.iter().map(|it| it.0));
    let unscoped =
        entry[..first_work].iter().filter_map(|it| it.result.filter(|it| !scoped.contains(it)));
    starts.extend(unscoped.map(|register| (register, entry[first_work].span.start)));
    let is_declared = FxHashSet::from_iter(body.instructions.iter().filter_map(|it| match it.op {
        Op::Declare { address, variable, .. } if starts_empty(program, variable) => {
            Some(address.value)
        }
        _ => None,
    }));
    for (value, at) in
        starts.into_iter().filter(|it| escaped.contains(it.0) && is_declared.contains(it.0))
    {
        if let Some((kind, size)) =
            allocas.get(value).and_then(|&it| Some((it, program.layout.size(it)?)))
        {
            let start = shared.stubs.address(Operand { kind: &shared.stubs.pointer(kind), value });
            shared.probe(at, Rank::Frame, Probe::Declare, &[start, Word::constant(size)]);
        }
    }
}

/// A parameter starts out with its argument.
fn starts_empty(program: Program, variable: u32) -> bool {
    program.debug.node(variable).is_some_and(|variable| variable.raw("arg").is_none())
}
