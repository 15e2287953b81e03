//! Finds and starts the real compilers, past runsayer's scripts and the links of compiler caches.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::shims;
use crate::error::{Error, Result};

/// They run the compiler that follows them, or the next on `PATH` with the name of their link.
const LAUNCHERS: [&str; 6] = ["ccache", "sccache", "distcc", "icecc", "buildcache", "colorgcc"];
/// Counts the compilers that a process was started by.
const DEPTH_VARIABLE: &str = "RUNSAYER_COMPILER_DEPTH";
const DEEPEST: usize = 4;

pub fn is_launcher(program: &Path) -> bool {
    let target = program.canonicalize().unwrap_or_else(|_| program.to_owned());
    LAUNCHERS.iter().any(|name| target.ends_with(name))
}

/// `PATH`, less runsayer's scripts.
pub fn folders() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| !shims::contain(folder)).collect()
}

/// `name` may be a path.
pub fn find(name: &OsStr) -> Option<PathBuf> {
    let is_real = |program: &PathBuf| {
        let is_program = program
            .metadata()
            .is_ok_and(|about| about.is_file() && about.permissions().mode() & 0o111 != 0);
        is_program
            && !is_launcher(program)
            && program.canonicalize().is_ok_and(|target| !shims::contain(&target))
    };
    let path = Path::new(name);
    if path.components().count() > 1 && (!path.exists() || is_real(&path.to_owned())) {
        return path.exists().then(|| path.to_owned());
    }
    let name = path.file_name()?;
    folders().into_iter().map(|folder| folder.join(name)).find(is_real)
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
