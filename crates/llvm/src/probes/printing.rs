//! Tells the runtime what is printed, as it is printed. Buffers are flushed later and are shared by
//! threads, so the program's output cannot tell which call printed what.

use rustc_hash::FxHashMap;

use super::stubs::{ATTRIBUTES, InsertRank, IrEmitter, ProbeArg};
use crate::abi::Probe;
use crate::abi::print::{self, STDERR, STDOUT};
use crate::debug::SourceLang;
use crate::ir::{FunctionBody, FunctionDef, Instruction, IrCall, Operand};

/// The streams of libstdc++, and then those of libc++.
const CPP_STREAMS: [(&str, usize, usize); 6] = [
    ("@_ZSt4cout", STDOUT, print::CPP_STREAM),
    ("@_ZSt4cerr", STDERR, print::CPP_STREAM),
    ("@_ZSt4clog", STDERR, print::CPP_STREAM),
    ("@_ZNSt3__14coutE", STDOUT, print::UNKNOWN),
    ("@_ZNSt3__14cerrE", STDERR, print::UNKNOWN),
    ("@_ZNSt3__14clogE", STDERR, print::UNKNOWN),
];

/// The functions that were added to the module.
#[derive(Default)]
pub struct PrintHooks<'d> {
    has_formatter: bool,
    /// By the function that each stands in for.
    stand_ins: FxHashMap<&'d str, String>,
    /// Rust's `core::fmt::write`, once it has been looked for.
    rust_write: Option<Option<String>>,
}

impl<'d> PrintHooks<'d> {
    pub fn add(&mut self, body: &FunctionBody<'d>, emitter: &mut IrEmitter<'d>) {
        let language = emitter.context.debug.language;
        for instruction in &body.instructions {
            if language == SourceLang::Cpp {
                cpp_stream(instruction, emitter);
            }
            match instruction.call().filter(|call| !call.must_be_last) {
                Some(call) if language == SourceLang::Rust => {
                    self.rust_call(instruction, call, emitter)
                }
                Some(call) => self.c_call(instruction, call, emitter),
                None => None,
            };
        }
    }

    fn c_call(
        &mut self,
        instruction: &Instruction,
        call: &IrCall,
        emitter: &mut IrEmitter,
    ) -> Option<()> {
        let name = instruction.callee().trim_end_matches("_unlocked");
        // A fortified function has one more argument before its format.
        let checked = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
        let (name, flags) = (checked.unwrap_or(name), usize::from(checked.is_some()));
        let (kind, stream, first) = match name {
            "printf" | "vprintf" => (print::FORMATTED, None, flags),
            "fprintf" | "vfprintf" | "dprintf" | "vdprintf" => {
                (print::FORMATTED, Some(0), 1 + flags)
            }
            "puts" => (print::TEXT, None, 0),
            "fputs" => (print::TEXT, Some(1), 0),
            "putchar" => (print::BYTE, None, 0),
            "putc" | "fputc" => (print::BYTE, Some(1), 0),
            "fwrite" => (print::BYTES, Some(3), 0),
            "write" => (print::BYTES, Some(0), 1),
            "wprintf" | "vwprintf" | "putwchar" => (print::UNKNOWN, None, 0),
            "fwprintf" | "writev" => (print::UNKNOWN, Some(0), 1),
            _ => return None,
        };
        // The program may have a function of its own with that name.
        let is_own = |function: &FunctionDef| {
            function.name == call.callee && !function.header.contains("available_externally")
        };
        (!emitter.context.module.definitions.iter().any(is_own)).then_some(())?;
        let argument = |position: usize| call.arguments.get(position).copied();
        let at = instruction.span.start;
        if kind == print::FORMATTED && !name.starts_with('v') {
            let stream = stream.map_or(Some(Operand { kind: "i32", value: "1" }), argument)?;
            return self.format(at, stream, call.arguments.get(first..)?, emitter);
        }
        let second = match name {
            "fwrite" => {
                let ([size, count], total) =
                    ([argument(1)?, argument(2)?], emitter.stubs.register());
                (size.kind == "i64" && count.kind == "i64").then_some(())?;
                let product = format!("  {total} = mul i64 {}, {}\n", size.value, count.value);
                ProbeArg::constant(total).after(product)
            }
            _ if kind == print::FORMATTED || name == "write" => {
                word(argument(first + 1)?, emitter)?
            }
            _ => ProbeArg::constant(u8::from(name == "puts")),
        };
        let stream = match stream {
            Some(position) => word(argument(position)?, emitter)?,
            None => ProbeArg::constant(STDOUT),
        };
        let words = [ProbeArg::constant(kind), stream, word(argument(first)?, emitter)?, second];
        announce(at, &words, emitter);
        Some(())
    }

