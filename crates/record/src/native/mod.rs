//! Recording C, C++ and Rust: compilers that add probes, and the runtime that those probes load.

pub mod build;
mod diagnosis;
mod modules;
mod packages;
mod plain_objects;
mod program_sources;
mod units;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock, Mutex};

use build::RecordedBuild;
pub(crate) use diagnosis::is_lent;
use modules::Modules;
pub(crate) use program_sources::{NativeProgram, is_native_source};
use runsayer_llvm::abi::{RUNTIME_VARIABLE, SOCKET_VARIABLE};
use runsayer_trace::{Digest, Trace, UnitId, Units};

use crate::cache;
use crate::catalogue::Catalogue;
use crate::error::{During, Result};
use crate::listener::Listener;
use crate::probes::Brief;
use crate::sources::is_compiled;

const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.so"));

/// Changes whenever the runtime does.
pub fn version() -> Digest {
    static VERSION: LazyLock<Digest> = LazyLock::new(|| Digest::of(RUNTIME));
    *VERSION
}

pub struct Probe {
    _listener: Listener,
    modules: Arc<Mutex<Modules>>,
    build: RecordedBuild,
    program: PathBuf,
}

impl Probe {
    /// A command of cargo's gets more words.
    pub fn start(brief: &Brief, words: &mut Vec<OsString>) -> Result<Self> {
        let runtime = cache::folder()?.join(format!("runtime-{}.so", version()));
        cache::keep(&runtime, RUNTIME)?;
        let socket = brief.scratch.join("modules");
        let notes = brief.scratch.join("build-notes");
        let modules = Arc::new(Mutex::new(Modules::new(brief, notes.clone())));
        let served = Arc::clone(&modules);
        let answer =
            move |stream| served.lock().expect("only this thread could panic").answer(stream);
        let listener = Listener::start(&socket, answer).during("listen for the program")?;

        let mut build = RecordedBuild::prepare(brief, words, &notes)?;
        build.environment.extend([
            (RUNTIME_VARIABLE.into(), runtime.into()),
            (SOCKET_VARIABLE.into(), socket.into()),
        ]);
        let program = brief.setup.folder.join(&words[0]);
        Ok(Self { _listener: listener, modules, build, program })
    }

    pub fn attach(&self, command: &mut Command) {
        command.envs(self.build.environment.iter().cloned());
    }

    /// Whether work that is outside every test may have been done for one of ctest's. Only compiled
    /// code looks up which of those is running.
    pub fn may_be_of_ctest(&self, outside: &Trace, units: &Units) -> bool {
        let is_other_code = |unit: UnitId| !is_compiled(units.unit(unit).path.as_ref());
        self.build.may_split_ctest && outside.units().into_iter().any(is_other_code)
    }

    pub fn build_folder(&self) -> Option<&Path> {
        self.build.folder.as_deref()
    }

    /// None if no compiled program is to blame.
    pub fn why_nothing_was_traced(
        &self,
        catalogue: &Catalogue,
        has_failed: bool,
    ) -> Option<String> {
        let modules = self.modules.lock().ok()?;
        if modules.has_met_code() {
            return Some(diagnosis::why_no_function_ran(catalogue, has_failed));
        }
        let of_the_build = modules.build_warnings().first().map(ToString::to_string);
        of_the_build.or_else(|| diagnosis::why_no_module_loaded(catalogue, &self.program))
    }
}
