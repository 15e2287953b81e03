//! What a recording's program read, besides its input.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Digest;

/// The runs are out of date once this aspect of the path has another digest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub path: PathBuf,
    pub aspect: Aspect,
    pub digest: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Aspect {
    /// Whether it exists, and a file's bytes.
    Content,
    /// The same for installed software, which is known by its size and time on this machine.
    Installed,
    /// The names in a folder.
    Entries,
    /// Those of its names that could be code to import.
    Modules,
    /// It cannot be checked, as with a server's answer, so the runs are never reused.
    Unknown,
    /// Those of a folder's names that could be tests.
    Tests,
}