    /// Hands a format and its values to a function that makes a `va_list` of them.
    fn format(
        &mut self,
        at: usize,
        stream: Operand,
        values: &[Operand],
        emitter: &mut IrEmitter,
    ) -> Option<()> {
        let (pointer, register) = (emitter.stubs.pointer("i8"), emitter.stubs.register());
        (values.first()?.kind == pointer && (stream.is_pointer() || stream.kind == "i32"))
            .then_some(())?;
        let cast = if stream.is_pointer() { "ptrtoint" } else { "zext" };
        let values =
            Vec::from_iter(values.iter().map(|Operand { kind, value }| format!("{kind} {value}")));
        let call = format!(
            "  {register} = {cast} {} {} to i64\n  call void (i64, {pointer}, ...) @runsayer.format(i64 {register}, {})\n",
            stream.kind,
            stream.value,
            values.join(", ")
        );
        emitter.insert(at, InsertRank::Before, call);
        if !std::mem::replace(&mut self.has_formatter, true) {
            let declared = &emitter.context.module.declarations;
            let start = declared.iter().find(|name| name.starts_with("@llvm.va_start"));
            let stubs = &mut emitter.stubs;
            if start.is_none() {
                stubs.extra += &format!("declare void @llvm.va_start({pointer})\n");
            }
            let start = start.unwrap_or(&"@llvm.va_start");
            let [format, list] = ["%format", "%list"].map(|value| stubs.address_of("i8", value));
            let words =
                [ProbeArg::constant(print::FORMATTED), ProbeArg::constant("%stream"), format, list];
            let probe = stubs.call_for("%none", Probe::Print, &words);
            stubs.extra += &format!(
                "define internal void @runsayer.format(i64 %stream, {pointer} %format, ...) {ATTRIBUTES} {{\n  \
                 %list = alloca i8, i32 32, align 16\n  call void {start}({pointer} %list)\n{probe}  ret void\n}}\n"
            );
        }
        Some(())
    }

    fn rust_call(
        &mut self,
        instruction: &Instruction,
        call: &IrCall<'d>,
        emitter: &mut IrEmitter<'d>,
    ) -> Option<()> {
        let symbol = Some(instruction.callee()).filter(|symbol| symbol.contains("stdio"))?;
        let name = format!("{:#}", rustc_demangle::try_demangle(symbol).ok()?);
        let (owner, method) =
            name.trim_start_matches(['<', '&']).strip_prefix("std::io::std")?.rsplit_once("::")?;
        let is_stdout = method == "_print" || owner.starts_with("io::Stdout");
        (is_stdout || method == "_eprint" || owner.starts_with("io::Stderr")).then_some(())?;
        // A method that is compiled into this module calls others, which are seen.
        emitter.context.module.declarations.contains(&call.callee).then_some(())?;
        let stream = if is_stdout { STDOUT } else { STDERR };
        let kinds = Vec::from_iter(call.arguments.iter().map(|argument| argument.kind));
        let result = match (method, &kinds[..]) {
            ("_print" | "_eprint", ["ptr", "ptr"]) => Some("void"),
            ("write_fmt", ["ptr", "ptr", "ptr"]) => Some("ptr"),
            ("write_all", ["ptr", "ptr", "i64"]) => {
                let [start, length] = [1, 2].map(|at| word(call.arguments[at], emitter));
                let [kind, stream] = [print::BYTES, stream].map(ProbeArg::constant);
                announce(instruction.span.start, &[kind, stream, start?, length?], emitter);
                return Some(());
            }
            ("write", ["ptr", "ptr", "i64"]) => Some("{ i64, ptr }"),
            _ if method.starts_with("write") || method.ends_with("print") => None,
            _ => return None,
        };
        match result.and_then(|result| self.stand_in(call.callee, result, stream, emitter)) {
            Some(stand_in) => {
                emitter.edits.replace(emitter.context.module.text, call.callee, stand_in)
            }
            None => {
                let words = [print::UNKNOWN, stream, 0, 0].map(ProbeArg::constant);
                announce(instruction.span.start, &words, emitter);
            }
        }
        Some(())
    }

