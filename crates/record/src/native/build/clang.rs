//! A C or C++ compiler: clang makes IR of each source file, that gets probes, and clang does the rest.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::{env, fs};

use runsayer_llvm::{IrOptions, RustCrate, instrument};

use super::arguments::{CcArgument, CcArguments};
use super::notes;
use super::programs::{self, output, status, wants_mutants};
use crate::error::{Error, IoContext, Result};
use crate::recorded::WarningSink;

const VARIABLE: &str = "RUNSAYER_CLANG";
/// In a source file's temporary folder: the list of what it included.
const HEADERS: &str = "headers";
const VERSIONS: std::ops::RangeInclusive<u32> = 14..=30;
const SYSTEM_FOLDERS: [&str; 4] =
    ["/usr/include/", "/usr/lib/", "/usr/lib64/", "/usr/local/include/"];
const COMPILER_FOLDERS: [&str; 3] = ["/include/c++/", "/lib/clang/", "/sysroot/"];
const TO_IR: &str = "-g -fstandalone-debug -fno-lto -S -emit-llvm -Xclang -disable-llvm-passes \
    -Qunused-arguments";

/// What a compiler takes a file for, unless it is told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CDialect {
    C,
    Cpp,
}

pub struct Clang {
    pub program: PathBuf,
    pub language: CDialect,
}

/// The one that the user chose for runsayer, if any.
pub fn chosen() -> Result<Option<PathBuf>> {
    let find = |chosen: OsString| {
        let cause =
            format!("{VARIABLE} is {chosen:?}, which is no program; correct it, or unset it");
        programs::find(&chosen).ok_or(Error::NoCompiler { cause })
    };
    env::var_os(VARIABLE).filter(|chosen| !chosen.is_empty()).map(find).transpose()
}

/// The one that the user chose, the one named `clang`, or the newest with a version in its name.
pub fn find() -> Result<PathBuf> {
    let versioned = VERSIONS.rev().map(|version| format!("clang-{version}"));
    let mut names = ["clang".to_owned()].into_iter().chain(versioned);
    let cause = format!(
        "C and C++ are built with clang 14 or later, which is not on PATH; install it \
         (`apt install clang`, or `dnf install clang`), or name it in {VARIABLE}"
    );
    let found = chosen()?.or_else(|| names.find_map(|name| programs::find(name.as_ref())));
    found.ok_or(Error::NoCompiler { cause })
}

/// Does what clang would with these words. If probes cannot be added, that is only a warning.
pub fn compile(language: CDialect, words: &[OsString], warn: WarningSink) -> Result<ExitStatus> {
    Clang { program: find()?, language }.compile(words, warn)
}

impl Clang {
    pub fn command(&self, words: &[OsString]) -> Result<Command> {
        let mut command = programs::compiler(&self.program)?;
        command.args((self.language == CDialect::Cpp).then_some("--driver-mode=g++")).args(words);
        Ok(command)
    }

    /// See [`compile`].
    pub fn compile(&self, words: &[OsString], warn: WarningSink) -> Result<ExitStatus> {
        let arguments = CcArguments::parse(words);
        let libraries = arguments.libraries_for_probes();
        if !arguments.compiles_code() {
            let ending = status(self.command(words)?.args(libraries))?;
            let is_built = ending.success() && arguments.makes_code();
            if let Some(option) = arguments.obstacle().filter(|_| is_built) {
                for source in arguments.sources() {
                    notes::not_traced(source, format!("it is compiled with {option}"), warn);
                }
            }
            return Ok(ending);
        }

        let folder = tempfile::tempdir().during("create a temporary folder")?;
        let mut modules = Vec::new();
        for argument in &arguments.0 {
            let CcArgument::Source(source, language) = argument else { continue };
            let own_folder = folder.path().join(modules.len().to_string());
            fs::create_dir(&own_folder).during("create a temporary folder")?;
            let mut front_end = self.front_end(&arguments, source, language, &own_folder)?;
            let front_end = output(front_end.stderr(Stdio::inherit()))?;
            if !front_end.status.success() {
                return Ok(front_end.status);
            }
            let code = String::from_utf8_lossy(&front_end.stdout);
            modules.push(Self::add_probes(&code, &arguments, source, &own_folder)?);
        }

        let mut back_end = self.command(&arguments.for_the_back_end(modules.into_iter()))?;
        back_end.args(["-w", "-Qunused-arguments"]).args(libraries);
        let back_end = output(back_end.stdout(Stdio::inherit()).stdin(Stdio::inherit()))?;
        if back_end.status.success() {
            let _ = io::stderr().write_all(&back_end.stderr);
            arguments.sources().for_each(notes::compiled);
            return Ok(back_end.status);
        }
        // The plain compiler tells whose fault it is, and has the right names in its errors.
        let plain = status(self.command(words)?.arg("-w").args(libraries))?;
        if plain.success() {
            let said = String::from_utf8_lossy(&back_end.stderr);
            let first = said.lines().next().unwrap_or_default();
            for source in arguments.sources() {
                notes::not_traced(source, format!("clang refused it with probes ({first})"), warn);
            }
        }
        Ok(plain)
    }

    /// Prints the IR of one source file. `folder` is a temporary one for that file alone.
    pub fn front_end(
        &self,
        arguments: &CcArguments,
        source: &Path,
        language: &str,
        folder: &Path,
    ) -> Result<Command> {
        let mut command = self.command(&arguments.for_the_front_end(source))?;
        command.args(TO_IR.split(' ')).args(["-o", "-", "-x", language]).arg(source);
        command.args((!arguments.wants_debug_info()).then_some("-gno-column-info"));
        command.args(["-Xclang", "-header-include-file", "-Xclang"]).arg(folder.join(HEADERS));
        Ok(command)
    }

    /// Writes what the front end has printed to a file in the same `folder`, with probes.
    pub fn add_probes(
        code: &str,
        arguments: &CcArguments,
        source: &Path,
        folder: &Path,
    ) -> Result<PathBuf> {
        // An object is named after its input.
        let module = folder.join(source.file_name().unwrap_or_default()).with_extension("ll");
        let text = with_probes(code, &inputs_of(source, &folder.join(HEADERS)), arguments);
        fs::write(&module, text).during("write a temporary file")?;
        Ok(module)
    }
}

/// The source file and its headers, which clang has listed in `headers`.
fn inputs_of(source: &Path, headers: &Path) -> Vec<PathBuf> {
    let headers = fs::read_to_string(headers).unwrap_or_default();
    let paths = headers.lines().map(Path::new).chain([source]);
    let paths: BTreeSet<_> = paths.filter_map(|path| std::path::absolute(path).ok()).collect();
    paths.into_iter().collect()
}

fn with_probes(module: &str, inputs: &[PathBuf], arguments: &CcArguments) -> String {
    let libraries: Vec<_> = arguments.values("-isystem").flat_map(fs::canonicalize).collect();
    let is_own = |file: &Path| {
        let Ok(file) = file.canonicalize() else { return false };
        let text = file.to_string_lossy();
        !SYSTEM_FOLDERS.iter().any(|folder| text.starts_with(folder))
            && !COMPILER_FOLDERS.iter().any(|folder| text.contains(folder))
            && !libraries.iter().any(|folder| file.starts_with(folder))
    };
    let options = IrOptions {
        own_source: &|file| is_own(file).then(|| file.to_owned()),
        inputs,
        rust: &RustCrate::default(),
        keeps_debug_info: arguments.wants_debug_info(),
        has_mutants: wants_mutants(),
    };
    instrument(module, &options)
}
