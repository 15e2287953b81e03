//! Decides what is observed in a module, and adds the calls that observe it.

mod calls;
mod cpp_tests;
mod decisions;
mod describing;
mod hooks;
mod imprint;
mod line_parameters;
mod loops;
mod mutations;
mod plan;
mod rust_crate;
mod rust_tests;
mod source;
mod statements;
mod stubs;
mod switchboard;
mod values;

use std::path::{Path, PathBuf};

use line_parameters::LineParameters;
use plan::{Plan, Shared};
use runsayer_trace::Digest;
pub use rust_crate::{Dependency, Namesake, RustCrate};
use rustc_hash::{FxHashMap, FxHashSet};
use source::Source;
use stubs::Stubs;

use crate::debug::{Debug, Language, Node};
use crate::flow::Program;
use crate::ir::{self, Body, Definition, Edits, Layout, Module};
use crate::shapes::Shapes;
use crate::{Description, SourceFile, TracedFunction};

pub struct Options<'a> {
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
pub fn instrument(text: &str, options: &Options) -> String {
    let module = Module::parse(text);
    let (debug, layout) = (Debug::of(&module), Layout::of(&module));
    let program = Program { module: &module, debug: &debug, layout: &layout };
    let shapes = Shapes::new(module.triple.starts_with("x86_64"), debug.language);
    let mut shared =
        Shared { edits: Edits::default(), stubs: Stubs::of(&module, debug.language), shapes };
    let mut edited = String::new();
    if ["x86_64", "aarch64"].iter().any(|machine| module.triple.starts_with(machine)) {
        let description = add_probes(program, options, &mut shared);
        edited = shared.stubs.finish(&module, &description, &mut shared.edits);
    }
    let edited = shared.edits.apply(text).map_or_else(|| text.to_owned(), |it| it + &edited);
    if options.keeps_debug_info {
        edited
    } else {
        ir::without_debug_info(&edited, &module.metadata)
    }
}

fn add_probes(program: Program, options: &Options, shared: &mut Shared) -> Description {
    let mut description = Description::default();
    let mut sources = FxHashMap::<PathBuf, Option<(usize, Source)>>::default();
    let rust_tests = rust_tests::add(program, options.rust, shared);
    let cpp_tests = cpp_tests::Tests::of(program, shared);
    hooks::declare_personality(program, shared);
    let definitions = &program.module.definitions;
    let bodies = Vec::from_iter(definitions.iter().map(|it| Body::parse(program.module, it)));
    let line_parameters = LineParameters::of(&bodies, program.debug);
    for (definition, body) in definitions.iter().zip(bodies) {
        if program.module.has_attribute(definition, "naked")
            || definition.header.contains("available_externally")
        {
            continue;
        }
        // A coroutine's variables move to the heap, and may be freed before it returns.
        let is_coroutine = body.instructions.iter().any(|it| it.callee() == "llvm.coro.begin");
        if body.blocks.is_empty() || is_coroutine {
            continue;
        }
        hooks::add(program, definition, &body, shared);
        rust_tests.add_to_main(options.rust, definition, &body, shared);
        cpp_tests.add(&body, shared);
        describing::add(definition, &body, shared);
        let written = definition.subprogram.and_then(|it| program.debug.node(it));
        let written = written.filter(|&function| is_written_out(program, definition, function));
        let Some((function, path)) = written.and_then(|it| Some((it, it.path()?))) else {
            continue;
        };
        let source = sources.entry(path).or_insert_with_key(|path| {
            let (file, bytes) = own_file(path, options)?;
            description.files.push(file);
            Some((description.files.len() - 1, Source::new(&bytes)))
        });
        let Some((file, source)) = source else { continue };
        let name = function.qualified_name();
        if !cpp_tests::is_test_code(function, &name, &body) && !rust_tests.hold(&name, source) {
            let plan = Plan::new(program, (definition, &body), (function, source), shared);
            let index = description.functions.len();
            description.functions.push(trace(plan, index, *file, name, &line_parameters, options));
        }
    }
    let known: FxHashSet<_> = description.files.iter().map(|file| file.path.clone()).collect();
    for path in options.inputs.iter().filter(|path| !known.contains(*path)) {
        description.files.extend(own_file(path, options).map(|(file, _)| file));
    }
    description.shapes = std::mem::take(&mut shared.shapes.all);
    description
}

fn own_file(path: &Path, options: &Options) -> Option<(SourceFile, Vec<u8>)> {
    let path = (options.own_source)(path).filter(|path| !cpp_tests::is_framework_file(path))?;
    // `#line` may name a pipe or a device, which has no end.
    let bytes = path.is_file().then(|| std::fs::read(&path).ok())??;
    Some((SourceFile { path, digest: Digest::of(&bytes) }, bytes))
}

/// The compiler's own functions, and a destructor's twin that frees the object, are not.
fn is_written_out(program: Program, definition: &Definition, function: Node) -> bool {
    let is_made = ["DIFlagArtificial", "DIFlagThunk"].iter().any(|flag| function.has_flag(flag));
    let is_twin = program.debug.language == Language::Cpp && definition.symbol().ends_with("D0Ev");
    !is_made && !is_twin && function.count("line").is_some() && function.raw("name").is_some()
}

fn trace<'d>(
    mut plan: Plan<'_, 'd>,
    index: usize,
    file: usize,
    name: String,
    line_parameters: &LineParameters<'d>,
    options: &Options,
) -> TracedFunction {
    calls::enter(&mut plan, index, &name);
    decisions::add(&mut plan);
    loops::add(&mut plan);
    values::add(&mut plan);
    statements::add(&mut plan);
    calls::leave(&mut plan);
    let operators = if options.has_mutants { mutations::add(&mut plan) } else { Vec::new() };
    let function = imprint::of(&plan, line_parameters).finish(name, plan.first_line);
    let assertion_lines = plan.assertion_lines.iter().copied().collect();
    TracedFunction {
        file,
        function,
        libraries: options.rust.called_by(plan.body),
        sites: plan.sites,
        roles: plan.roles,
        assertion_lines,
        operators,
    }
}
