//! Runs a Python program that is embedded in the binary.

use std::ffi::OsStr;
use std::path::{self, Path};
use std::process::Command;

use runsayer_trace::Digest;

use crate::cache;
use crate::error::{IoContext, Result};

/// Unpacks the files, and gives the command for their `main.py`. In any folder, it can import what
/// it could in the working folder.
pub fn python_command(interpreter: &OsStr, name: &str, files: &[(&str, &[u8])]) -> Result<Command> {
    let version = Digest::of_parts(files.iter().map(|(_, content)| content));
    let folder = cache::unpack(&format!("{name}-python-{version}"), files)?;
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
    command.env("PYTHONHASHSEED", "0").arg("-B").arg(folder.join("main.py"));
    Ok(command)
}
