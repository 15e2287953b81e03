//! What a recording hands to its sink.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use runsayer_trace::{Dependency, Digest, Exit, Operator, Run, Unit, UnitId};

use crate::failure::FailureMessage;
use crate::rows::RowDigests;

pub type RecordedSink<'s> = &'s mut dyn FnMut(Recorded);
pub type WarningSink<'s> = &'s mut dyn FnMut(RecorderWarning);

/// Units, code files and dependencies arrive before the first run that depends on them. A unit
/// arrives again if a run shows that a literal in it is a secret.
#[derive(Debug)]
pub enum Recorded {
    Unit(Arc<Unit>),
    CodeFile(CodeFile),
    Dependencies(Vec<Dependency>),
    Run(Box<Run>),
    /// In the place of a run that confinement kept from doing this.
    Stopped {
        run: String,
        refusal: String,
    },
    /// No more runs are ready for now, so those that the sink has held back are due.
    Pause,
    /// Comes last, where the work was split into calls, requests or rows.
    Parts(PartsSummary),
    /// A second recording of the run before it, which shows what chance decides.
    Rerun(Box<Run>),
    Warning(RecorderWarning),
    /// Only in a survey, after their unit.
    Operators(UnitId, Vec<Operator>),
    /// Only at the end of a survey of cases.
    Pace {
        slowest: Duration,
        may_fork: bool,
    },
}

/// What is known of a recording's calls, requests or rows only at its end.
#[derive(Clone, Debug, Default)]
pub struct PartsSummary {
    /// How many there were, with the equal ones and those that were left out.
    pub total: u64,
    /// How many of them no run stands for.
    pub left_out: u64,
    /// By name, for the runs that stand for more than one.
    pub counts: BTreeMap<String, u64>,
    /// The commands that failed or were stopped, and so may have left work undone.
    pub failures: Vec<SourceFailure>,
    /// By the name of its input: the digest of what each command itself printed, and how it ended.
    pub behaviours: BTreeMap<Option<String>, Digest>,
    /// Empty unless they are rows.
    pub rows: RowDigests,
}

/// How a command ended whose work was split into parts.
#[derive(Clone, Debug)]
pub struct SourceFailure {
    /// The name of its input, if it had one.
    pub source: Option<String>,
    pub exit: Exit,
    pub said: FailureMessage,
}

/// A file of code that the program loaded, traced or not. When one changes, its runs are out of
/// date.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeFile {
    pub path: PathBuf,
    pub digest: Digest,
}

impl CodeFile {
    pub fn is_unchanged(&self) -> bool {
        fs::read(&self.path).is_ok_and(|bytes| Digest::of(&bytes) == self.digest)
    }
}

/// What may be amiss with a recording that goes on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecorderWarning {
    #[error(
        "{run} behaved differently when it was run again; if its output holds a time or the like, \
         hide that with --scrub REGEX, and if it is rounding, allow it with --tolerance"
    )]
    BehaviourVaries { run: String },
    #[error("every input gets a fresh start, which is slower, because {reason}")]
    NotForking { reason: String },
    #[error("{} runs untraced: {cause}", path.display())]
    FileNotTraced { path: PathBuf, cause: String },
    #[error("{dependency} is traced without its source text, since {cause}")]
    SourcesMissing { dependency: String, cause: String },
    #[error(
        "{function} would be too large for the JVM with all of its probes, so {lost}; split it"
    )]
    FunctionTooLarge { function: String, lost: &'static str },
    #[error("{path} is newer than its class, so lines may be shown wrongly; build again")]
    StaleClasses { path: String },
    #[error("{path} has changed since the program was built, which runs the old code; build again")]
    StaleBuild { path: String },
    #[error("the trace of {run} is kept only in part: {cause}")]
    TraceDamaged { run: String, cause: String },
    #[error(
        "{flag} {pattern:?} matches no function in the sources that were loaded; check it{}",
        example.as_ref().map(|name| format!(" against names such as {name}")).unwrap_or_default()
    )]
    PatternUnmatched { flag: &'static str, pattern: String, example: Option<String> },
    #[error(
        "these runs had nothing named {name:?}, so nothing was redacted for it; check the name"
    )]
    NothingRedacted { name: String },
    #[error(
        "--source {name} is no file or folder, and these runs used no dependency of that name; \
         check it"
    )]
    SourceUnmatched { name: String },
    #[error(
        "only {lines} traced {} ran, with hardly a decision; the work goes on in {}, which is not \
         traced; to trace it, give --source {}",
        if *lines == 1 { "line" } else { "lines" },
        libraries.join(" or "),
        libraries.join(" ")
    )]
    ThinHarness { lines: usize, libraries: Vec<String> },
    #[error(
        "rows have no input, and one that the job drops has no run, since {cause}; give --inputs \
         tables that have the key"
    )]
    RowsLackInput { cause: String },
    #[error("rules may name a row's input and output but no line of code, since {cause}")]
    RowsLackValues { cause: String },
    #[error(
        "{dropped} keys are only in the input and {invented} only in the output; if the job \
         rewrites its key, give --rows a column that it leaves alone"
    )]
    RowsUnmatched { dropped: usize, invented: usize },
}

impl RecorderWarning {
    /// The stable name under which the manual explains it.
    pub fn slug(&self) -> &'static str {
        match self {
            Self::BehaviourVaries { .. } => "behaviour-varies",
            Self::NotForking { .. } => "not-forking",
            Self::FileNotTraced { .. } => "file-not-traced",
            Self::SourcesMissing { .. } => "sources-missing",
            Self::FunctionTooLarge { .. } => "function-too-large",
            Self::StaleClasses { .. } => "stale-classes",
            Self::StaleBuild { .. } => "stale-build",
            Self::TraceDamaged { .. } => "trace-damaged",
            Self::PatternUnmatched { .. } => "pattern-unmatched",
            Self::NothingRedacted { .. } => "nothing-redacted",
            Self::SourceUnmatched { .. } => "source-unmatched",
            Self::ThinHarness { .. } => "thin-harness",
            Self::RowsLackInput { .. } => "rows-lack-input",
            Self::RowsLackValues { .. } => "rows-lack-values",
            Self::RowsUnmatched { .. } => "rows-unmatched",
        }
    }
}
