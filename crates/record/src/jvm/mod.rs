//! Recording the JVM: getting the agent into each one, and serving it rewritten classes.

mod agent;
pub mod archive;
mod artifact;
mod build_tool;
pub mod call;
mod class_path;
mod class_service;
mod installed;
pub mod javac;
mod kept_alive;
mod launch;
mod packages;
mod recompiler;
mod recorded_call;
pub(crate) mod search;
mod source_finder;
mod source_index;
mod traced_classes;

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use runsayer_trace::{Digest, Output};
use tracing::debug;

use crate::error::{Error, IoContext, Result};
use crate::language::{
    CodeVariable, CompiledCode, FunctionSearch, InstalledPackage, Language, Probe, ProbeContext,
    RecordedFunction, SearchLanguage,
};
use crate::paths::is_named;
use crate::setup::{CallTarget, FunctionCall, RecordingSetup};
use crate::sources::FileConventions;
use crate::toolchains::{InstalledTool, ToolState, ToolchainCheck};
use crate::worker::Worker;
use class_service::{ClassRewriter, ClassService};
use kept_alive::KeptAliveWorker;
use source_index::CompiledClasses;
use traced_classes::TracedClasses;

/// Every JVM reads this, however a build tool starts it.
const OPTIONS_VARIABLE: &str = "JAVA_TOOL_OPTIONS";
/// Every JVM reads this too, and it overrides the command line.
const LAST_OPTIONS_VARIABLE: &str = "_JAVA_OPTIONS";
/// Probes may make a method so long that it would no longer be compiled.
const COMPILER_OPTIONS: &str = "-XX:-DontCompileHugeMethods";
/// An exception that is thrown often would lose its message, so that equal calls would differ.
const OPTIONS_FOR_CALLS: &str = " -XX:-OmitStackTraceInFastThrow";
const JDK: &str = "install a JDK, 8 to 25 (`apt install default-jdk-headless`)";

const FILES: FileConventions = FileConventions {
    extensions: &["jar", "class", "java", "kt", "scala"],
    test_extensions: &source_index::EXTENSIONS,
    // Maven and Gradle keep tests apart, so here `test` is part of a name, as in `com.test.shop`.
    is_test: |path| {
        let roots = ["src/main/java", "src/main/kotlin", "src/main/scala", "src/main/groovy"];
        let is_main = || path.ancestors().any(|above| is_named(above, &roots));
        (is_named(path, &["test", "tests"]) && is_main()).then_some(false)
    },
    is_cache: |name| name.starts_with(b"hsperfdata_"),
    ..FileConventions::NONE
};

pub struct Jvm;

