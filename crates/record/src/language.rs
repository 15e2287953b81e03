//! What the recorder needs of a language. `languages.rs` lists those that it has.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use runsayer_trace::call_outcome::{CallOutcome, ExampleTest};
use runsayer_trace::term::CallTerm;
use runsayer_trace::{Digest, Output, StartMode, Trace, Unit};

use crate::code_registry::CodeRegistry;
use crate::error::Result;
use crate::monitor::AccessObserver;
use crate::setup::{CallTarget, Environment, FunctionCall, Program, RecordingSetup};
use crate::sources::{FileConventions, SourceRoots};
use crate::toolchains::ToolchainCheck;
use crate::worker::Worker;

/// Names a folder with `request.json`, to which each process adds a `.jsonl` file of the calls that
/// it notes for a search.
pub const CARVE_VARIABLE: &str = "RUNSAYER_CARVE";

/// A language, or several that run in the same way. Only the first five methods are needed.
pub trait Language: Sync {
    fn name(&self) -> &'static str;

    /// Changes whenever its probe does.
    fn version(&self) -> Digest;

    fn files(&self) -> &'static FileConventions;

    /// What `doctor` looks for.
    fn toolchains(&self) -> &'static [ToolchainCheck];

    /// Has the command load its probe. None if the sources hold nothing for it.
    fn start_probe(&self, context: &mut ProbeContext) -> Result<Option<Box<dyn Probe>>>;

    /// Runs many cases of this command in one process.
    fn kept_alive_worker(&self, _words: &[OsString]) -> Option<Result<Box<dyn Worker>>> {
        None
    }

    /// Whether a program does nothing but start another, so that forking may skip it.
    fn is_launcher(&self, _program: &Path) -> bool {
        false
    }

    /// The function that `--call` names, unless nothing suggests that it is of this language.
    fn find_function(&self, _search: &FunctionSearch) -> Result<Option<Arc<dyn CallTarget>>> {
        Ok(None)
    }

    /// The call of a function that was recorded, if it is of this language and can be made alone.
    fn call_of(&self, _recorded: &RecordedFunction) -> Option<FunctionCall> {
        None
    }

    /// For a language whose calls can be noted, edited and made again.
    fn search(&self) -> Option<&dyn SearchLanguage> {
        None
    }

    /// The dependencies that a program may load, in the order in which it looks for them.
    fn installed_packages(&self, _setup: &RecordingSetup) -> Vec<InstalledPackage> {
        Vec::new()
    }

    /// Finds the sources of its compiled files, where no probe answers for them.
    fn compiled_code(&self, _is_traced: bool) -> Option<Box<dyn CompiledCode>> {
        None
    }

    /// For a language that imports source files as it runs.
    fn module_system(&self) -> Option<&dyn ModuleSystem> {
        None
    }

    /// The variable that says where its programs find code.
    fn code_variable(&self) -> Option<(&'static str, CodeVariable)> {
        None
    }

    /// Called while the monitor holds a new process of any language, before its `main`.
    fn on_process_start(&self, _process: i32) {}

    /// Whether a program is in this place only while it is recorded.
    fn is_temporary_program(&self, _program: &Path) -> bool {
        false
    }

    /// For a runtime that ignores `TMPDIR`: moves its temporary files to `folder`.
    fn set_temporary_folder(&self, _command: &mut Command, _folder: &Path) {}

    /// The output without what [`Self::set_temporary_folder`] made the runtime print.
    fn hide_temporary_folder(&self, output: Output, _folder: &Path) -> Output {
        output
    }
}

/// What every language's probe starts from.
pub struct ProbeContext<'a> {
    pub setup: &'a RecordingSetup,
    pub registry: &'a Arc<CodeRegistry>,
    /// A private folder for sockets and pipes.
    pub scratch: &'a Path,
    /// It runs by itself, and not once for each input.
    pub is_one_command: bool,
    pub splits_tests: bool,
    /// The command, which a probe may add to.
    pub words: &'a mut Vec<OsString>,
    /// The variables that this probe sets.
    pub environment: Environment,
}

impl ProbeContext<'_> {
    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.environment.push((name.into(), value.into()));
    }
}

/// The recorder's side of one language's probe, for as long as a recording lasts.
pub trait Probe: Sync {
    /// None unless something points to this language. `has_failed` when the program ended with an
    /// error, which is then the likelier cause.
    fn why_nothing_was_traced(&self, _has_failed: bool) -> Option<String> {
        None
    }

    /// The same, for when nothing points to any language.
    fn guess_why_nothing_was_traced(&self, _has_failed: bool) -> Option<String> {
        None
    }

    /// The output without what the probe made the process print.
    fn restore_output(&self, output: Output) -> Output {
        output
    }

    /// Whether what was traced outside every test is worth a run of its own. `has_runner` is false
    /// if the program ran its tests itself.
    fn keeps_work_outside_tests(&self, _outside: &Trace, _has_runner: bool) -> bool {
        false
    }

    /// Untraced dependencies that traced code uses, besides those noted in the registry.
    fn libraries(&self) -> BTreeSet<String> {
        BTreeSet::new()
    }

