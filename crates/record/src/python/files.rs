//! The Python that is embedded in the binary, and unpacked to the cache under its digest: the probe,
//! and the programs of other crates.

use std::env;
use std::ffi::OsStr;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use runsayer_trace::Digest;

use crate::cache;
use crate::cache::embedded::{PYTHON_CALL, PYTHON_PROBE};
use crate::error::{IoContext, Result};

const NATIVE: (&str, &[u8]) =
    ("startup/_runsayer/native.so", include_bytes!(concat!(env!("OUT_DIR"), "/native.so")));

fn all() -> impl Iterator<Item = &'static (&'static str, &'static [u8])> {
    PYTHON_PROBE.iter().chain([&NATIVE])
}

/// Changes whenever the probe does.
pub fn version() -> Digest {
    static VERSION: LazyLock<Digest> =
        LazyLock::new(|| Digest::of_parts(all().chain(PYTHON_CALL).map(|(_, content)| content)));
    *VERSION
}

pub fn unpack() -> Result<PathBuf> {
    cache::unpack(&format!("python-{}", version()), all())
}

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
    let users = env::var_os("PYTHONPATH").unwrap_or_default();
    let folders = env::split_paths(&users).filter(|folder| !folder.as_os_str().is_empty());
    let folders = folders.chain([".".into()]).map(|folder| absolute(&folder));
    let folders = folders.collect::<Result<Vec<_>>>()?;
    command.envs(env::join_paths(folders).map(|folders| ("PYTHONPATH", folders)));
    command.env("PYTHONHASHSEED", "0").arg("-B").arg(folder.join("main.py"));
    Ok(command)
}
