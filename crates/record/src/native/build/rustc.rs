//! The wrapper of rustc, which decides whether a crate gets probes, and tells cargo what that
//! rested on.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs};

use runsayer_llvm::abi::{self, RUNTIME_VARIABLE};

use super::rust_back_end::BackEnd;
use super::rustc_arguments::RustcArguments;
use super::{MUTANTS_VARIABLE, cargo, notes, status};
use crate::error::{During, Error, Result};
use crate::native::packages::{Package, is_downloaded, is_vendored};
use crate::recorded::Warning;

/// What is built depends on it, so that cargo builds again for another runsayer, or for none.
pub const VERSION_VARIABLE: &str = "RUNSAYER_BUILD";
/// Optimising at link time would take the code of a library from before it had probes.
pub const LINK_TIME_SETTINGS: [&str; 2] = ["lto", "linker-plugin-lto"];
/// pip, maturin or setuptools-rust sets one of these. What they build gets installed.
const PYTHON_BUILD_VARIABLES: [&str; 4] = [
    "PIP_BUILD_TRACKER",
    "_PYPROJECT_HOOKS_BUILD_BACKEND",
    "PYO3_ENVIRONMENT_SIGNATURE",
    "PYTHON_SYS_EXECUTABLE",
];

pub fn version() -> String {
    format!("{}-{}", env!("CARGO_PKG_VERSION"), abi::VERSION.escape_ascii())
}

pub fn is_for_python() -> bool {
    PYTHON_BUILD_VARIABLES.iter().any(|name| env::var_os(name).is_some())
}

/// `words` are any wrapper for the workspace's crates, rustc, and its arguments.
pub fn wrap_rustc(words: &[OsString], warn: &mut dyn FnMut(Warning)) -> Result<ExitStatus> {
    let is_option = |word: &OsString| matches!(word.as_encoded_bytes(), [b'-' | b'@', ..]);
    let (programs, given) = words.split_at(words.iter().position(is_option).unwrap_or(words.len()));
    let cause = "this command is for cargo to call; use `runsayer build -- cargo build`".to_owned();
    let rustc = programs.last().ok_or(Error::BadCommand { cause })?;
    let chain: Vec<_> = cargo::WRAPPER.users().into_iter().chain(programs.to_vec()).collect();
    let mut command = Command::new(&chain[0]);
    command.args(&chain[1..]).env_remove(RUNTIME_VARIABLE);
    if given == ["-vV"] {
        let ending = status(command.args(given))?;
        // cargo names its files after a hash of this text. So those with probes lie beside the
        // ordinary ones in any target folder, and neither is taken for the other.
        let _ = writeln!(std::io::stdout(), "wrapper: runsayer");
        return Ok(ending);
    }
    let arguments = RustcArguments::parse(given);
    let Some(package) = package_of(&arguments) else { return status(command.args(given)) };

    let is_own = is_own(&package, &arguments);
    let is_wanted = is_own || cargo::is_requested(&package);
    // A generic function is compiled in the crate that uses it.
    let has_wanted_code = is_wanted
        || arguments.dependencies().any(|(name, _)| env::var(cargo::variable_for(name)).is_ok());
    let is_macro = arguments.values("--crate-type").any(|kind| kind == "proc-macro");
    let ending = if is_for_python() || is_macro {
        status(command.args(given))?
    } else if let Some(target) = arguments.foreign_target() {
        if is_wanted && target.contains("linux") {
            notes::not_traced(&arguments.root(), format!("it is compiled for {target}"), warn);
        }
        status(command.args(given))?
    } else if has_wanted_code
        && let Ok(back_end) =
            BackEnd::of_crate(rustc, &arguments, is_own.then_some(&package.folder))
                .map_err(|cause| notes::not_traced(&arguments.root(), cause.to_string(), warn))
    {
        let unwanted = [&LINK_TIME_SETTINGS[..], &["incremental"]].concat();
        command.args(arguments.without_settings(&unwanted));
        let ending = status(back_end.take_over(&mut command, &arguments)?)?;
        if ending.success() {
            notes::compiled(&arguments.root());
            let archives = ["rlib", "a"].map(|extension| arguments.output("lib", extension));
            for archive in archives.iter().flatten().filter(|archive| archive.is_file()) {
                back_end.finish_archive(archive, warn)?;
            }
        }
        ending
    } else {
        status(command.args(arguments.without_settings(&LINK_TIME_SETTINGS)))?
    };

    let mut variables = Vec::from_iter((!is_own).then(|| cargo::variable_for(&package.name)));
    if has_wanted_code {
        variables.extend([VERSION_VARIABLE, MUTANTS_VARIABLE].map(String::from));
        variables.extend(PYTHON_BUILD_VARIABLES.map(String::from));
    }
    if let Some(file) = arguments.output("", "d").filter(|file| ending.success() && file.is_file())
    {
        depend_on(&variables, &file)?;
    }
    Ok(ending)
}

/// None unless cargo is compiling code that may end up in a program. A build script runs rustc too.
fn package_of(arguments: &RustcArguments) -> Option<Package> {
    let is_for_a_program = env::var("CARGO_CRATE_NAME").ok()? == arguments.crate_name()
        && env::var_os("CARGO_CFG_TARGET_OS").is_none()
        && !arguments.crate_name().starts_with("build_script_")
        && arguments.values("--emit").any(|kinds| kinds.contains("link"));
    is_for_a_program.then_some(Package {
        name: env::var("CARGO_PKG_NAME").ok()?,
        version: env::var("CARGO_PKG_VERSION").ok()?,
        folder: PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?),
    })
}

/// cargo silences the warnings of a crate that is not the user's, but so may the user.
fn is_own(package: &Package, arguments: &RustcArguments) -> bool {
    let is_copy = is_vendored(&package.folder) && env::var_os("CARGO_PRIMARY_PACKAGE").is_none();
    arguments.values("--cap-lints").next().is_none() || !is_downloaded(&package.folder) && !is_copy
}

/// Has cargo build the crate again when one of these changes.
fn depend_on(variables: &[String], dependency_file: &Path) -> Result<()> {
    let line = |name: &String| {
        let value = env::var(name).map(|value| format!("={value}")).unwrap_or_default();
        format!("\n# env-dep:{name}{}\n", value.replace('\\', "\\\\").replace('\n', "\\n"))
    };
    let lines: String = variables.iter().map(line).collect();
    let file = fs::File::options().append(true).open(dependency_file);
    file.and_then(|mut file| file.write_all(lines.as_bytes())).during("note a dependency")
}
