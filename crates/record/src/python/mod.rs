//! Recording CPython: getting the probe into the process, and serving it rewritten code.

mod call;
mod code_service;
mod diagnosis;
mod files;
mod installed;
mod modules;
mod packages;
mod python_path;
mod rewriter;
mod search;
mod source;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use runsayer_trace::{Digest, Trace};

use crate::code_registry::CodeRegistry;
use crate::error::Result;
use crate::language::{
    CodeVariable, FunctionSearch, InstalledPackage, Language, ModuleSystem, Probe, ProbeContext,
    RecordedFunction, SearchLanguage,
};
use crate::monitor::AccessObserver;
use crate::paths::{file_name, is_named};
use crate::setup::{CallTarget, FunctionCall, RecordingSetup};
use crate::socket_server::SocketServer;
use crate::sources::FileConventions;
use crate::toolchains::{InstalledTool, ToolState, ToolchainCheck};

pub use call::PythonFunction;
pub use files::python_command;
pub use source::quoted as python_literal;

const FILES: FileConventions = FileConventions {
    extensions: &["py"],
    test_extensions: &["py"],
    module_extensions: &["py", "pyc", "so"],
    is_test: |path| {
        let name = file_name(path);
        let stem = name.strip_suffix(".py")?;
        let is_marked = stem.starts_with("test_") || stem.ends_with("_test");
        Some(is_marked || ["conftest", "tests"].contains(&stem))
    },
    holds_packages: |folder| {
        is_named(folder, &packages::SITE_FOLDERS)
            || ["pyvenv.cfg", "conda-meta"].iter().any(|marker| folder.join(marker).exists())
    },
    is_cache: |name| {
        matches!(name, b"__pycache__" | b".pytest_cache")
            || name.starts_with(b"pytest-cache-files-")
    },
    ..FileConventions::NONE
};

pub struct Python;

impl Language for Python {
    fn name(&self) -> &'static str {
        "Python"
    }

    fn version(&self) -> Digest {
        files::version()
    }

    fn files(&self) -> &'static FileConventions {
        &FILES
    }

    fn toolchains(&self) -> &'static [ToolchainCheck] {
        &[ToolchainCheck { tool: "python3", purpose: "Python, and `demo`", check: check_python }]
    }

    fn start_probe(&self, context: &mut ProbeContext) -> Result<Option<Box<dyn Probe>>> {
        diagnosis::check_flags(context.words, &context.setup.folder)?;
        let (files, socket) = (files::unpack()?, context.scratch.join("code"));
        let _server = code_service::start(&socket, context, &files)?;
        let startup = files.join("startup");
        let path = modules::path_with(&startup, &context.setup.environment);
        let (spare, room) = python_path::spare_variable(&startup);
        context.set(modules::PATH_VARIABLE, path);
        context.set(spare, room);
        context.set("RUNSAYER_CODE", socket);
        let unprobed = Arc::new(python_path::UnprobedInterpreters::new(context.registry));
        let registry = Arc::clone(context.registry);
        Ok(Some(Box::new(PythonProbe { _server, registry, unprobed })))
    }

    fn is_launcher(&self, program: &Path) -> bool {
        program.ends_with("uv")
    }

    fn find_function(&self, search: &FunctionSearch) -> Result<Option<Arc<dyn CallTarget>>> {
        Ok(call::has_module(search).then(|| Arc::new(PythonFunction) as _))
    }

    fn installed_packages(&self, setup: &RecordingSetup) -> Vec<InstalledPackage> {
        installed::packages(setup)
    }

    fn call_of(&self, recorded: &RecordedFunction) -> Option<FunctionCall> {
        call::call_of(recorded)
    }

    fn search(&self) -> Option<&dyn SearchLanguage> {
        Some(&search::PythonSearch)
    }

    fn module_system(&self) -> Option<&dyn ModuleSystem> {
        Some(&modules::PythonModules)
    }

    fn code_variable(&self) -> Option<(&'static str, CodeVariable)> {
        Some((modules::PATH_VARIABLE, CodeVariable::SearchPath))
    }

    fn on_process_start(&self, process: i32) {
        python_path::restore_python_path(process);
    }
}

fn check_python() -> ToolState {
    let advice = "install CPython 3.9 or later";
    InstalledTool::named("python3", "--version", advice)?.within([3, 9].., advice)
}

struct PythonProbe {
    _server: SocketServer,
    registry: Arc<CodeRegistry>,
    unprobed: Arc<dyn AccessObserver>,
}

impl Probe for PythonProbe {
    fn guess_why_nothing_was_traced(&self, has_failed: bool) -> Option<String> {
        Some(diagnosis::why_nothing_was_traced(&self.registry, has_failed))
    }

    /// A script's top level does not count, since it may do no more than start the tests.
    fn keeps_work_outside_tests(&self, outside: &Trace, has_runner: bool) -> bool {
        let units = self.registry.units();
        !has_runner
            && outside.functions(&units).any(|called| units.function(called).name != "<module>")
    }

    fn libraries(&self) -> BTreeSet<String> {
        packages::imported_libraries(&self.registry)
    }

    fn access_observer(&self) -> Option<Arc<dyn AccessObserver>> {
        Some(Arc::clone(&self.unprobed))
    }
}
