//! The wrapper of rustc, which decides whether a crate gets probes, and tells cargo what that
//! rested on.
//!
//! rustc leaves bitcode where objects would be, and its own LLVM makes objects of that once it has
//! probes: in a library afterwards, and for a program as it is linked.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs};

use runsayer_llvm::abi::RUNTIME_VARIABLE;
use runsayer_llvm::{IrOptions, LlvmLibrary, RustCrate, instrument};
use serde::{Deserialize, Serialize};

use super::arguments::expanded;
use super::cargo::{self, LINKER_VARIABLE, VERSION_VARIABLE};
use super::notes;
use super::programs::{MUTANTS_VARIABLE, output, status, wants_mutants};
use super::rust_crate::{self, RustcArguments, inputs_in};
use crate::error::{Error, IoContext, Result};
use crate::native::packages::{CargoPackage, is_downloaded, is_vendored};
use crate::paths::{file_name, has_extension};
use crate::recorded::WarningSink;

/// Optimising at link time would take the code of a library from before it had probes.
pub const LINK_TIME_SETTINGS: [&str; 2] = ["lto", "linker-plugin-lto"];
/// pip, maturin or setuptools-rust sets one of these. What they build gets installed.
const PYTHON_BUILD_VARIABLES: [&str; 4] = [
    "PIP_BUILD_TRACKER",
    "_PYPROJECT_HOOKS_BUILD_BACKEND",
    "PYO3_ENVIRONMENT_SIGNATURE",
    "PYTHON_SYS_EXECUTABLE",
];
const BACK_END_VARIABLE: &str = "RUNSAYER_BACK_END";
const TO_BITCODE: &str = "-Clinker-plugin-lto -Cdebuginfo=2 -Csplit-debuginfo=off -Copt-level=0 \
    -Ccodegen-units=1 -Cno-prepopulate-passes -Cpasses=name-anon-globals";
const STANDARD_LIBRARY: [&str; 3] = ["/rustc/", "/rust/deps/", "/rustlib/src/"];
/// From the 2024 edition on, rustdoc compiles the doctests into one library.
const DOCTESTS: &str = "libdoctest_bundle";

pub fn is_for_python() -> bool {
    PYTHON_BUILD_VARIABLES.iter().any(|name| env::var_os(name).is_some())
}

