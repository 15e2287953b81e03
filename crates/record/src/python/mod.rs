//! Recording CPython: getting the probe into the process, and serving it rewritten code.

mod call;
mod code_service;
mod diagnosis;
mod files;
mod installed;
mod packages;
mod python_path;
mod rewriter;
mod unprobed;

use std::env;
use std::ffi::OsString;
use std::process::Command;

pub use call::{
    ColumnType, Parameter, ParameterKind, call_command, describe_command, has_module, is_installed,
    types_and_result,
};
pub use diagnosis::why_nothing_was_traced;
pub use files::{startup_folder, version};
pub use packages::imported_libraries;
pub use python_path::restore_python_path;
pub use unprobed::UnprobedInterpreters;

use crate::error::{During, Result};
use crate::listener::Listener;
use crate::probes::Brief;

pub struct Probe {
    _code: Listener,
    environment: [(&'static str, OsString); 3],
}

impl Probe {
    pub fn start(brief: &Brief, words: &[OsString]) -> Result<Self> {
        diagnosis::check_flags(words, &brief.setup.folder)?;
        let files = files::unpack()?;
        let socket = brief.scratch.join("code");
        let code = code_service::start(&socket, brief, &files).during("listen for the program")?;

        let startup = files.join("startup");
        let spare = python_path::spare_variable(&startup);
        let mut path = startup.into_os_string();
        let given = brief.setup.environment.iter().find(|(name, _)| name == "PYTHONPATH");
        let users = given.map(|(_, path)| path.clone()).or_else(|| env::var_os("PYTHONPATH"));
        if let Some(users) = users.filter(|path| !path.is_empty()) {
            path.extend([":".into(), users]);
        }
        Ok(Self {
            _code: code,
            environment: [("PYTHONPATH", path), spare, ("RUNSAYER_CODE", socket.into())],
        })
    }

    pub fn attach(&self, command: &mut Command) {
        command.envs(self.environment.clone());
    }
}
