//! Why a recording failed.

use std::io;
use std::path::PathBuf;
use std::process::Command;

use runsayer_trace::BadName;

use crate::failure::FailureMessage;
use crate::function_filter::BadPattern;

/// Its message says what to do next.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("--source {} cannot be read: {cause}; name a file or folder of code", path.display())]
    BadSource { path: PathBuf, cause: io::Error },
    #[error(
        "--source {name} is no file or folder, and the program used no dependency of that name; \
         check it{}",
        failure.as_ref().map(|said| format!("\nthe command failed: {said}")).unwrap_or_default()
    )]
    UnknownSource { name: String, failure: Option<FailureMessage> },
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
    /// And nothing was traced, for this cause.
    #[error("the command failed: {failure}\nnothing was traced: {cause}")]
    CommandFailed { failure: FailureMessage, cause: String },
    #[error("cargo could not build it, so nothing was traced; its own message is above")]
    BuildFailed,
    #[error("{0}")]
    CannotReplay(String),
    #[error("the recording was interrupted")]
    Interrupted,
    #[error("cannot {action}: {cause}")]
    System { action: String, cause: io::Error },
}

impl Error {
    /// Whether the program ran, and none of the sources did.
    pub fn is_nothing_traced(&self) -> bool {
        use Error::*;
        matches!(
            self,
            NothingTraced { .. } | BuildFailed | CommandFailed { .. } | UnknownSource { .. }
        )
    }

    /// Whether the request was at fault, and not the recording.
    pub fn is_usage(&self) -> bool {
        use Error::*;
        matches!(
            self,
            BadSource { .. }
                | UnknownSource { .. }
                | BadCommand { .. }
                | BadPattern(_)
                | BadName(_)
                | NoCompiler { .. }
                | CannotConfine { .. }
        )
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Says what the recorder was doing when the system refused.
pub(crate) trait IoContext<T> {
    fn during(self, action: &str) -> Result<T>;
}

impl<T, E: Into<io::Error>> IoContext<T> for Result<T, E> {
    fn during(self, action: &str) -> Result<T> {
        self.map_err(|cause| Error::System { action: action.to_owned(), cause: cause.into() })
    }
}

pub(crate) fn cannot_start(command: &Command) -> impl FnOnce(io::Error) -> Error + use<> {
    let program = command.get_program().display().to_string();
    |cause| Error::CannotStart { program, cause }
}
