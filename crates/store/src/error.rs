//! Why the store could not be read or written.

use std::io;
use std::path::PathBuf;

use rusqlite::ffi;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "there is no store in {}; make one with `runsayer record`, or name another with --store",
        folder.display()
    )]
    Missing { folder: PathBuf },
    #[error(
        "the store in {} has format {found}, and this runsayer reads up to {known}; update runsayer",
        folder.display()
    )]
    TooNew { folder: PathBuf, found: u32, known: u32 },
    #[error("cannot create a store in {}: {cause}; name another folder with --store", folder.display())]
    CannotCreate { folder: PathBuf, cause: io::Error },
    #[error("cannot open the store in {}: {}", folder.display(), explained(cause))]
    CannotOpen { folder: PathBuf, cause: rusqlite::Error },
    #[error("{} is another program's database; name another folder with --store", file.display())]
    Foreign { file: PathBuf },
    #[error("{what} is damaged in the store ({cause}); record it again with --force")]
    Damaged { what: String, cause: String },
    #[error("{name:?} cannot have both a mutant's label and another; label the program's own runs")]
    MixedLabels { name: String },
    #[error("cannot pack data for the store: {0}")]
    Packing(io::Error),
    #[error("the store failed: {}", explained(.0))]
    Database(rusqlite::Error),
}

/// SQLite's own words, and what to do about them.
fn explained(cause: &rusqlite::Error) -> String {
    use rusqlite::ErrorCode::*;
    const DAMAGED: &str = "its file is damaged. Restore a copy, or record into another --store";
    let is_cut_short = |error: &ffi::Error| error.extended_code == ffi::SQLITE_IOERR_SHORT_READ;
    let advice = match cause.sqlite_error_code() {
        _ if cause.sqlite_error().is_some_and(is_cut_short) => DAMAGED,
        Some(DiskFull | SystemIoFailure) => {
            "its disk may be full. What it held is kept, so make room and run this again"
        }
        Some(ReadOnly) => {
            "it is read-only. Allow writing to it, or `merge` it into another --store"
        }
        Some(DatabaseBusy | DatabaseLocked) => {
            "another process has been writing to it for too long. Run this again when that has \
             ended"
        }
        Some(DatabaseCorrupt | NotADatabase) => DAMAGED,
        _ => "check its folder's permissions and its disk, or name another with --store",
    };
    format!("{cause}; {advice}")
}

impl Error {
    pub fn damaged(what: impl Into<String>, cause: impl ToString) -> Self {
        Self::Damaged { what: what.into(), cause: cause.to_string() }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Database(cause)
    }
}
