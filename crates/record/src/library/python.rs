//! Starts the child for a Python file or package.

use std::ffi::OsStr;
use std::path::{self, Path};
use std::process::Command;

use runsayer_trace::Digest;

use crate::cache::{self, embedded};
use crate::error::{During, Result};

const FILES: &[(&str, &[u8])] = &embedded!["relations/python":
    "aliases.py",
    "annotations.py",
    "checks.py",
    "expressions.py",
    "forms.py",
    "functions.py",
    "graphs.py",
    "guesses.py",
    "labels.py",
    "library.py",
    "listing.py",
    "main.py",
    "plain.py",
    "server.py",
    "sources.py",
    "statements.py",
    "target.py",
    "usage.py",
    "vocabulary.py",
    "wrappers.py",
];

pub const SUPPORT: [&str; 2] = [
    include_str!("../../../../probes/relations/python/checks.py"),
    include_str!("../../../../probes/relations/python/plain.py"),
];

pub fn command(interpreter: &OsStr, library: &Path) -> Result<Command> {
    let version = Digest::of_parts(FILES.iter().map(|(_, content)| content));
    let files = cache::unpack(&format!("relations-python-{version}"), FILES)?;
    // The child works in another folder, so nothing that it is given may be relative.
    let absolute = |path: &Path| path::absolute(path).during("find the working folder");
    let mut command = match Path::new(interpreter) {
        path if path.components().count() > 1 => Command::new(absolute(path)?),
        name => Command::new(name),
    };
    let mut folders = std::env::split_paths(&std::env::var_os("PYTHONPATH").unwrap_or_default())
        .filter(|folder| !folder.as_os_str().is_empty())
        .map(|folder| absolute(&folder))
        .collect::<Result<Vec<_>>>()?;
    folders.push(absolute(Path::new("."))?);
    command.envs(std::env::join_paths(folders).map(|folders| ("PYTHONPATH", folders)));
    command.env("PYTHONHASHSEED", "0").arg("-B").arg(files.join("main.py")).arg(library);
    Ok(command)
}
