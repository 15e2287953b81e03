//! Why a recording failed.

use std::io;
use std::path::PathBuf;

use runsayer_trace::BadName;

use crate::selection::BadPattern;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--source {} cannot be read: {cause}; name a file or folder of code", path.display())]
    BadSource { path: PathBuf, cause: io::Error },
    #[error("{cause}")]
    BadCommand { cause: String },
    #[error(transparent)]
    BadPattern(BadPattern),
    #[error(transparent)]
    BadName(BadName),
    #[error("cannot start {program}: {cause}; check its name and your PATH")]
    CannotStart { program: String, cause: io::Error },
    #[error("{cause}")]
    NoCompiler { cause: String },
    #[error(
        "runs that you did not ask for cannot be confined here, since {cause}; if the program can \
         do no harm whatever it is given, add --unconfined"
    )]
    CannotConfine { cause: String },
    #[error("nothing was traced: {cause}")]
    NothingTraced { cause: String },
    #[error("the recording was interrupted")]
    Interrupted,
    #[error("cannot {action}: {cause}")]
    System { action: String, cause: io::Error },
}

impl Error {
    /// Whether the request was at fault, and not the recording.
    pub fn is_usage(&self) -> bool {
        use Error::*;
        matches!(
            self,
            BadSource { .. }
                | BadCommand { .. }
                | BadPattern(_)
                | BadName(_)
                | NoCompiler { .. }
                | CannotConfine { .. }
        )
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Says what the recorder was doing when the system refused.
pub(crate) trait During<T> {
    fn during(self, action: &str) -> Result<T>;
}

impl<T, E: Into<io::Error>> During<T> for std::result::Result<T, E> {
    fn during(self, action: &str) -> Result<T> {
        self.map_err(|cause| Error::System { action: action.to_owned(), cause: cause.into() })
    }
}
