//! A wrapper of rustc, and its linker. rustc leaves bitcode where objects would be, and its own LLVM
//! makes objects of that once it has probes: in a library afterwards, and for a program as it is linked.

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs};

use runsayer_llvm::abi::{self, RUNTIME_VARIABLE};
use runsayer_llvm::{Library, Options, instrument};
use serde::{Deserialize, Serialize};

use super::arguments::expanded;
use super::{MUTANTS_VARIABLE, cannot_start, status};
use crate::error::{During, Error, Result};
use crate::recorded::Warning;

pub const LINKER_VARIABLE: &str = "RUNSAYER_LINKER";
/// What is built depends on it, so that cargo builds again for another runsayer, or for none.
pub const VERSION_VARIABLE: &str = "RUNSAYER_BUILD";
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
const OTHER_PEOPLES: [&str; 5] =
    ["/rustc/", "/rust/deps/", "/rustlib/src/", "/registry/src/", "/git/checkouts/"];

pub fn version() -> String {
    format!("{}-{}", env!("CARGO_PKG_VERSION"), abi::VERSION.escape_ascii())
}

/// What the crate's own options asked for.
#[derive(Serialize, Deserialize)]
struct BackEnd {
    llvm: PathBuf,
    level: u8,
    keeps_debug_info: bool,
    linker: String,
    /// Where rustc lists the files that it read, before it generates code.
    dependency_file: Option<PathBuf>,
}

struct Words(Vec<String>);

impl Words {
    /// The values of an option, joined to it or not.
    fn values<'w>(&'w self, option: &'w str) -> impl Iterator<Item = &'w str> {
        self.0.iter().enumerate().filter_map(move |(at, word)| match word.strip_prefix(option)? {
            "" => self.0.get(at + 1).map(String::as_str),
            joined => Some(joined.trim_start_matches('=')),
        })
    }

    fn setting(&self, name: &str) -> Option<&str> {
        self.values("-C").filter_map(|it| it.strip_prefix(name)?.strip_prefix('=')).last()
    }

    /// cargo silences the warnings of crates that are not the user's.
    fn builds_users_code(&self) -> bool {
        self.values("--emit").any(|it| it.contains("link"))
            && self.values("--cap-lints").next().is_none()
            && !self.values("--crate-type").any(|it| it == "proc-macro")
            && self.values("--crate-name").any(|it| !it.starts_with("build_script_"))
            && self.values("--target").all(|it| it.contains("linux-gnu"))
    }

    fn output(&self, prefix: &str, extension: &str) -> Option<PathBuf> {
        self.output_path(prefix, extension).filter(|path| path.is_file())
    }

    fn output_path(&self, prefix: &str, extension: &str) -> Option<PathBuf> {
        let (name, suffix) =
            (self.values("--crate-name").next()?, self.setting("extra-filename").unwrap_or(""));
        let folder = Path::new(self.values("--out-dir").next()?);
        Some(folder.join(format!("{prefix}{name}{suffix}.{extension}")))
    }
}

/// `words` are rustc and its arguments.
pub fn wrap_rustc(words: &[OsString], warn: &mut dyn FnMut(Warning)) -> Result<ExitStatus> {
    let cause = "this command is for cargo to call; use `runsayer build -- cargo build`".to_owned();
    let given = words.split_first().zip(env::var(LINKER_VARIABLE).ok());
    let ((rustc, arguments), linker) = given.ok_or(Error::BadCommand { cause })?;
    let mut command = Command::new(rustc);
    command.args(arguments).env_remove(RUNTIME_VARIABLE);
    let words = Words(arguments.iter().map(|it| it.to_string_lossy().into_owned()).collect());
    if !words.builds_users_code() {
        return status(&mut command);
    }
    let back_end = BackEnd {
        llvm: llvm_of(rustc)?,
        level: words.setting("opt-level").map_or(0, |level| level.parse().unwrap_or(2)),
        keeps_debug_info: words.setting("debuginfo").is_some_and(|it| !["0", "none"].contains(&it)),
        linker: words.setting("linker").unwrap_or("cc").to_owned(),
        dependency_file: words.output_path("", "d"),
    };
    // Their default follows the level of optimisation.
    let has_assertions =
        back_end.level == 0 || words.0.iter().any(|it| it.contains("debug-assertions"));
    command.args((!has_assertions).then_some("-Cdebug-assertions=off")).args(TO_BITCODE);
    command.arg(format!("-Clinker={linker}"));
    command.env(BACK_END_VARIABLE, serde_json::to_string(&back_end).during("describe the build")?);
    let ending = status(&mut command)?;
    if ending.success() {
        for archive in
            ["rlib", "a"].into_iter().filter_map(|extension| words.output("lib", extension))
        {
            back_end.finish_archive(&archive, warn)?;
        }
        if let Some(list) = words.output("", "d") {
            let file = fs::File::options().append(true).open(list);
            let mutants = env::var(MUTANTS_VARIABLE).map(|it| format!("={it}")).unwrap_or_default();
            let line = format!(
                "\n# env-dep:{VERSION_VARIABLE}={}\n# env-dep:{MUTANTS_VARIABLE}{mutants}\n",
                version()
            );
            file.and_then(|mut file| file.write_all(line.as_bytes()))
                .during("note a dependency")?;
        }
    }
    Ok(ending)
}

