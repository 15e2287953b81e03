//! Decides what is observed in a module, and adds the calls that observe it.

mod calls;
mod cpp_tests;
mod decisions;
mod fingerprint;
mod hooks;
mod loops;
mod mutations;
mod parameters;
mod plan;
mod printing;
mod rust_crate;
mod rust_tests;
mod source;
mod statements;
mod stubs;
mod values;

use std::path::{Path, PathBuf};

use fingerprint::LineParameters;
use plan::FunctionPlan;
use runsayer_trace::Digest;
pub use rust_crate::{CrateDependency, NameClash, RustCrate};
use rustc_hash::{FxHashMap, FxHashSet};
use source::SourceLines;
use stubs::IrEmitter;

use crate::debug::{DebugInfo, DiNode, SourceLang};
use crate::flow::ModuleContext;
use crate::ir::{self, DataLayout, FunctionBody, FunctionDef, Module};

use crate::{CompiledFile, ModuleDescription, TracedFunction};

/// What is to be observed in a module.
pub struct IrOptions<'a> {
    /// Where a file that the compiler names really is, if its code is to get probes.
    pub own_source: &'a dyn Fn(&Path) -> Option<PathBuf>,
    /// What the compiler read. A file without a function, such as a header, is known only by this.
    pub inputs: &'a [PathBuf],
    pub rust: &'a RustCrate,
    /// Whether the build asked for debug information. The module must have it either way.
    pub keeps_debug_info: bool,
    /// Whether every fault that can be seeded is compiled in, behind a switch.
    pub has_mutants: bool,
}

/// Returns the module with probes. Those of a function stay idle unless a recorder wants it.
pub fn instrument(text: &str, options: &IrOptions) -> String {
    let module = Module::parse(text);
    let (debug, layout) = (DebugInfo::of(&module), DataLayout::of(&module));
    let mut emitter =
        IrEmitter::new(ModuleContext { module: &module, debug: &debug, layout: &layout });
    let mut appended = String::new();
    if ["x86_64", "aarch64"].iter().any(|machine| module.triple.starts_with(machine)) {
        let description = add_probes(options, &mut emitter);
        tracing::debug!("{} functions of the module get probes", description.functions.len());
        appended = emitter.stubs.finish(&module, &description, &mut emitter.edits);
    } else {
        tracing::debug!("a module for {} gets no probes", module.triple);
    }
    let edited = emitter.edits.apply(text).map(|edited| edited + &appended).unwrap_or_else(|| {
        tracing::debug!("the module is left as it is, since its probes would overlap");
        text.to_owned()
    });
    if options.keeps_debug_info {
        edited
    } else {
        ir::without_debug_info(&edited, &module.metadata)
    }
}

fn add_probes(options: &IrOptions, emitter: &mut IrEmitter) -> ModuleDescription {
    let context = emitter.context;
    let mut description = ModuleDescription::default();
    let mut sources = FxHashMap::<PathBuf, Option<(usize, SourceLines)>>::default();
    let rust_tests = rust_tests::add(options.rust, emitter);
    let cpp_tests = cpp_tests::CppTests::of(emitter);
    hooks::declare_personality(emitter);
    let mut printing = printing::PrintHooks::default();
    let definitions = &context.module.definitions;
    let parse = |definition| FunctionBody::parse(context.module, definition);
    let bodies = Vec::from_iter(definitions.iter().map(parse));
    let line_parameters = LineParameters::of(&bodies, context.debug);
    for (definition, body) in definitions.iter().zip(bodies) {
        let is_foreign = definition.header.contains("available_externally");
        let is_naked = context.module.has_attribute(definition, "naked");
        // A coroutine's variables move to the heap, and may be freed before it returns.
        let is_coroutine = body.instructions.iter().any(|call| call.callee() == "llvm.coro.begin");
        if body.blocks.is_empty() || is_foreign || is_naked || is_coroutine {
            continue;
        }
        hooks::add(definition, &body, emitter);
        printing.add(&body, emitter);
        rust_tests.add_to_main(options.rust, definition, &body, emitter);
        cpp_tests.add(&body, emitter);
        hooks::pause_in_messages(definition, &body, emitter);
        let written = definition.subprogram.and_then(|number| context.debug.node(number));
        let written = written.filter(|&function| is_written_out(context, definition, function));
        let Some((function, path)) = written.and_then(|node| Some((node, node.path()?))) else {
            continue;
        };
        let source = sources.entry(path).or_insert_with_key(|path| {
            let (file, bytes) = own_file(path, options)?;
            description.files.push(file);
            Some((description.files.len() - 1, SourceLines::new(&bytes)))
        });
        let Some((file, source)) = source else { continue };
        let name = function.qualified_name();
        if !cpp_tests::is_test_code(function, &name, &body)
            && !rust_tests.is_test_code(&name, source)
        {
            let plan = FunctionPlan::new((definition, &body), (function, source), emitter);
            let index = description.functions.len();
            description.functions.push(trace(plan, index, *file, name, &line_parameters, options));
        }
    }
    let known: FxHashSet<_> = description.files.iter().map(|file| file.path.clone()).collect();
    for path in options.inputs.iter().filter(|path| !known.contains(*path)) {
        description.files.extend(own_file(path, options).map(|(file, _)| file));
    }
    description.shapes = std::mem::take(&mut emitter.shapes.all);
    description
}

fn own_file(path: &Path, options: &IrOptions) -> Option<(CompiledFile, Vec<u8>)> {
    let path = (options.own_source)(path).filter(|path| !cpp_tests::is_framework_file(path))?;
    // `#line` may name a pipe or a device, which has no end.
    let bytes = path.is_file().then(|| std::fs::read(&path).ok())??;
    Some((CompiledFile { path, digest: Digest::of(&bytes) }, bytes))
}

/// The compiler's own functions, and the deleting variant of a destructor, are not.
fn is_written_out(context: ModuleContext, definition: &FunctionDef, function: DiNode) -> bool {
    let is_made = ["DIFlagArtificial", "DIFlagThunk"].iter().any(|flag| function.has_flag(flag));
    let is_deleting =
        context.debug.language == SourceLang::Cpp && definition.symbol().ends_with("D0Ev");
    !is_made && !is_deleting && function.count("line").is_some() && function.raw("name").is_some()
}

fn trace<'d>(
    mut plan: FunctionPlan<'_, 'd>,
    index: usize,
    file: usize,
    name: String,
    line_parameters: &LineParameters<'d>,
    options: &IrOptions,
) -> TracedFunction {
    let parameters = calls::enter(&mut plan, index, &name);
    decisions::add(&mut plan);
    loops::add(&mut plan);
    values::add(&mut plan);
    statements::add(&mut plan);
    calls::leave(&mut plan);
    let operators = if options.has_mutants { mutations::add(&mut plan) } else { Vec::new() };
    let function = fingerprint::of(&plan, line_parameters).finish(name, plan.first_line);
    let libraries = options.rust.called_by(plan.body);
    let FunctionPlan { sites, roles, assertion_lines, .. } = plan;
    let assertion_lines = Vec::from_iter(assertion_lines);
    TracedFunction {
        file,
        function,
        libraries,
        sites,
        roles,
        parameters,
        assertion_lines,
        operators,
    }
}
