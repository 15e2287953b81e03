//! The probes that every function gets, traced or not: where control comes back after an exception
//! or a `longjmp`, where memory is uninitialised, and where a test framework describes a failure.

use rustc_hash::{FxHashMap, FxHashSet};

use super::stubs::{InsertRank, IrEmitter, ProbeArg};
use crate::abi::Probe;
use crate::debug::SourceLang;
use crate::flow::ModuleContext;
use crate::ir::{FunctionBody, FunctionDef, Instruction, IrOp, Operand, syntax};

const RETURNING_TWICE: [&str; 4] = ["setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp"];
/// Rust's `main` and threads are called through this.
const RUST_START: &str = "__rust_begin_short_backtrace";
const PERSONALITY: &str = "@rust_eh_personality";
/// Each with the position of the size among its arguments.
const ALLOCATORS: [(&str, usize); 5] =
    [("malloc", 0), ("realloc", 1), ("aligned_alloc", 1), ("_Znwm", 0), ("_Znam", 0)];

pub fn add<'d>(definition: &FunctionDef, body: &FunctionBody<'d>, emitter: &mut IrEmitter<'d>) {
    let context = emitter.context;
    // MemorySanitizer's build must see memory as it is, and Rust reads none that is not set.
    let marks_memory = context.debug.language != SourceLang::Rust
        && !context.module.has_attribute(definition, "sanitize_memory");
    for instruction in &body.instructions {
        let callee = instruction.callee();
        match (&instruction.op, instruction.result) {
            (IrOp::LandingPad(kind), Some(result)) => land(kind, result, instruction, emitter),
            _ if RETURNING_TWICE.contains(&callee) => {
                let words = [emitter.stubs.stack_position(), ProbeArg::constant(0)];
                if let Some(at) = after(body, instruction) {
                    emitter.probe(at, InsertRank::Entry, Probe::Land, &words);
                }
            }
            (IrOp::Call(call), _) if callee == "__cxa_throw" && call.arguments.len() == 3 => {
                let words = [0, 1].map(|at| emitter.stubs.address(call.arguments[at]));
                emitter.probe(instruction.span.start, InsertRank::Exit, Probe::Throw, &words);
            }
            (IrOp::Call(call), _) if call.targets.is_empty() && callee.contains(RUST_START) => {
                catch_panic(definition, instruction, emitter);
            }
            _ if marks_memory => _ = allocation(body, instruction, emitter),
            _ => {}
        }
    }
    if marks_memory {
        variables(body, emitter);
    }
}

pub fn declare_personality(emitter: &mut IrEmitter) {
    let ModuleContext { module, debug, .. } = emitter.context;
    if debug.language == SourceLang::Rust && !module.declarations.contains(&PERSONALITY) {
        emitter.stubs.extra += &format!("declare i32 {PERSONALITY}(...)\n");
    }
}

/// The standard library catches a panic that ends `main`, so it gets a landing pad on its way there.
fn catch_panic(caller: &FunctionDef, call: &Instruction, emitter: &mut IrEmitter) -> Option<()> {
    let text = emitter.context.module.text;
    let line = &text[call.span.clone()];
    let keyword =
        syntax::words(line).find(|word| *word == "call").filter(|_| !line.contains("tail call"))?;
    let (end, header) = (line.find(", !dbg ")?, caller.header.rfind(" !dbg ")?);
    (!caller.header.contains(" personality ")).then_some(())?;
    let [returned, panicked, pad, exception] = [(); 4].map(|()| emitter.stubs.register());
    let header = syntax::offset(text, caller.header) + header;
    emitter.insert(header, InsertRank::Frame, format!(" personality ptr {PERSONALITY}"));
    emitter.edits.replace(text, keyword, "invoke".into());
    let targets = format!(" to label {returned} unwind label {panicked}");
    emitter.insert(call.span.start + end, InsertRank::Frame, targets);
    let stubs = &mut emitter.stubs;
    let words = [stubs.stack_position(), stubs.address(Operand { kind: "ptr", value: &exception })];
    let (land, pair) = (stubs.call(Probe::Land, &words), "{ ptr, i32 }");
    let blocks = format!(
        "{}:\n  {pad} = landingpad {pair} cleanup\n  {exception} = extractvalue {pair} {pad}, 0\n{land}  resume {pair} {pad}\n{}:\n",
        &panicked[1..],
        &returned[1..]
    );
    emitter.insert(call.span.end, InsertRank::Frame, blocks);
    Some(())
}

fn land(kind: &str, pad: &str, instruction: &Instruction, emitter: &mut IrEmitter) {
    let register = emitter.stubs.register();
    let extract = format!("  {register} = extractvalue {kind} {pad}, 0\n");
    let exception = emitter.stubs.address_of("i8", &register);
    let words = [emitter.stubs.stack_position(), exception.after(extract)];
    emitter.probe(instruction.span.end, InsertRank::Entry, Probe::Land, &words);
}

/// clang gives each `invoke` a block of its own to return to.
fn after(body: &FunctionBody, instruction: &Instruction) -> Option<usize> {
    let call = instruction.call().filter(|call| !call.must_be_last)?;
    let Some(label) = call.targets.first() else { return Some(instruction.span.end) };
    let label = label.strip_prefix('%')?;
    Some(body.start_of(body.blocks.iter().position(|block| block.label == label)?))
}