pub fn link_for_rustc(words: &[OsString], warn: &mut dyn FnMut(Warning)) -> Result<ExitStatus> {
    let cause = "this command is for rustc to call; use `runsayer build -- cargo build`".to_owned();
    let back_end =
        env::var(BACK_END_VARIABLE).ok().and_then(|it| serde_json::from_str::<BackEnd>(&it).ok());
    let back_end = back_end.ok_or(Error::BadCommand { cause })?;
    let mut words = expanded(words, 1);
    words.retain(|word| !word.as_encoded_bytes().starts_with(b"-Wl,-plugin-opt"));
    for object in
        words.iter().map(Path::new).filter(|it| it.extension().is_some_and(|it| it == "o"))
    {
        back_end.finish_object(object, warn)?;
    }
    status(Command::new(&back_end.linker).args(words))
}

impl BackEnd {
    fn finish_archive(&self, archive: &Path, warn: &mut dyn FnMut(Warning)) -> Result<()> {
        let folder = tempfile::tempdir().during("create a temporary folder")?;
        let archive = std::path::absolute(archive).during("find the library")?;
        let ar = |action: &str, members: &[&str]| {
            output_of(
                Command::new("ar")
                    .arg(action)
                    .arg(&archive)
                    .args(members)
                    .current_dir(folder.path()),
            )
        };
        let stem = archive.file_stem().unwrap_or_default().to_string_lossy();
        let members = ar("t", &[])?;
        let is_own = |name: &&str| {
            name.ends_with(".rcgu.o")
                && stem.strip_prefix("lib").is_some_and(|it| name.starts_with(it))
        };
        for member in members.lines().filter(is_own) {
            ar("x", &[member])?;
            self.finish_object(&folder.path().join(member), warn)?;
            ar("rs", &[member])?;
        }
        Ok(())
    }

    /// Each has a rule without prerequisites in the dependency file.
    fn inputs(&self) -> Vec<PathBuf> {
        let rules = self.dependency_file.as_ref().and_then(|file| fs::read_to_string(file).ok());
        let targets = rules.iter().flat_map(|rules| rules.lines());
        let targets = targets.filter_map(|rule| rule.strip_suffix(':'));
        targets.filter_map(|path| std::path::absolute(path.replace("\\ ", " ")).ok()).collect()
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
        let llvm = Library::open(&self.llvm).map_err(failure)?;
        let is_own =
            |file: &Path| !OTHER_PEOPLES.iter().any(|part| file.to_string_lossy().contains(part));
        let package = env::var("CARGO_PKG_NAME").ok();
        let options = Options {
            is_own: &is_own,
            inputs: &self.inputs(),
            package: package.as_deref(),
            keeps_debug_info: self.keeps_debug_info,
            has_mutants: super::wants_mutants(),
        };
        let text = instrument(&llvm.text_of(&bitcode).map_err(failure)?, &options);
        llvm.compile(text.as_bytes(), self.level, path).or_else(|said| {
            let cause = format!(
                "LLVM refused it with probes ({})",
                said.lines().next().unwrap_or_default()
            );
            warn(Warning::FileNotTraced { path: path.into(), cause });
            llvm.compile(&bitcode, self.level, path).map_err(failure)
        })
    }
}

pub fn llvm_of(rustc: &OsString) -> Result<PathBuf> {
    let root = output_of(Command::new(rustc).arg("--print=sysroot"))?;
    let libraries =
        output_of(Command::new("ldd").arg(Path::new(root.trim_end()).join("bin/rustc")))?;
    let line = libraries.lines().find(|line| line.trim_start().starts_with("libLLVM"));
    let path = line.and_then(|line| Some(line.split_once(" => ")?.1.rsplit_once(" (")?.0));
    let cause = "this rustc has no LLVM library of its own; use one from rustup".to_owned();
    path.map(PathBuf::from).ok_or(Error::NoCompiler { cause })
}

fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(cannot_start(command))?;
    let said = || std::io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned());
    let text =
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned());
    text.ok_or_else(said).during(&format!("use {}", command.get_program().display()))
}