impl Language for Jvm {
    fn name(&self) -> &'static str {
        "JVM"
    }

    fn version(&self) -> Digest {
        agent::version()
    }

    fn files(&self) -> &'static FileConventions {
        &FILES
    }

    fn toolchains(&self) -> &'static [ToolchainCheck] {
        &[
            ToolchainCheck { tool: "java", purpose: "JVM programs", check: check_java },
            ToolchainCheck { tool: "javac", purpose: "JVM programs", check: check_javac },
        ]
    }

    fn start_probe(&self, context: &mut ProbeContext) -> Result<Option<Box<dyn Probe>>> {
        let words = &mut *context.words;
        let is_jvm_command = launch::starts_a_jvm(words);
        let Some(traced_classes) =
            TracedClasses::find(context.registry, &context.setup.folder, words)
        else {
            let cause = format!(
                "--source {} holds no JVM code; name a folder of source files or of classes, or a jar",
                context.registry.sources
            );
            return if is_jvm_command { Err(Error::NothingTraced { cause }) } else { Ok(None) };
        };
        let files = agent::unpack()?;
        let agent = match agent::build(&files, words) {
            Err(cause) if is_jvm_command => return Err(Error::NothingTraced { cause }),
            agent => agent,
        };
        launch::make_gradle_rerun_tests(words, &files.join(agent::GRADLE_SCRIPT));
        debug!(?agent, "the agent for each JVM");
        let classes = Arc::new(ClassRewriter::new(context, traced_classes, files.join("classes")));
        let pipes = context.scratch.join("classes");
        let _service = ClassService::start(&pipes, &classes).during("listen for the program")?;
        let options = agent.map(|jar| {
            let more = context.setup.capture.split.as_ref().map_or("", |_| OPTIONS_FOR_CALLS);
            let own = format!("\"-javaagent:{}\" {COMPILER_OPTIONS}{more}", jar.display());
            let options = users_options().map_or(own.clone(), |users| format!("{own} {users}"));
            context.set(OPTIONS_VARIABLE, &options);
            context.set("RUNSAYER_CLASSES", pipes);
            // For `ChildProcess.java`.
            context.set("RUNSAYER_JVM_OPTIONS", own);
            options
        });
        Ok(Some(Box::new(JvmProbe { options, _service, classes })))
    }

    fn kept_alive_worker(&self, words: &[OsString]) -> Option<Result<Box<dyn Worker>>> {
        Some(KeptAliveWorker::new(words).map(|worker| Box::new(worker) as _))
    }

    fn installed_packages(&self, setup: &RecordingSetup) -> Vec<InstalledPackage> {
        installed::packages(setup)
    }

    fn call_of(&self, recorded: &RecordedFunction) -> Option<FunctionCall> {
        recorded_call::call_of(recorded)
    }

    fn find_function(&self, search: &FunctionSearch) -> Result<Option<Arc<dyn CallTarget>>> {
        Ok(call::find_method(search)?.map(|method| Arc::new(method) as _))
    }

    fn search(&self) -> Option<&dyn SearchLanguage> {
        Some(&search::JvmSearch)
    }

    fn compiled_code(&self, is_traced: bool) -> Option<Box<dyn CompiledCode>> {
        (!is_traced).then(|| Box::new(CompiledClasses::default()) as _)
    }

    fn code_variable(&self) -> Option<(&'static str, CodeVariable)> {
        Some(("CLASSPATH", CodeVariable::ProgramParts))
    }

    fn set_temporary_folder(&self, command: &mut Command, folder: &Path) {
        command.env(LAST_OPTIONS_VARIABLE, with_temporary_folder(folder));
    }

    fn hide_temporary_folder(&self, output: Output, folder: &Path) -> Output {
        let users = env::var_os(LAST_OPTIONS_VARIABLE);
        without_announcement(output, LAST_OPTIONS_VARIABLE, &with_temporary_folder(folder), users)
    }
}

fn check_java() -> ToolState {
    // Java 8 calls itself 1.8.
    InstalledTool::named("java", "-version", JDK)?.within([1, 8].., JDK)
}

fn check_javac() -> ToolState {
    let path =
        javac::find(Path::new("java")).ok_or(format!("not on PATH or in JAVA_HOME; {JDK}"))?;
    InstalledTool::at(path, "-version")?.within([1, 8].., JDK)
}

struct JvmProbe {
    /// Those that load the agent, with the user's after them; or why there is no agent.
    options: Result<String, String>,
    _service: ClassService,
    classes: Arc<ClassRewriter>,
}

impl Probe for JvmProbe {
    fn why_nothing_was_traced(&self, has_failed: bool) -> Option<String> {
        match &self.options {
            Ok(_) => self.classes.why_nothing_was_traced(has_failed),
            Err(cause) => self.classes.registry.has_loaded_nothing().then(|| cause.clone()),
        }
    }

    fn restore_output(&self, output: Output) -> Output {
        let Ok(options) = &self.options else { return output };
        let users = users_options().map(Into::into);
        without_announcement(output, OPTIONS_VARIABLE, options.as_ref(), users)
    }

    fn can_fork(&self) -> bool {
        false
    }
}

fn users_options() -> Option<String> {
    env::var(OPTIONS_VARIABLE).ok().filter(|options| !options.is_empty())
}

fn with_temporary_folder(folder: &Path) -> OsString {
    let mut options = env::var_os(LAST_OPTIONS_VARIABLE).unwrap_or_default();
    options.push(format!(" \"-Djava.io.tmpdir={}\"", folder.display()));
    options
}

/// A JVM announces the options in a variable, and would have announced only the user's.
fn without_announcement(said: Output, name: &str, ours: &OsStr, users: Option<OsString>) -> Output {
    let line = |options: &OsStr| format!("Picked up {name}: {}\n", options.display());
    let instead = users.as_deref().map(line).unwrap_or_default();
    said.replacing(line(ours).as_bytes(), instead.as_bytes())
}
