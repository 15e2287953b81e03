//! Recording CPython: getting the probe into the process, and serving it rewritten code.

mod call;
mod code_service;
mod diagnosis;
mod files;
mod fork_server;
mod rewriter;

use std::env;
use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

pub use call::call_command;
use code_service::CodeService;
pub use files::version;
pub use fork_server::{ForkServer, Offer};
use runsayer_trace::wire::format::{FOLDER_VARIABLE, TEST_VARIABLE};

use crate::error::{During, Result};
use crate::selection::Selection;
use crate::setup::Setup;
use crate::sources::Sources;

pub struct Probe {
    pub code: CodeService,
    environment: [(&'static str, OsString); 3],
}

impl Probe {
    pub fn start(
        setup: &Setup,
        words: &[OsString],
        sources: Sources,
        selection: &Arc<Selection>,
        scratch: &Path,
        splits_tests: bool,
    ) -> Result<Self> {
        diagnosis::check_flags(words, &setup.folder)?;
        let files = files::unpack()?;
        let socket = scratch.join("code");
        let code = CodeService::start(&socket, sources, selection, &files)
            .during("listen for the program")?;

        let mut path = files.join("startup").into_os_string();
        if let Some(users) = env::var_os("PYTHONPATH").filter(|path| !path.is_empty()) {
            path.extend([":".into(), users]);
        }
        let capture = &setup.capture;
        let options =
            [("exact", capture.exact), ("imports", capture.imports), ("tests", splits_tests)];
        let options: Vec<_> = options.iter().filter(|it| it.1).map(|it| it.0).collect();
        let environment = [
            ("PYTHONPATH", path),
            ("RUNSAYER_CODE", socket.into()),
            ("RUNSAYER_OPTIONS", options.join(" ").into()),
        ];
        Ok(Self { code, environment })
    }

    /// Makes the command record into `folder`. Returns the text in its environment that it shares
    /// with the runs of the folders beside that one.
    pub fn attach(&self, command: &mut Command, folder: &Path) -> Vec<u8> {
        command
            .envs(self.environment.clone())
            .env(FOLDER_VARIABLE, folder)
            .env_remove(TEST_VARIABLE);
        let beside = folder.parent().unwrap_or(folder).as_os_str().as_bytes();
        [FOLDER_VARIABLE.as_bytes(), b"=", beside, b"/"].concat()
    }

    pub fn why_nothing_was_traced(&self, has_failed: bool) -> String {
        self.code.with_loaded(|sources, loaded| {
            diagnosis::why_nothing_was_traced(sources, loaded, has_failed)
        })
    }
}
