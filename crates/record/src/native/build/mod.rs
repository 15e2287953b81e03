//! Builds with compilers that add probes.

mod arguments;
mod c_compilers;
mod cargo;
mod cargo_command;
mod cargo_config;
mod clang;
mod ctest;
mod doctests;
mod gcc;
mod notes;
mod ordinary_programs;
mod programs;
mod recorded_c;
mod recording;
mod rust_back_end;
mod rust_crate;
mod rustc;
mod rustc_arguments;
mod shims;
mod test_runner;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

pub use cargo_command::CARGO_FOLDER;
use cargo_command::CargoCommand;
pub(crate) use clang::find as find_clang;
pub use clang::{Language, compile};
pub(super) use notes::Notes;
pub(super) use recording::RecordedBuild;
pub use rust_back_end::link_for_rustc;
pub(crate) use rust_back_end::llvm_of;
pub use rustc::wrap_rustc;
use shims::Shims;
use tempfile::NamedTempFile;

use crate::error::{During, Error, Result};
use crate::recorded::Warning;

/// While it is 1, the compilers build in a switch for every fault that `mutate` can seed.
pub const MUTANTS_VARIABLE: &str = "RUNSAYER_MUTANTS";

/// Variables to set. A later one takes the place of an earlier.
type Environment = Vec<(OsString, OsString)>;

fn wants_mutants() -> bool {
    env::var_os(MUTANTS_VARIABLE).is_some_and(|value| value == "1")
}

/// A command that is set up to use those compilers.
pub struct Build {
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
    pub warnings: Vec<Warning>,
}

impl Build {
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
        let config = cargo_config::CargoConfig::read(folder, &words, &[]);
        let mut environment = cargo::environment(&shims, &config, crates)?;
        let mut cargo_folder = None;
        if let Some(cargo) = CargoCommand::of(&words, folder, &config) {
            environment.extend(cargo.environment);
            (words, cargo_folder) = (cargo.words, Some(cargo.target));
        } else {
            let mut path = Vec::from_iter(cargo::stand_in_folder(&shims)?);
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
        crate::Watchdog::start();
        let ending = status(&mut self.command)?;
        let notes = Notes::read(self.notes.path());
        notes.pass_on();
        let was_idle = self.cargo_folder.is_none() && notes.is_empty();
        Ok(BuildOutcome { ending, was_idle, warnings: notes.warnings(&self.folder) })
    }
}

/// What a build calls in place of a program of the user's. `words` are that program and its
/// arguments.
pub fn stand_in(words: &[OsString], warn: &mut dyn FnMut(Warning)) -> Result<ExitStatus> {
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

fn status(command: &mut Command) -> Result<ExitStatus> {
    command.status().map_err(cannot_start(command))
}

fn output(command: &mut Command) -> Result<std::process::Output> {
    command.output().map_err(cannot_start(command))
}

fn cannot_start(command: &Command) -> impl FnOnce(std::io::Error) -> Error + use<> {
    let program = command.get_program().display().to_string();
    |cause| Error::CannotStart { program, cause }
}