fn allocation(body: &FunctionBody, call: &Instruction, emitter: &mut IrEmitter) -> Option<()> {
    if call.callee() == "calloc" {
        return zeroed_allocation(body, call, emitter);
    }
    let (name, position) = ALLOCATORS.into_iter().find(|&(name, _)| name == call.callee())?;
    let (arguments, at) = (&call.call()?.arguments, after(body, call)?);
    let size =
        ProbeArg::number(*arguments.get(position).filter(|size| size.kind == "i64")?, false)?;
    let block = emitter.stubs.address_of("i8", call.result?);
    let mut in_use = ProbeArg::constant(0);
    if name == "realloc" {
        let (old, register) = (emitter.stubs.address(arguments[0]), emitter.stubs.register());
        let resize = emitter.stubs.call_for(&register, Probe::Resize, &[old]);
        emitter.insert(call.span.start, InsertRank::Before, resize);
        in_use = ProbeArg::constant(register);
    }
    let is_mallocs = ProbeArg::constant(u8::from(!name.starts_with('_')));
    emitter.probe(at, InsertRank::Entry, Probe::Allocate, &[block, size, in_use, is_mallocs]);
    Some(())
}

/// All of the block is in use from the start.
fn zeroed_allocation(
    body: &FunctionBody,
    call: &Instruction,
    emitter: &mut IrEmitter,
) -> Option<()> {
    let [count, size] = call.call()?.arguments[..] else { return None };
    let (at, total) =
        (after(body, call).filter(|_| count.kind == "i64")?, emitter.stubs.register());
    let product = format!("  {total} = mul i64 {}, {}\n", count.value, size.value);
    let (block, total) = (emitter.stubs.address_of("i8", call.result?), ProbeArg::constant(total));
    let words = [block, total.clone().after(product), total, ProbeArg::constant(0)];
    emitter.probe(at, InsertRank::Entry, Probe::Allocate, &words);
    Some(())
}

/// A variable that is only ever loaded and stored whole cannot be read before it is set.
fn variables<'d>(body: &FunctionBody<'d>, emitter: &mut IrEmitter<'d>) {
    let context = emitter.context;
    let (mut casts, mut starts) = (FxHashMap::default(), Vec::new());
    let (mut escaped, mut declared) = (FxHashSet::default(), FxHashSet::default());
    for instruction in &body.instructions {
        let uncast = |operand: &Operand<'d>| *casts.get(operand.value).unwrap_or(&operand.value);
        let callee = instruction.callee();
        match &instruction.op {
            IrOp::Call(call) if callee.starts_with("llvm.lifetime.") => {
                let object = call.arguments.last().filter(|_| callee.contains(".start"));
                starts.extend(object.map(|object| (uncast(object), instruction.span.end)));
            }
            IrOp::Call(call) => escaped.extend(call.arguments.iter().map(uncast)),
            IrOp::Store { value, .. } | IrOp::Element { base: value, .. } => {
                _ = escaped.insert(uncast(value))
            }
            IrOp::Cast { name: "bitcast", from, .. } => {
                casts.extend(instruction.result.map(|result| (result, from.value)))
            }
            IrOp::Declare { address, variable, .. } if starts_empty(context, *variable) => {
                _ = declared.insert(address.value)
            }
            _ => {}
        }
    }
    let (entry, first_work) = (body.code_of(0), body.first_work());
    let scoped = FxHashSet::from_iter(starts.iter().map(|&(register, _)| register));
    let registers = entry[..first_work].iter().filter_map(|alloca| alloca.result);
    let unscoped = registers.filter(|register| !scoped.contains(register));
    starts.extend(unscoped.map(|register| (register, entry[first_work].span.start)));
    let allocas = FxHashMap::from_iter(entry.iter().filter_map(|alloca| match alloca.op {
        IrOp::Alloca(kind) => alloca.result.zip(kind),
        _ => None,
    }));
    for (register, at) in starts {
        if let Some(kind) = allocas.get(register)
            && escaped.contains(register)
            // An array without a name is a compound literal.
            && (declared.contains(register) || kind.starts_with('['))
            && let Some(size) = context.layout.size(kind)
        {
            let words = [emitter.stubs.address_of(kind, register), ProbeArg::constant(size)];
            emitter.probe(at, InsertRank::Frame, Probe::Declare, &words);
        }
    }
}

/// A parameter starts out with its argument.
fn starts_empty(context: ModuleContext, variable: u32) -> bool {
    context.debug.node(variable).is_some_and(|variable| variable.raw("arg").is_none())
}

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

/// Pauses a test's recording while its framework describes a failure. That runs the program's
/// `operator<<` or `Debug::fmt` in failing tests alone, so they would become the rule.
pub fn pause_in_messages(definition: &FunctionDef, body: &FunctionBody, emitter: &mut IrEmitter) {
    let mut pause = |at, rank, has_begun: bool| {
        emitter.probe(at, rank, Probe::Pause, &[ProbeArg::constant(u8::from(has_begun))]);
    };
    let symbol = definition.symbol();
    let describes =
        CPP_TEMPLATES.iter().any(|start| symbol.starts_with(start)) || symbol.contains(RUST_RESULT);
    if describes {
        pause(body.instructions[body.first_work()].span.start, InsertRank::Entry, true);
    }
    for instruction in &body.instructions {
        if describes && matches!(instruction.op, IrOp::Return(_)) {
            pause(instruction.span.start, InsertRank::Exit, false);
        } else if RUST_PANICS.iter().any(|name| instruction.callee().contains(name)) {
            pause(instruction.span.start, InsertRank::Exit, true);
        }
    }
}
