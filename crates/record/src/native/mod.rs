//! Recording C, C++ and Rust: compilers that add probes, and the runtime that those probes load.

pub mod build;
mod modules;
mod packages;
mod program_sources;

use std::env;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use runsayer_llvm::abi::{RUNTIME_VARIABLE, SOCKET_VARIABLE};
use runsayer_trace::{Digest, Trace, UnitId};
use which::which;

use crate::cache;
use crate::code_registry::CodeRegistry;
use crate::error::Result;
use crate::language::{CompiledCode, Language, Probe, ProbeContext};
use crate::paths::is_named;
use crate::socket_server::SocketServer;
use crate::sources::{FileConventions, SourcePlace};
use crate::toolchains::{InstalledTool, ToolState, ToolchainCheck};
use build::{RecordedBuild, instrumented_copy};
use modules::ModuleService;
use packages::is_in_a_macro;
use program_sources::{CompiledPrograms, EXTENSIONS, is_compiled};

const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.so"));
/// Where a project keeps code that is not its own, or that only tests it.
const BUNDLED_FOLDERS: [&str; 7] =
    ["_deps", "third_party", "vendor", "googletest", "CMakeFiles", "benches", "unittests"];
const TEST_ENDINGS: [&str; 6] = ["_test", "_tests", "_unittest", "-test", "Test", "Tests"];

const FILES: FileConventions = FileConventions {
    extensions: &EXTENSIONS,
    test_extensions: &["rs", "c", "cc", "cpp"],
    is_test: |path| {
        let stem = path.file_stem().filter(|_| is_compiled(path))?.to_string_lossy();
        let has_ending = TEST_ENDINGS.iter().any(|ending| stem.ends_with(ending));
        Some(stem.starts_with("test_") || stem == "tests" || has_ending)
    },
    is_bundled: |file, folder| {
        is_compiled(file)
            && (is_named(folder, &BUNDLED_FOLDERS) || folder.join("CACHEDIR.TAG").exists())
    },
    ..FileConventions::NONE
};

pub struct Native;

impl Language for Native {
    fn name(&self) -> &'static str {
        "C, C++ and Rust"
    }

    fn version(&self) -> Digest {
        static VERSION: LazyLock<Digest> = LazyLock::new(|| Digest::of(RUNTIME));
        *VERSION
    }

    fn files(&self) -> &'static FileConventions {
        &FILES
    }

    fn toolchains(&self) -> &'static [ToolchainCheck] {
        &[
            ToolchainCheck { tool: "clang", purpose: "C and C++", check: check_clang },
            ToolchainCheck { tool: "rustc", purpose: "Rust", check: check_rustc },
        ]
    }

    fn start_probe(&self, context: &mut ProbeContext) -> Result<Option<Box<dyn Probe>>> {
        let runtime = cache::folder()?.join(format!("runtime-{}.so", self.version()));
        cache::keep(&runtime, RUNTIME)?;
        let (socket, notes) =
            (context.scratch.join("modules"), context.scratch.join("build-notes"));
        let modules = Arc::new(Mutex::new(ModuleService::new(context, notes.clone())));
        let served = Arc::clone(&modules);
        let answer =
            move |stream| served.lock().expect("only this thread could panic").answer(stream);
        let _server = SocketServer::start(&socket, answer)?;

        let build = RecordedBuild::prepare(context, &notes)?;
        context.set(RUNTIME_VARIABLE, runtime);
        context.set(SOCKET_VARIABLE, socket);
        let (program, registry) =
            (context.setup.folder.join(&context.words[0]), Arc::clone(context.registry));
        Ok(Some(Box::new(NativeProbe { _server, modules, build, program, registry })))
    }

    fn compiled_code(&self, is_traced: bool) -> Option<Box<dyn CompiledCode>> {
        Some(Box::new(CompiledPrograms { is_traced, candidates: None }))
    }

    fn is_temporary_program(&self, program: &Path) -> bool {
        build::is_instrumented_link(program)
    }
}

