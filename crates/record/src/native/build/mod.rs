//! Builds with compilers that add probes.

mod arguments;
mod cargo;
mod clang;
mod rustc;
mod shims;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

pub use cargo::{CARGO_FOLDER, TARGET_VARIABLE, prepare_recording};
pub(crate) use clang::find as find_clang;
pub use clang::{Language, compile};
pub(crate) use rustc::llvm_of;
pub use rustc::{link_for_rustc, wrap_rustc};
use tempfile::NamedTempFile;

use crate::error::{During, Error, Result};

/// While it is 1, the compilers build in a switch for every fault that `mutate` can seed.
pub const MUTANTS_VARIABLE: &str = "RUNSAYER_MUTANTS";

fn wants_mutants() -> bool {
    env::var_os(MUTANTS_VARIABLE).is_some_and(|it| it == "1")
}

/// A command that is set up to use those compilers.
pub struct Build {
    pub command: Command,
    /// Where cargo puts what it builds, if the command is cargo's.
    pub cargo_folder: Option<PathBuf>,
    /// For any other: a file that stays empty unless a compiler runs.
    witness: Option<NamedTempFile>,
}

impl Build {
    /// `runsayer` is this program, which the build will call as its compiler.
    pub fn new(words: &[OsString], folder: &Path, runsayer: &Path) -> Result<Self> {
        let cause = "there is no build to run; give one after `--`, such as `-- make`".to_owned();
        let (program, arguments) = words.split_first().ok_or(Error::BadCommand { cause })?;
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder);
        if let Some(cargo) = cargo::Cargo::of(words, folder) {
            command.envs(cargo.environment(runsayer)?);
            return Ok(Self { command, cargo_folder: Some(cargo.target), witness: None });
        }
        // Otherwise a configure script would only say that the compiler does not work.
        clang::find()?;
        let compilers = shims::compilers(runsayer)?;
        let path = [compilers.clone()].into_iter().chain(shims::path_without_them());
        command.env("PATH", env::join_paths(path).unwrap_or_default());
        command.env("CC", compilers.join("cc")).env("CXX", compilers.join("c++"));
        let witness = NamedTempFile::new().during("create a temporary file")?;
        command.env(clang::WITNESS_VARIABLE, witness.path());
        Ok(Self { command, cargo_folder: None, witness: Some(witness) })
    }

    /// Whether it has run without compiling any C or C++ through runsayer.
    pub fn was_idle(&self) -> bool {
        self.witness
            .as_ref()
            .is_some_and(|file| file.as_file().metadata().is_ok_and(|it| it.len() == 0))
    }

    pub fn run(&mut self) -> Result<ExitStatus> {
        crate::Watchdog::start();
        status(&mut self.command)
    }
}

fn status(command: &mut Command) -> Result<ExitStatus> {
    command.status().map_err(cannot_start(command))
}

fn cannot_start(command: &Command) -> impl FnOnce(std::io::Error) -> Error + use<> {
    let program = command.get_program().display().to_string();
    |cause| Error::CannotStart { program, cause }
}
