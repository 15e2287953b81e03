//! The scripts that stand in for compilers, and the real compilers behind them and behind the links of
//! compiler caches.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use tempfile::NamedTempFile;
use which::{which, which_all};

use crate::cache;
use crate::error::{Error, IoContext, Result, cannot_start};
use crate::paths::{is_named, path_digest};

/// They run the compiler that follows them, or the next on `PATH` with the name of their link.
const LAUNCHERS: [&str; 6] = ["ccache", "sccache", "distcc", "icecc", "buildcache", "colorgcc"];
/// Counts the compilers that a process was started by.
const DEPTH_VARIABLE: &str = "RUNSAYER_COMPILER_DEPTH";
const DEEPEST: usize = 4;
const PREFIX: &str = "runsayer-compilers-";

/// While it is 1, the compilers build in a switch for every fault that `mutate` can seed.
pub const MUTANTS_VARIABLE: &str = "RUNSAYER_MUTANTS";

pub fn wants_mutants() -> bool {
    env::var_os(MUTANTS_VARIABLE).is_some_and(|value| value == "1")
}

pub fn is_launcher(program: &Path) -> bool {
    let target = program.canonicalize().unwrap_or_else(|_| program.to_owned());
    is_named(target, &LAUNCHERS)
}

/// `PATH`, less runsayer's scripts.
pub fn folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| !is_shim(folder)).collect()
}

/// `name` may be a path.
pub fn find(name: &OsStr) -> Option<PathBuf> {
    let is_real = |program: &PathBuf| {
        !is_launcher(program) && program.canonicalize().is_ok_and(|target| !is_shim(&target))
    };
    let path = Path::new(name);
    if path.components().count() > 1 && (!path.exists() || which(path).as_ref().is_ok_and(is_real))
    {
        return path.exists().then(|| path.to_owned());
    }
    which_all(path.file_name()?).ok()?.find(is_real)
}

/// A compiler may be a script that calls another by its name, which must not lead back here.
pub fn compiler(program: &Path) -> Result<Command> {
    let depth = env::var(DEPTH_VARIABLE).ok().and_then(|depth| depth.parse().ok()).unwrap_or(0);
    if depth >= DEEPEST {
        let cause = format!(
            "{} calls runsayer, which calls it again; name the real clang in RUNSAYER_CLANG",
            program.display()
        );
        return Err(Error::NoCompiler { cause });
    }
    let mut command = Command::new(program);
    command.env(DEPTH_VARIABLE, (depth + 1).to_string()).env("PATH", joined(folders()));
    Ok(command)
}

pub fn joined(folders: impl IntoIterator<Item = PathBuf>) -> OsString {
    env::join_paths(folders).unwrap_or_default()
}

/// The scripts that call one `runsayer`. A build remembers their paths, so they stay in the cache.
pub struct Shims {
    runsayer: PathBuf,
    pub folder: PathBuf,
    /// A word for the stand-ins to say before their program.
    mode: Option<&'static str>,
}

impl Shims {
    pub fn of(runsayer: &Path) -> Result<Self> {
        let digest = path_digest(runsayer);
        let folder = cache::folder()?.join(format!("{PREFIX}{digest}"));
        Ok(Self { runsayer: runsayer.to_owned(), folder, mode: None })
    }

    /// Another set of stand-ins, in a folder of its own.
    pub fn in_mode(self, mode: &'static str) -> Self {
        Self { folder: self.folder.join(mode), mode: Some(mode), ..self }
    }

    /// Writes the script at this path below the folder, which hands its arguments to `command`.
    pub fn write(&self, below: impl AsRef<Path>, command: &[&OsStr]) -> Result<PathBuf> {
        let mut text = b"#!/bin/sh\nexec".to_vec();
        for word in [self.runsayer.as_os_str()].iter().chain(command) {
            let pieces: Vec<_> = word.as_bytes().split(|&byte| byte == b'\'').collect();
            text.extend([b" '", &pieces.join(&b"'\\''"[..])[..], b"'"].concat());
        }
        text.extend(b" \"$@\"\n");
        let script = self.folder.join(below);
        if fs::read(&script).is_ok_and(|found| found == text) {
            return Ok(script);
        }
        let folder = script.parent().unwrap_or(&self.folder);
        let write = || {
            fs::create_dir_all(folder)?;
            let mut draft = NamedTempFile::new_in(folder)?;
            draft.write_all(&text)?;
            draft.as_file().set_permissions(Permissions::from_mode(0o755))?;
            // A file that is open for writing cannot be run.
            draft.into_temp_path().persist(&script).map_err(|failure| failure.error)
        };
        write().during(&format!("write {}", script.display()))?;
        Ok(script)
    }

    /// The folder, for the start of `PATH`, of the only script in it. None if there is no such program.
    pub fn folder_for(&self, below: &str, program: &str) -> Result<Option<PathBuf>> {
        let write = |_| self.stand_in(Path::new(below).join(program), program.as_ref());
        Ok(find(program.as_ref()).map(write).transpose()?.map(|_| self.folder.join(below)))
    }

    /// The script for a program of the user's, which is a name on `PATH` or an absolute path.
    pub fn stand_in(&self, below: impl AsRef<Path>, program: &OsStr) -> Result<PathBuf> {
        let command = ["stand-in"].into_iter().chain(self.mode).map(OsStr::new);
        self.write(below, &command.chain([program]).collect::<Vec<_>>())
    }
}

/// Whether a path is among the scripts, of this `runsayer` or another.
pub fn is_shim(path: &Path) -> bool {
    path.iter().any(|name| name.as_bytes().starts_with(PREFIX.as_bytes()))
}

pub fn status(command: &mut Command) -> Result<ExitStatus> {
    command.status().map_err(cannot_start(command))
}

pub fn output(command: &mut Command) -> Result<std::process::Output> {
    command.output().map_err(cannot_start(command))
}
