//! The few small functions through which a module reaches the runtime, and its constructor.
//!
//! They belong to the module, so its object needs no library, and any linker can take it.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::ModuleDescription;
use crate::abi::{self, Probe, SLOTS};
use crate::debug::SourceLang;
use crate::flow::ModuleContext;
use crate::ir::{Module, Operand, TextEdits, syntax};
use crate::shapes::ShapeTable;

pub const ATTRIBUTES: &str =
    "noinline nounwind noprofile nosanitize_coverage disable_sanitizer_instrumentation";
pub const FRAME: &str = "%runsayer.frame";
const CONSTRUCTORS: &str = "@llvm.global_ctors";
/// After a sanitizer's constructor, and before any of the program's.
const PRIORITY: u32 = 2;

/// What all of a module's functions add to.
pub struct IrEmitter<'d> {
    pub context: ModuleContext<'d>,
    pub edits: TextEdits,
    pub stubs: RuntimeStubs,
    pub shapes: ShapeTable<'d>,
}

/// The order of code that is put at one place.
#[derive(Clone, Copy)]
pub enum InsertRank {
    Frame,
    Entry,
    /// It is about the instruction before.
    After,
    Arrival,
    /// It is about the instruction that follows.
    Before,
    Exit,
}

impl<'d> IrEmitter<'d> {
    pub fn new(context: ModuleContext<'d>) -> Self {
        let (module, language) = (context.module, context.debug.language);
        let shapes = ShapeTable::new(module.triple.starts_with("x86_64"), language);
        let stubs = RuntimeStubs::of(module, language);
        Self { context, edits: TextEdits::default(), stubs, shapes }
    }

    pub fn insert(&mut self, at: usize, rank: InsertRank, text: String) {
        self.edits.insert(at, rank as u8, text);
    }

    pub fn probe(&mut self, at: usize, rank: InsertRank, probe: Probe, words: &[ProbeArg]) {
        let text = self.stubs.call(probe, words);
        self.insert(at, rank, text);
    }
}

/// A value that is handed to the runtime as one word.
#[derive(Clone)]
pub struct ProbeArg {
    /// The instruction that makes it, if one is needed.
    preparation: String,
    conversion: Conversion,
    value: String,
}

/// An IR type, and the cast that widens it.
type Conversion = (&'static str, &'static str);

/// Writes calls to probes, and in the end the stubs that they need.
pub struct RuntimeStubs {
    has_typed_pointers: bool,
    language: SourceLang,
    /// By name.
    used: BTreeMap<String, (Probe, Vec<Conversion>)>,
    registers: usize,
    /// Further definitions for the module.
    pub extra: String,
}

impl ProbeArg {
    pub fn constant(number: impl ToString) -> Self {
        Self::new(("i64", ""), number.to_string())
    }

    /// None for what is no number of up to 64 bits.
    pub fn number(operand: Operand, is_signed: bool) -> Option<Self> {
        let widening = if is_signed && operand.kind != "i1" { "sext" } else { "zext" };
        let conversions = [
            ("i1", widening),
            ("i8", widening),
            ("i16", widening),
            ("i32", widening),
            ("i64", ""),
            ("float", "fpext"),
            ("double", "bitcast"),
            ("x86_fp80", "fptrunc"),
        ];
        let conversion = conversions.into_iter().find(|&(kind, _)| kind == operand.kind)?;
        let is_defined = !["undef", "poison"].contains(&operand.value);
        is_defined.then(|| Self::new(conversion, operand.value.to_owned()))
    }

    fn new(conversion: Conversion, value: String) -> Self {
        Self { preparation: String::new(), conversion, value }
    }

    pub fn after(self, instruction: String) -> Self {
        Self { preparation: instruction + &self.preparation, ..self }
    }
}

impl RuntimeStubs {
    fn of(module: &Module, language: SourceLang) -> Self {
        let has_typed_pointers = module.has_typed_pointers();
        let (used, registers, extra) = Default::default();
        Self { has_typed_pointers, language, used, registers, extra }
    }

    /// The type of a pointer to `kind`.
    pub fn pointer(&self, kind: &str) -> String {
        if self.has_typed_pointers { format!("{kind}*") } else { "ptr".into() }
    }

    pub fn register(&mut self) -> String {
        self.registers += 1;
        format!("%runsayer.{}", self.registers)
    }

