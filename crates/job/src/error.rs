//! Why a job failed, and which exit status that gets.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] runsayer_store::Error),
    #[error(transparent)]
    Record(#[from] runsayer_record::Error),
    #[error(transparent)]
    Comparison(#[from] runsayer_trace::BadComparison),
    /// The request cannot be met. The text says why, and what to do.
    #[error("{0}")]
    Usage(String),
    #[error("cannot read {}: {cause}; check its path and permissions", path.display())]
    CannotRead { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}; check its folder and permissions", path.display())]
    CannotWrite { path: PathBuf, cause: io::Error },
    #[error("{}: {problem}", path.display())]
    BadFile { path: PathBuf, problem: String },
    #[error("{}, line {line}: {problem}", path.display())]
    BadLine { path: PathBuf, line: u64, problem: String },
    #[error("no run is named {name:?}; {}", match suggestion {
        Some(other) => format!("did you mean {other:?}?"),
        None => "`runsayer runs` lists the names".to_owned(),
    })]
    UnknownRun { name: String, suggestion: Option<String> },
    /// Nothing was checked, as when a side of a diff did not run as it should.
    #[error("{0}")]
    CannotCompare(String),
    #[error("interrupted; {kept}")]
    Interrupted { kept: String },
}

/// The class of an error, which decides the exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// Bad usage or bad input.
    Request,
    /// The recording failed, or traced nothing.
    Recording,
    Interrupted,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        use runsayer_store::Error::{Database, Packing};
        match self {
            Self::Interrupted { .. } | Self::Record(runsayer_record::Error::Interrupted) => {
                ErrorKind::Interrupted
            }
            Self::Record(error) if !error.is_usage() => ErrorKind::Recording,
            Self::Store(Database(_) | Packing(_)) | Self::CannotCompare(_) => ErrorKind::Recording,
            _ => ErrorKind::Request,
        }
    }

    pub fn usage(problem: impl Into<String>) -> Self {
        Self::Usage(problem.into())
    }

    pub fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::CannotRead { path: path.into(), cause }
    }

    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::CannotWrite { path: path.into(), cause }
    }

    pub fn in_file(path: &Path, problem: impl Into<String>) -> Self {
        Self::BadFile { path: path.into(), problem: problem.into() }
    }

    pub fn at_line(path: &Path, line: u64, problem: impl Into<String>) -> Self {
        Self::BadLine { path: path.into(), line, problem: problem.into() }
    }
}
