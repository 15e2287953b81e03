//! rustc leaves bitcode where objects would be, and its own LLVM makes objects of that once it has
//! probes: in a library afterwards, and for a program as it is linked.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs};

use runsayer_llvm::{IrOptions, LlvmLibrary, RustCrate, instrument};
use serde::{Deserialize, Serialize};

use super::arguments::expanded;
use super::rustc_arguments::{RustcArguments, inputs_in};
use super::{cargo, notes, output, rust_crate, status};
use crate::error::{During, Error, Result};
use crate::native::packages::{Package, is_downloaded};
use crate::recorded::Warning;

pub const LINKER_VARIABLE: &str = "RUNSAYER_LINKER";
const BACK_END_VARIABLE: &str = "RUNSAYER_BACK_END";
const TO_BITCODE: [&str; 7] = [
    "-Clinker-plugin-lto",
    "-Cdebuginfo=2",
    "-Csplit-debuginfo=off",
    "-Copt-level=0",
    "-Ccodegen-units=1",
    "-Cno-prepopulate-passes",
    "-Cpasses=name-anon-globals",
];
const STANDARD_LIBRARY: [&str; 3] = ["/rustc/", "/rust/deps/", "/rustlib/src/"];
/// From the 2024 edition on, rustdoc compiles the doctests into one library.
const DOCTESTS: &str = "libdoctest_bundle";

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
    pub fn take_over<'c>(
        &self,
        command: &'c mut Command,
        arguments: &RustcArguments,
    ) -> Result<&'c mut Command> {
        let cause = format!("{LINKER_VARIABLE} is gone; keep the environment that runsayer sets");
        let linker = env::var(LINKER_VARIABLE).map_err(|_| Error::BadCommand { cause })?;
        // Their default follows the level of optimisation.
        let has_assertions = self.level == 0 || arguments.setting("debug-assertions").is_some();
        command.args((!has_assertions).then_some("-Cdebug-assertions=off")).args(TO_BITCODE);
        command.arg(format!("-Clinker={linker}"));
        Ok(command
            .env(BACK_END_VARIABLE, serde_json::to_string(self).during("describe the build")?))
    }

    pub fn finish_archive(&self, archive: &Path, warn: &mut dyn FnMut(Warning)) -> Result<()> {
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
            cargo::has_requests() && Package::of(&file).as_ref().is_some_and(cargo::is_requested)
        } else {
            !STANDARD_LIBRARY.iter().any(|part| file.to_string_lossy().contains(part))
        };
        is_own.then_some(file)
    }

    /// Replaces the file with an object, if it is bitcode.
    fn finish_object(&self, path: &Path, warn: &mut dyn FnMut(Warning)) -> Result<()> {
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
            has_mutants: super::wants_mutants(),
        };
        let text = instrument(&llvm.text_of(&bitcode).map_err(failure)?, &options);
        llvm.compile(text.as_bytes(), self.level, path).or_else(|said| {
            let first = said.lines().next().unwrap_or_default();
            notes::not_traced(&self.root, format!("LLVM refused it with probes ({first})"), warn);
            llvm.compile(&bitcode, self.level, path).map_err(failure)
        })
    }
}

pub fn link_for_rustc(words: &[OsString], warn: &mut dyn FnMut(Warning)) -> Result<ExitStatus> {
    let cause = "this command is for rustc to call; use `runsayer build -- cargo build`".to_owned();
    let back_end = env::var(BACK_END_VARIABLE).ok();
    let back_end = back_end.and_then(|text| serde_json::from_str::<BackEnd>(&text).ok());
    let back_end = back_end.ok_or(Error::BadCommand { cause })?;
    let mut words = expanded(words, 1);
    words.retain(|word| !word.as_encoded_bytes().starts_with(b"-Wl,-plugin-opt"));
    for input in words.iter().map(Path::new).filter(|input| input.is_file()) {
        if input.extension().is_some_and(|extension| extension == "o") {
            back_end.finish_object(input, warn)?;
        } else if input.file_name().unwrap_or_default().to_string_lossy().starts_with(DOCTESTS) {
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