    /// A function that prints as `callee` does. It formats only once, since that runs the program's code.
    fn stand_in(
        &mut self,
        callee: &'d str,
        result: &str,
        stream: usize,
        emitter: &mut IrEmitter,
    ) -> Option<String> {
        if let Some(known) = self.stand_ins.get(callee) {
            return Some(known.clone());
        }
        let name = format!("@runsayer.print.{}", self.stand_ins.len());
        let write = self.rust_write.get_or_insert_with(|| declare_rust_write(emitter)).clone();
        let mut probe = |register: &str, kind: usize, first: &str, second: &str| {
            let words =
                [&kind.to_string(), &stream.to_string(), first, second].map(ProbeArg::constant);
            emitter.stubs.call_for(register, Probe::Print, &words)
        };
        let text = if result.starts_with('{') {
            include_str!("rust_write.ll")
                .replace("  BYTES\n", &probe("%none", print::BYTES, "%start", "%taken"))
        } else {
            let (receiver, keep, value) = match result {
                "void" => ("", "", "void"),
                _ => ("ptr %self, ", "%result = ", "ptr %result"),
            };
            (include_str!("rust_print.ll")
                .replace("  WRITER\n", &probe("%writer", print::RUST_WRITER, "0", "0")))
            .replace("  TEXT\n", &probe("%start", print::RUST_TEXT, "%writer", "%room"))
            .replace("  UNKNOWN\n", &probe("%none", print::UNKNOWN, "0", "0"))
            .replace("RECEIVER", receiver)
            .replace("KEEP", keep)
            .replace("VALUE", value)
            .replace("RESULT", result)
            .replace("FORMAT", write.as_deref().unwrap_or("null"))
        };
        emitter.stubs.extra += &text.replace("NAME", &name).replace("CALLEE", callee);
        self.stand_ins.insert(callee, name.clone());
        Some(name)
    }
}

/// Its symbol has the same hash as any other of that crate. A wrong guess is null, and still links.
fn declare_rust_write(emitter: &mut IrEmitter) -> Option<String> {
    let declared = &emitter.context.module.declarations;
    let hash = declared.iter().find_map(|symbol| {
        let (_, hash) = symbol.strip_prefix("@_R")?.split_once("_4core")?.0.split_once("Cs")?;
        hash.chars().all(|digit| digit.is_ascii_alphanumeric()).then_some(hash)
    })?;
    let name = format!("@_RNvNtCs{hash}_4core3fmt5write");
    if !declared.contains(&name.as_str()) {
        emitter.stubs.extra += &format!("declare extern_weak i1 {name}(ptr, ptr, ptr, ptr)\n");
    }
    Some(name)
}

/// Wherever a standard stream is named, the runtime gets the chance to listen to it.
fn cpp_stream(instruction: &Instruction, emitter: &mut IrEmitter) -> Option<()> {
    let text = &emitter.context.module.text[instruction.span.clone()];
    let &(global, stream, kind) = CPP_STREAMS.iter().find(|(global, ..)| text.contains(global))?;
    let operand = instruction.op.operands().into_iter().find(|operand| operand.value == global)?;
    let [kind, stream, none] = [kind, stream, 0].map(ProbeArg::constant);
    announce(instruction.span.start, &[kind, stream, word(operand, emitter)?, none], emitter);
    Some(())
}

fn word(operand: Operand, emitter: &mut IrEmitter) -> Option<ProbeArg> {
    match operand.is_pointer() {
        true => Some(emitter.stubs.address(operand)),
        false => ProbeArg::number(operand, false),
    }
}

fn announce(at: usize, words: &[ProbeArg], emitter: &mut IrEmitter) {
    let unused = emitter.stubs.register();
    let call = emitter.stubs.call_for(&unused, Probe::Print, words);
    emitter.insert(at, InsertRank::Before, call);
}