    pub fn address(&mut self, pointer: Operand) -> ProbeArg {
        if !self.has_typed_pointers {
            return ProbeArg::new(("ptr", "ptrtoint"), pointer.value.into());
        }
        let register = self.register();
        let cast = format!("  {register} = ptrtoint {} {} to i64\n", pointer.kind, pointer.value);
        ProbeArg::constant(register).after(cast)
    }

    /// As [`Self::address`], for a value that points to `kind`.
    pub fn address_of(&mut self, kind: &str, value: &str) -> ProbeArg {
        self.address(Operand { kind: &self.pointer(kind), value })
    }

    /// Where the running function lies on the stack. Functions that one caller calls lie alike.
    pub fn stack_position(&mut self) -> ProbeArg {
        let (register, kind) = (self.register(), self.pointer("i8"));
        let call = format!("  {register} = call {kind} {}(i32 0)\n", self.frame_address());
        self.address(Operand { kind: &kind, value: &register }).after(call)
    }

    fn frame_address(&self) -> &'static str {
        if self.has_typed_pointers { "@llvm.frameaddress.p0i8" } else { "@llvm.frameaddress.p0" }
    }

    /// The instructions that call a probe. `result` is a register for what it returns, or nothing.
    pub fn call_for(&mut self, result: &str, probe: Probe, words: &[ProbeArg]) -> String {
        let mut name = format!("@runsayer.{probe:?}");
        let (mut text, mut arguments) = (String::new(), Vec::new());
        if gate(probe).is_some() {
            arguments.push(format!("{} {FRAME}", self.pointer("i64")));
        }
        for ProbeArg { preparation, conversion: (kind, cast), value } in words {
            name.extend([".", &cast[..cast.len().min(1)], kind]);
            text += preparation;
            arguments.push(format!("{kind} {value}"));
        }
        let call =
            if result.is_empty() { "call void".into() } else { format!("{result} = call i64") };
        let _ = writeln!(text, "  {call} {name}({})", arguments.join(", "));
        let conversions = || (probe, words.iter().map(|word| word.conversion).collect());
        self.used.entry(name).or_insert_with(conversions);
        text
    }

    pub fn call(&mut self, probe: Probe, words: &[ProbeArg]) -> String {
        self.call_for("", probe, words)
    }

    /// The instruction that loads a slot: the address of a probe, or 0 where there is no recorder.
    pub fn load_slot(&self, register: &str, index: usize) -> String {
        let (table, word) = (format!("[{SLOTS} x i64]"), self.pointer("i64"));
        let pointer = self.pointer(&table);
        format!(
            "  {register} = load i64, {word} getelementptr ({table}, {pointer} @runsayer.probes, i64 0, i64 {index})\n"
        )
    }

    /// Returns what is to follow the module's text.
    pub fn finish(
        &mut self,
        module: &Module,
        description: &ModuleDescription,
        edits: &mut TextEdits,
    ) -> String {
        if self.used.is_empty() && description.files.is_empty() {
            return String::new();
        }
        let (bytes, slots) =
            (description.to_bytes(), format!("[{} x i64]", description.functions.len()));
        let mut text = self.constructors(bytes.len(), &slots);
        text += &syntax::bytes_global("@runsayer.description", &bytes);
        let _ = writeln!(text, "@runsayer.functions = internal global {slots} zeroinitializer");
        let _ =
            writeln!(text, "@runsayer.probes = internal global [{SLOTS} x i64] zeroinitializer");
        if !module.declarations.contains(&self.frame_address()) {
            let _ = writeln!(text, "declare {} {}(i32)", self.pointer("i8"), self.frame_address());
        }
        for (name, (probe, conversions)) in &self.used {
            text += &self.stub(name, *probe, conversions, &slots);
        }
        text + &self.extra + &self.register_constructors(module, edits)
    }

    fn stub(&self, name: &str, probe: Probe, conversions: &[Conversion], slots: &str) -> String {
        let word = self.pointer("i64");
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        let (mut opening, mut body) =
            (self.load_slot("%on", probe as usize), self.load_slot("%probe", probe as usize));
        if let Some(gate) = gate(probe) {
            parameters.push(format!("{word} %frame"));
            arguments.push("i64 %at".to_owned());
            opening = format!(
                "  %gate = getelementptr i64, {word} %frame, i64 {gate}\n  %on = load i64, {word} %gate\n"
            );
            let _ = writeln!(body, "  %at = ptrtoint {word} %frame to i64");
        }
        if probe == Probe::Enter {
            opening = include_str!("enter.ll")
                .replace("SLOTS*", &self.pointer(slots))
                .replace("SLOTS", slots)
                .replace("i64*", &word);
        }
        for (number, (kind, cast)) in conversions.iter().enumerate() {
            parameters.push(format!("{kind} %p{number}"));
            arguments.push(format!("i64 %{}{number}", if cast.is_empty() { "p" } else { "w" }));
            let _ = match *cast {
                "" => Ok(()),
                "fpext" | "fptrunc" => writeln!(
                    body,
                    "  %d{number} = {cast} {kind} %p{number} to double\n  %w{number} = bitcast double %d{number} to i64"
                ),
                _ => writeln!(body, "  %w{number} = {cast} {kind} %p{number} to i64"),
            };
        }
        let (result, call, done, idle) = match probe {
            Probe::Resize | Probe::Print => ("i64", "%result = tail call", "i64 %result", "i64 0"),
            _ => ("void", "tail call", "void", "void"),
        };
        let function =
            self.pointer(&format!("{result} ({})", vec!["i64"; arguments.len()].join(", ")));
        let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
        format!(
            "define internal {result} {name}({parameters}) {ATTRIBUTES} {{\n{opening}  \
             %idle = icmp eq i64 %on, 0\n  br i1 %idle, label %off, label %go\ngo:\n{body}  \
             %function = inttoptr i64 %probe to {function}\n  {call} {result} %function({arguments})\n  \
             ret {done}\noff:\n  ret {idle}\n}}\n"
        )
    }

    fn constructors(&mut self, description_bytes: usize, slots: &str) -> String {
        let mut text = include_str!("constructors.ll").to_owned();
        let mut globals = vec![
            ("description", format!("[{description_bytes} x i8]")),
            ("functions", slots.into()),
            ("probes", format!("[{SLOTS} x i64]")),
        ];
        for (global, name) in [("variable", abi::RUNTIME_VARIABLE), ("attach", abi::ATTACH)] {
            let bytes = [name.as_bytes(), b"\0"].concat();
            text += &syntax::bytes_global(&format!("@runsayer.{global}"), &bytes);
            globals.push((global, format!("[{} x i8]", bytes.len())));
        }
        for (global, kind) in globals {
            let address = format!("ptrtoint ({} @runsayer.{global} to i64)", self.pointer(&kind));
            text = text.replace(&format!("ADDRESS({global})"), &address);
        }
        let ready = self.call(Probe::Ready, &["%count", "%words", "%here"].map(ProbeArg::constant));
        (text.replace("  READY\n", &ready).replace("ATTRIBUTES", ATTRIBUTES))
            .replace("LENGTH", &description_bytes.to_string())
            .replace("ATTACH*", &self.pointer("void (i64, i64, i64, i64)"))
    }

    fn register_constructors(&self, module: &Module, edits: &mut TextEdits) -> String {
        let (function, data) = (self.pointer("void ()"), self.pointer("i8"));
        let entry = format!("{{ i32, {function}, {data} }}");
        let ready = match self.has_typed_pointers {
            true => "bitcast (void (i64, i64)* @runsayer.ready to void ()*)",
            false => "@runsayer.ready",
        };
        let ours = [(PRIORITY, "@runsayer.start"), (PRIORITY + 1, ready)];
        // Through its C API, LLVM puts constructors in a section that linkers no longer run.
        if self.language == SourceLang::Rust {
            let slot = |(priority, name)| {
                format!(
                    "@runsayer.constructor.{priority} = weak hidden global ptr {name}, section \".init_array.{priority:05}\"\n"
                )
            };
            return ours.map(slot).concat();
        }
        let mut entries = Vec::from(ours.map(|(priority, name)| {
            format!("{entry} {{ i32 {priority}, {function} {name}, {data} null }}")
        }));
        let theirs = module.initial_value(CONSTRUCTORS);
        let theirs = theirs.and_then(|list| list.strip_prefix('[')?.strip_suffix(']'));
        entries.extend(theirs.into_iter().flat_map(syntax::parts).map(str::to_owned));
        let list =
            format!("appending global [{} x {entry}] [{}]", entries.len(), entries.join(", "));
        match module.globals.get(CONSTRUCTORS) {
            Some(theirs) => {
                edits.replace(module.text, theirs, list);
                String::new()
            }
            None => format!("{CONSTRUCTORS} = {list}\n"),
        }
    }
}

/// For a probe that takes the frame: which of the frame's words switches it on.
fn gate(probe: Probe) -> Option<usize> {
    (probe <= Probe::TurnLoop).then_some((probe > Probe::PassAt).into())
}
