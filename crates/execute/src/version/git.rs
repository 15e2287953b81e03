//! Runs git without changing the user's repository.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A hook has these set, and they would turn every command on the user's repository.
const VARIABLES: [&str; 4] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"];
/// With these, git runs no hook and keeps no files of its own up to date.
pub(super) const PASSIVE_SETTINGS: [(&str, &str); 7] = [
    ("core.hooksPath", "/dev/null"),
    ("core.fsmonitor", "false"),
    ("core.splitIndex", "false"),
    ("index.sparse", "false"),
    ("submodule.recurse", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
];

pub(super) fn without_git_variables(program: &str) -> Command {
    let mut command = Command::new(program);
    for name in VARIABLES {
        command.env_remove(name);
    }
    command
}

pub(super) fn git(folder: &Path) -> Command {
    let mut command = without_git_variables("git");
    // Its messages are searched for errors, so they must not be translated.
    command.env("LANGUAGE", "C").arg("-C").arg(folder);
    for (name, value) in PASSIVE_SETTINGS {
        command.arg("-c").arg(format!("{name}={value}"));
    }
    command
}

/// What git printed. Some of its errors, such as a file that it could not write, exit 0.
pub(super) fn output(command: &mut Command) -> io::Result<Vec<u8>> {
    let done =
        command.output().map_err(|cause| io::Error::other(format!("cannot start git: {cause}")))?;
    let said = String::from_utf8_lossy(&done.stderr);
    if !done.status.success() || said.lines().any(|line| line.starts_with("error: ")) {
        return Err(io::Error::other(said.trim().to_owned()));
    }
    Ok(done.stdout)
}

/// The one line that git printed.
pub(super) fn line(command: &mut Command) -> io::Result<PathBuf> {
    let printed = output(command)?;
    Ok(path_of(printed.strip_suffix(b"\n").unwrap_or(&printed)))
}

/// The records of a command that was given `-z`.
pub(super) fn records(printed: &[u8]) -> impl Iterator<Item = &[u8]> {
    printed.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// The names and values that `git config` finds. It exits 1 if there are none.
pub(super) fn settings(config: &mut Command, pattern: &str) -> Vec<(String, String)> {
    let printed = output(config.args(["-z", "--get-regexp", pattern])).unwrap_or_default();
    let setting = |record| {
        let text = String::from_utf8_lossy(record);
        let (name, value) = text.split_once('\n').unwrap_or((&text, "true"));
        (name.to_owned(), value.to_owned())
    };
    records(&printed).map(setting).collect()
}

pub(super) fn path_of(bytes: &[u8]) -> PathBuf {
    Path::new(OsStr::from_bytes(bytes)).components().collect()
}