fn check_clang() -> ToolState {
    let path = build::find_clang().map_err(|error| error.to_string())?;
    InstalledTool::at(path, "--version")?.within([14, 0].., "install clang 14 or later")
}

fn check_rustc() -> ToolState {
    let rustc = InstalledTool::named("rustc", "--version", "install Rust with rustup")?;
    build::llvm_of(&rustc.path.clone().into()).map_err(|error| error.to_string())?;
    which("cargo").map_err(|_| "cargo is not on PATH; install Rust with rustup")?;
    rustc.within(.., "")
}

struct NativeProbe {
    _server: SocketServer,
    modules: Arc<Mutex<ModuleService>>,
    build: RecordedBuild,
    program: PathBuf,
    registry: Arc<CodeRegistry>,
}

impl Probe for NativeProbe {
    fn why_nothing_was_traced(&self, has_failed: bool) -> Option<String> {
        let modules = self.modules.lock().ok()?;
        if modules.has_met_code() {
            return Some(why_no_function_ran(&self.registry, has_failed));
        }
        let of_the_build = modules.build_warnings().first().map(ToString::to_string);
        of_the_build.or_else(|| why_no_module_loaded(&self.registry, &self.program))
    }

    /// It may have been done for one of ctest's tests. Only compiled code looks up which of those is
    /// running.
    fn keeps_work_outside_tests(&self, outside: &Trace, _: bool) -> bool {
        let units = self.registry.units();
        let is_other_code = |unit: UnitId| !is_compiled(units.unit(unit).path.as_ref());
        self.build.may_split_ctest && outside.units().into_iter().any(is_other_code)
    }

    fn build_folder(&self) -> Option<&Path> {
        self.build.folder.as_deref()
    }
}

fn why_no_function_ran(registry: &CodeRegistry, has_failed: bool) -> String {
    let sources = &registry.sources;
    let first = |wanted: fn(&SourcePlace) -> bool| registry.loaded(wanted).into_iter().next();
    let traced = registry.loaded(SourcePlace::is_traced);
    if !traced.is_empty() && traced.iter().all(|file| is_in_a_macro(file)) {
        format!(
            "--source {sources} is a procedural macro, which runs in the compiler and is not traced \
             there; record tests or a program that call its functions"
        )
    } else if registry.has_traced_a_file() {
        let advice = if has_failed {
            "it ended with an error; correct the command"
        } else {
            "check that it gets that far"
        };
        format!("the program has code from --source {sources}, but none of that ran; {advice}")
    } else if let Some(package) = registry.missing_package().filter(|_| sources.roots().is_empty())
    {
        format!(
            "no part of the program that has probes is from a crate named {package}; check the name, \
             and if you build first, use `runsayer build --source {package} -- cargo build`"
        )
    } else if let Some(file) = first(|place| matches!(place, SourcePlace::LeftOut)) {
        format!(
            "the program has no code from --source {sources} but tests and dependencies, such as \
             {}; name such a file itself to trace it, or build the rest with runsayer too",
            file.display()
        )
    } else {
        let example = first(|_| true).map(|file| format!(", such as {}", file.display()));
        format!(
            "no part of the program that was built with runsayer is from --source {sources}; name \
             the files that it was compiled from{}",
            example.unwrap_or_default()
        )
    }
}

/// None unless the sources are of a compiled language, and nothing else was loaded.
fn why_no_module_loaded(registry: &CodeRegistry, program: &Path) -> Option<String> {
    let is_silent = registry.has_loaded_nothing();
    (is_silent && registry.sources.files().any(|file| is_compiled(&file))).then_some(())?;
    Some(match instrumented_copy(program) {
        Some(copy) => format!(
            "that program is from an ordinary build; the one that `runsayer build` made is {}",
            copy.display()
        ),
        None => "the command ran no program that was built with runsayer; build it afresh with \
                 `runsayer build -- make` (or cmake, or cargo build) or `runsayer cc`, and keep \
                 its environment; if the command builds it, first remove an ordinary build \
                 (`make clean`); record any other program with --black-box"
            .to_owned(),
    })
}
