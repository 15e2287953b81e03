//! Recording the JVM: getting the agent into each one, and serving it rewritten classes.

mod agent;
mod archive;
mod artifact;
mod build_tool;
mod call;
mod class_path;
mod class_service;
mod class_sources;
mod classes;
mod diagnosis;
pub mod javac;
mod kept_alive;
mod launch;
mod origins;
mod packages;
mod recompiler;
mod source_finder;
mod source_index;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

pub use agent::version;
pub use call::{JvmMethod, find_method};
use class_service::ClassService;
pub(crate) use class_sources::ClassSources;
use classes::Classes;
pub use kept_alive::KeptJvm;
pub use launch::Launch;
use origins::Origins;
use runsayer_trace::Output;

use crate::error::{During, Error, Result};
use crate::probes::Brief;

/// Every JVM reads this, however a build tool starts it.
const OPTIONS_VARIABLE: &str = "JAVA_TOOL_OPTIONS";
/// Probes may make a method so long that it would no longer be compiled.
const COMPILER_OPTIONS: &str = "-XX:-DontCompileHugeMethods";

pub struct Probe {
    /// Or why there is no agent.
    agent: std::result::Result<Agent, String>,
    classes: Arc<Classes>,
}

struct Agent {
    /// Those that load the agent, and those with the user's after them.
    own_options: String,
    options: String,
    pipes: PathBuf,
    _service: ClassService,
}

impl Probe {
    pub fn start(brief: &Brief, words: &mut Vec<OsString>) -> Result<Option<Self>> {
        let is_jvm_command = launch::starts_a_jvm(words);
        let Some(origins) = Origins::find(brief.catalogue, &brief.setup.folder, words) else {
            return if is_jvm_command {
                Err(diagnosis::no_jvm_code(&brief.catalogue.sources))
            } else {
                Ok(None)
            };
        };
        let files = agent::unpack()?;
        let classes = Arc::new(Classes::new(brief, origins, files.join("classes")));
        let agent = match agent::build(&files, words) {
            Err(cause) if is_jvm_command => return Err(Error::NothingTraced { cause }),
            Err(cause) => Err(cause),
            Ok(jar) => {
                let pipes = brief.scratch.join("classes");
                let service = ClassService::start(&pipes, Arc::clone(&classes));
                let service = service.during("listen for the program")?;
                let own = format!("\"-javaagent:{}\" {COMPILER_OPTIONS}", jar.display());
                let options = users_options().map_or(own.clone(), |users| format!("{own} {users}"));
                Ok(Agent { own_options: own, options, pipes, _service: service })
            }
        };
        launch::make_gradle_rerun_tests(words, &files.join(agent::GRADLE_SCRIPT));
        Ok(Some(Self { agent, classes }))
    }

    pub fn attach(&self, command: &mut Command) {
        if let Ok(agent) = &self.agent {
            command.env(OPTIONS_VARIABLE, &agent.options).env("RUNSAYER_CLASSES", &agent.pipes);
            // For `ChildProcess.java`.
            command.env("RUNSAYER_JVM_OPTIONS", &agent.own_options);
        }
    }

    /// A JVM announces the options that it was given, which it would not have done unrecorded.
    pub fn without_announcement(&self, output: Output) -> Output {
        let Ok(agent) = &self.agent else { return output };
        let line = |options: &str| format!("Picked up {OPTIONS_VARIABLE}: {options}\n");
        let instead = users_options().map(|users| line(&users)).unwrap_or_default();
        output.replacing(line(&agent.options).as_bytes(), instead.as_bytes())
    }

    /// None if no JVM was seen, so that the cause lies elsewhere.
    pub fn why_nothing_was_traced(&self, has_failed: bool) -> Option<String> {
        match &self.agent {
            Ok(_) => self.classes.why_nothing_was_traced(has_failed),
            Err(_) if self.classes.is_other_code_loaded() => None,
            Err(cause) => Some(cause.clone()),
        }
    }
}

fn users_options() -> Option<String> {
    env::var(OPTIONS_VARIABLE).ok().filter(|options| !options.is_empty())
}