/// `words` are any wrapper for the workspace's crates, rustc, and its arguments.
pub fn wrap_rustc(words: &[OsString], warn: WarningSink) -> Result<ExitStatus> {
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
        back_end.take_over(&mut command, &arguments)?;
        let ending = status(&mut command)?;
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
fn package_of(arguments: &RustcArguments) -> Option<CargoPackage> {
    let is_for_a_program = env::var("CARGO_CRATE_NAME").ok()? == arguments.crate_name()
        && env::var_os("CARGO_CFG_TARGET_OS").is_none()
        && !arguments.crate_name().starts_with("build_script_")
        && arguments.values("--emit").any(|kinds| kinds.contains("link"));
    is_for_a_program.then_some(CargoPackage {
        name: env::var("CARGO_PKG_NAME").ok()?,
        version: env::var("CARGO_PKG_VERSION").ok()?,
        folder: PathBuf::from(env::var_os("CARGO_MANIFEST_DIR")?),
    })
}

/// cargo silences the warnings of a crate that is not the user's, but so may the user.
fn is_own(package: &CargoPackage, arguments: &RustcArguments) -> bool {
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

/// What the crate's own options asked for.
#[derive(Serialize, Deserialize)]
pub struct BackEnd {
    llvm: PathBuf,
    level: u8,
    keeps_debug_info: bool,
    linker: String,
    root: PathBuf,
    /// Where rustc lists the files that it read, before it generates code.
    dependency_file: Option<PathBuf>,
    /// From each `--remap-path-prefix`: the real prefix, and what debug information has for it.
    prefixes: Vec<(PathBuf, PathBuf)>,
    /// Of its package, if that is the user's.
    own_folder: Option<PathBuf>,
    rust: RustCrate,
}

impl BackEnd {
    pub fn of_crate(
        rustc: &OsString,
        arguments: &RustcArguments,
        own_folder: Option<&PathBuf>,
    ) -> Result<Self> {
        let level = arguments.setting("opt-level").or(arguments.has("-O").then_some("3"));
        let debug_info = arguments.setting("debuginfo").or(arguments.has("-g").then_some("2"));
        let prefixes =
            arguments.values("--remap-path-prefix").filter_map(|map| map.rsplit_once('='));
        Ok(Self {
            llvm: llvm_of(rustc)?,
            level: level.map_or(0, |level| level.parse().unwrap_or(2)),
            keeps_debug_info: debug_info.is_some_and(|level| !["0", "none"].contains(&level)),
            linker: arguments.setting("linker").unwrap_or("cc").to_owned(),
            root: arguments.root(),
            dependency_file: arguments.output("", "d"),
            prefixes: prefixes.map(|(real, shown)| (real.into(), shown.into())).collect(),
            own_folder: own_folder.cloned(),
            rust: rust_crate::describe(arguments),
        })
    }

    /// Adds what makes rustc leave bitcode, and call runsayer as its linker.
    pub fn take_over(&self, command: &mut Command, arguments: &RustcArguments) -> Result<()> {
        let cause = format!("{LINKER_VARIABLE} is gone; keep the environment that runsayer sets");
        let linker = env::var(LINKER_VARIABLE).map_err(|_| Error::BadCommand { cause })?;
        // Their default follows the level of optimisation.
        let has_assertions = self.level == 0 || arguments.setting("debug-assertions").is_some();
        command.args((!has_assertions).then_some("-Cdebug-assertions=off"));
        command.args(TO_BITCODE.split(' ')).arg(format!("-Clinker={linker}"));
        command.env(BACK_END_VARIABLE, serde_json::to_string(self).during("describe the build")?);
        Ok(())
    }

    fn finish_archive(&self, archive: &Path, warn: WarningSink) -> Result<()> {
        let folder = tempfile::tempdir().during("create a temporary folder")?;
        let archive = std::path::absolute(archive).during("find the library")?;
        let ar = |action: &str, members: &[&str]| {
            let mut command = Command::new("ar");
            stdout_of(command.arg(action).arg(&archive).args(members).current_dir(folder.path()))
        };
        let stem = archive.file_stem().unwrap_or_default().to_string_lossy();
        let members = ar("t", &[])?;
        let is_own = |name: &&str| {
            let is_named = |own| name.trim_start_matches("lib").starts_with(own);
            name.ends_with(".rcgu.o") && is_named(stem.trim_start_matches("lib"))
        };
        for member in members.lines().filter(is_own) {
            ar("x", &[member])?;
            self.finish_object(&folder.path().join(member), warn)?;
            ar("rs", &[member])?;
        }
        Ok(())
    }

    /// Where a file really is, if it is the user's or of a dependency that the user asked for.
    fn own_source(&self, shown: &Path) -> Option<PathBuf> {
        let real =
            |(real, prefix): &(PathBuf, PathBuf)| Some(real.join(shown.strip_prefix(prefix).ok()?));
        let mut files = self.prefixes.iter().rev().filter_map(real).chain([shown.to_owned()]);
        let file = std::path::absolute(files.find(|file| file.is_file())?).ok()?;
        let is_own = if self.own_folder.as_ref().is_some_and(|folder| file.starts_with(folder)) {
            true
        } else if is_downloaded(&file) {
            cargo::has_requests()
                && CargoPackage::of(&file).as_ref().is_some_and(cargo::is_requested)
        } else {
            !STANDARD_LIBRARY.iter().any(|part| file.to_string_lossy().contains(part))
        };
        is_own.then_some(file)
    }

    /// Replaces the file with an object, if it is bitcode.
    fn finish_object(&self, path: &Path, warn: WarningSink) -> Result<()> {
        let bitcode = fs::read(path).during(&format!("read {}", path.display()))?;
        if !bitcode.starts_with(b"BC\xc0\xde") {
            return Ok(());
        }
        let failure = |cause| Error::NoCompiler {
            cause: format!("rustc's LLVM failed on {}: {cause}", path.display()),
        };
        let llvm = LlvmLibrary::open(&self.llvm).map_err(failure)?;
        let options = IrOptions {
            own_source: &|file| self.own_source(file),
            inputs: &self.dependency_file.as_deref().map(inputs_in).unwrap_or_default(),
            rust: &self.rust,
            keeps_debug_info: self.keeps_debug_info,
            has_mutants: wants_mutants(),
        };
        let text = instrument(&llvm.text_of(&bitcode).map_err(failure)?, &options);
        llvm.compile(text.as_bytes(), self.level, path).or_else(|said| {
            let first = said.lines().next().unwrap_or_default();
            notes::not_traced(&self.root, format!("LLVM refused it with probes ({first})"), warn);
            llvm.compile(&bitcode, self.level, path).map_err(failure)
        })
    }
}

pub fn link_for_rustc(words: &[OsString], warn: WarningSink) -> Result<ExitStatus> {
    let cause = "this command is for rustc to call; use `runsayer build -- cargo build`".to_owned();
    let back_end = env::var(BACK_END_VARIABLE).ok();
    let back_end = back_end.and_then(|text| serde_json::from_str::<BackEnd>(&text).ok());
    let back_end = back_end.ok_or(Error::BadCommand { cause })?;
    let mut words = expanded(words, 1);
    words.retain(|word| !word.as_encoded_bytes().starts_with(b"-Wl,-plugin-opt"));
    for input in words.iter().map(Path::new).filter(|input| input.is_file()) {
        if has_extension(input, &["o"]) {
            back_end.finish_object(input, warn)?;
        } else if file_name(input).starts_with(DOCTESTS) {
            back_end.finish_archive(input, warn)?;
        }
    }
    status(Command::new(&back_end.linker).args(words))
}

pub fn llvm_of(rustc: &OsString) -> Result<PathBuf> {
    let root = stdout_of(Command::new(rustc).arg("--print=sysroot"))?;
    let libraries =
        stdout_of(Command::new("ldd").arg(Path::new(root.trim_end()).join("bin/rustc")))?;
    let line = libraries.lines().find(|line| line.trim_start().starts_with("libLLVM"));
    let path = line.and_then(|line| Some(line.split_once(" => ")?.1.rsplit_once(" (")?.0));
    let cause = "this rustc has no LLVM library of its own; use one from rustup".to_owned();
    path.map(PathBuf::from).ok_or(Error::NoCompiler { cause })
}

fn stdout_of(command: &mut Command) -> Result<String> {
    let output = output(command)?;
    let said = || std::io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned());
    let text =
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned());
    text.ok_or_else(said).during(&format!("use {}", command.get_program().display()))
}
