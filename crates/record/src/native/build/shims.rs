//! Scripts that stand in for compilers. A build remembers their paths, so they stay in the cache.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use runsayer_trace::Digest;
use tempfile::NamedTempFile;

use crate::cache;
use crate::error::{During, Result};

const PREFIX: &str = "runsayer-compilers-";

/// The scripts that call one `runsayer`.
pub struct Shims {
    runsayer: PathBuf,
    pub folder: PathBuf,
    /// A word for the stand-ins to say before their program.
    mode: Option<&'static str>,
}

impl Shims {
    pub fn of(runsayer: &Path) -> Result<Self> {
        let digest = Digest::of(runsayer.as_os_str().as_bytes());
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

    /// The script for a program of the user's, which is a name on `PATH` or an absolute path.
    pub fn stand_in(&self, below: impl AsRef<Path>, program: &OsStr) -> Result<PathBuf> {
        let command = ["stand-in"].into_iter().chain(self.mode).map(OsStr::new);
        self.write(below, &command.chain([program]).collect::<Vec<_>>())
    }
}

/// Whether a path is among the scripts, of this `runsayer` or another.
pub fn contain(path: &Path) -> bool {
    path.iter().any(|name| name.as_bytes().starts_with(PREFIX.as_bytes()))
}