    /// Where a build tool that is part of the command keeps what it builds with probes.
    fn build_folder(&self) -> Option<&Path> {
        None
    }

    /// It is told of each access that a watched program makes.
    fn access_observer(&self) -> Option<Arc<dyn AccessObserver>> {
        None
    }

    fn can_fork(&self) -> bool {
        true
    }
}

/// What a search for a changed behaviour needs of a language, besides a probe that notes calls.
pub trait SearchLanguage: Sync {
    fn has_unit(&self, unit: &Unit) -> bool;

    /// The command that makes the calls on its stdin.
    fn driver(&self, request: &DriverRequest) -> Result<SearchDriver>;

    /// One line for the driver.
    fn driver_input(&self, call: &CallTerm) -> String;

    /// Code that makes the call, for a person to read and to run.
    fn source(&self, call: &CallTerm, outcome: &CallOutcome) -> String;

    /// A file of tests that need no runsayer. `file` is where it is going to lie.
    fn test_file(&self, tests: &[ExampleTest], file: &Path) -> String;
}

pub struct SearchDriver {
    pub words: Vec<OsString>,
    pub environment: Environment,
    pub start_mode: StartMode,
}

/// The modules that a search's calls name. A driver loads them once, before any call is timed.
pub struct NamedModules {
    pub own: BTreeSet<String>,
    pub libraries: BTreeSet<String>,
}

#[derive(Clone, Copy)]
pub struct DriverRequest<'r> {
    /// That of the user's command, in the version to be called.
    pub setup: &'r RecordingSetup,
    /// What the probe noted about the process whose calls it saw.
    pub launch: &'r [String],
    /// For the base: each of its folders, with the working tree's that `launch` names instead.
    pub moved: &'r [[PathBuf; 2]],
    pub modules: &'r NamedModules,
    /// The time at which both versions' clocks stand, in seconds since 1970.
    pub moment: u64,
    /// Seeds what the runtime leaves to chance, such as the order of a set.
    pub seed: u32,
}

/// Where to look for the function that `--call` names.
pub struct FunctionSearch<'a> {
    pub call: &'a FunctionCall,
    pub folder: &'a Path,
    pub sources: &'a SourceRoots,
    pub environment: &'a [(OsString, OsString)],
    /// Another language has failed to find it, so installed packages are searched too.
    pub is_last_resort: bool,
}

/// A function whose calls were recorded while a command ran.
pub struct RecordedFunction<'a> {
    pub unit: &'a Unit,
    /// Its name within the unit.
    pub function: &'a str,
    pub words: &'a [OsString],
    pub folder: &'a Path,
}

/// One version of a dependency.
pub struct InstalledPackage {
    /// As `--source` takes it.
    pub name: String,
    pub version: Option<String>,
    /// Equal for the same code, wherever it is installed.
    pub content: Digest,
}

/// A source file that something was compiled from.
pub struct CompiledSource {
    pub path: PathBuf,
    /// It was edited after what is made from it.
    pub is_unbuilt: bool,
}

/// Lists the project's files, which takes time.
pub type ListProjectFiles<'l> = &'l dyn Fn() -> Vec<PathBuf>;

/// Tells which sources a language's compiled files were made from.
pub trait CompiledCode: Send {
    /// By its name and mode alone.
    fn may_be_compiled(&self, file: &Path, about: &Metadata) -> bool;

    fn sources_of(&mut self, file: &Path, project: ListProjectFiles) -> Vec<CompiledSource>;
}

/// How the programs of a language find and import source files.
pub trait ModuleSystem {
    /// Of a module's source file.
    fn extension(&self) -> &'static str;

    /// Where top-level modules may be found, besides the working folder.
    fn search_folders(&self, sources: &[PathBuf]) -> Vec<PathBuf>;

    /// The dotted names of the modules that a program starts from.
    fn entry_points(&self, program: &Program) -> Vec<String>;

    /// The files that may hold the module at `path`, which has no extension.
    fn files_at(&self, path: &Path) -> Vec<PathBuf>;

    /// The last part of the name by which a file is imported.
    fn name_of<'f>(&self, file: &'f Path) -> Option<&'f str>;

    /// The dotted names that a source may import. A relative one starts with its dots.
    fn imports(&self, source: &str) -> Vec<String>;

    /// Adds the variables that make its programs import from the checkout.
    fn redirect(&self, redirect: &CheckoutRedirect, environment: &mut Environment) -> Result<()>;

    /// If the program is its interpreter: why that may have left no load log.
    fn why_not_redirected(&self, program: &str) -> Option<&'static str>;
}

/// Has a command use another version's checkout, even of what is installed from the working tree.
pub struct CheckoutRedirect<'a> {
    pub working_tree: &'a Path,
    pub checkout: &'a Path,
    pub is_traced: bool,
    /// Where untraced processes list the modules that they run, with a NUL after each.
    pub load_log: Option<&'a Path>,
}

/// What a variable lists that says where code is found.
#[derive(Clone, Copy, PartialEq)]
pub enum CodeVariable {
    /// Folders that may or may not have the code.
    SearchPath,
    /// The very files and folders that make up the program.
    ProgramParts,
}
