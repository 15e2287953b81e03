//! Builds with compilers that add probes.

mod arguments;
mod c_compilers;
mod cargo;
mod clang;
mod ctest;
mod doctests;
mod gcc;
mod notes;
mod ordinary_programs;
mod programs;
mod recorded_c;
mod recording;
mod rust_crate;
mod rustc;
mod test_runner;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use tempfile::NamedTempFile;
use tracing::debug;

use crate::error::{Error, IoContext, Result};
use crate::process::Watchdog;
use crate::recorded::{RecorderWarning, WarningSink};
use cargo::{CargoCommand, CargoConfig};
use programs::{Shims, status};

pub(crate) use clang::find as find_clang;
pub use clang::{CDialect, compile};
pub(super) use notes::BuildNotes;
pub(super) use ordinary_programs::{instrumented_copy, is_instrumented_link};
pub use programs::MUTANTS_VARIABLE;
pub(super) use recording::RecordedBuild;
pub(crate) use rustc::llvm_of;
pub use rustc::{link_for_rustc, wrap_rustc};

/// A command that is set up to use those compilers.
pub struct InstrumentedBuild {
    pub command: Command,
    /// Where cargo puts what it builds, if the command is cargo's.
    pub cargo_folder: Option<PathBuf>,
    folder: PathBuf,
    notes: NamedTempFile,
}

/// How a build went.
pub struct BuildOutcome {
    pub ending: ExitStatus,
    /// It is not cargo's, and compiled nothing through runsayer.
    pub was_idle: bool,
    /// One for each file that got no probes.
    pub warnings: Vec<RecorderWarning>,
}

impl InstrumentedBuild {
    /// `runsayer` is this program, which the build will call as its compiler. `crates` names the
    /// dependencies that get probes too.
    pub fn new(
        words: &[OsString],
        folder: &Path,
        runsayer: &Path,
        crates: &[String],
    ) -> Result<Self> {
        if words.is_empty() {
            let cause = "there is no build to run; give one after `--`, such as `-- make`".into();
            return Err(Error::BadCommand { cause });
        }
        let (shims, mut words) = (Shims::of(runsayer)?, words.to_vec());
        let config = CargoConfig::read(folder, &words, &[]);
        let mut environment = cargo::environment(&shims, &config, crates)?;
        let mut cargo_folder = None;
        if let Some(cargo) = CargoCommand::of(&words, folder, &config) {
            environment.extend(cargo.environment);
            (words, cargo_folder) = (cargo.words, Some(cargo.target));
        } else {
            let mut path = Vec::from_iter(shims.folder_for(cargo::STAND_IN_FOLDER, "cargo")?);
            match clang::find() {
                Ok(_) => {
                    environment.extend(c_compilers::environment(&shims, folder, &mut words)?);
                    path.push(shims.folder);
                }
                Err(_) if cargo::is_near(folder) => {}
                // Otherwise a configure script would only say that the compiler does not work.
                Err(error) => return Err(error),
            }
            let path = programs::joined(path.into_iter().chain(programs::folders()));
            environment.push(("PATH".into(), path));
        }
        let notes = NamedTempFile::new().during("create a temporary file")?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(folder);
        command.envs(environment).env(notes::VARIABLE, notes.path());
        Ok(Self { command, cargo_folder, folder: folder.to_owned(), notes })
    }

    pub fn run(&mut self) -> Result<BuildOutcome> {
        Watchdog::start();
        debug!(program = %self.command.get_program().display(), cargo_folder = ?self.cargo_folder, "building with probes");
        let ending = status(&mut self.command)?;
        let notes = BuildNotes::read(self.notes.path());
        notes.pass_on();
        let was_idle = self.cargo_folder.is_none() && notes.is_empty();
        Ok(BuildOutcome { ending, was_idle, warnings: notes.warnings(&self.folder) })
    }
}

/// What a build calls in place of a program of the user's. `words` are that program and its
/// arguments.
pub fn stand_in(words: &[OsString], warn: WarningSink) -> Result<ExitStatus> {
    let cause = "this command is for a build to call; use `runsayer build -- make`".to_owned();
    let (program, arguments) = words.split_first().ok_or(Error::BadCommand { cause })?;
    match program.to_str() {
        Some("cargo") => cargo::stand_in(arguments),
        Some(recorded_c::MODE) => recorded_c::stand_in(arguments, warn),
        Some(ctest::NAME) => ctest::stand_in(arguments),
        Some("rustdoc") => doctests::stand_in(arguments),
        _ => c_compilers::stand_in(program, arguments, warn),
    }
}
