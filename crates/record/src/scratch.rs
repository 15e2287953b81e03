//! Temporary folders that the next recorder removes, should this one be killed.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{FlockOperation, flock};
use tempfile::TempDir;
use tracing::debug;

use crate::error::{IoContext, Result};

const PREFIX: &str = "runsayer-recording-";
const OWNER_FILE: &str = "owner";

#[derive(Debug)]
pub struct ScratchFolder {
    folder: TempDir,
    _owner: File,
}

impl ScratchFolder {
    pub fn new(parent: &Path) -> Result<Self> {
        remove_abandoned(parent);
        let create = || -> std::io::Result<Self> {
            let private = fs::Permissions::from_mode(0o700);
            let mut builder = tempfile::Builder::new();
            let folder =
                builder.prefix(PREFIX).permissions(private).tempdir_in(parent.canonicalize()?)?;
            let draft = folder.path().join("draft");
            let owner = File::create(&draft)?;
            flock(&owner, FlockOperation::LockExclusive)?;
            fs::rename(draft, folder.path().join(OWNER_FILE))?;
            Ok(Self { folder, _owner: owner })
        };
        create().during(&format!("create a temporary folder in {}", parent.display()))
    }

    pub fn on_disk() -> Result<Self> {
        Self::new(&std::env::temp_dir())
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// The rest of a path that is in one of these folders.
pub fn below(path: &Path) -> Option<&Path> {
    let mut parts = path.iter();
    parts.find(|part| part.as_bytes().starts_with(PREFIX.as_bytes())).map(|_| parts.as_path())
}

fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && let Ok(owner) = File::open(entry.path().join(OWNER_FILE))
            && flock(&owner, FlockOperation::NonBlockingLockExclusive).is_ok()
        {
            debug!(folder = %entry.path().display(), "removing what a killed recorder left");
            // It may be another user's.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
