//! What a user should know about a job that went on. The manual has a paragraph for each slug.

use std::fmt;
use std::path::PathBuf;

use runsayer_record::FailureMessage;
use runsayer_store::Entry;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Warning {
    #[error(transparent)]
    Recorder(runsayer_record::RecorderWarning),
    #[error("{}: line {line} is taken as the header, and what is above it as a title", path.display())]
    TitleSkipped { path: PathBuf, line: u64 },
    #[error(
        "{}, line {line}: {cell:?} makes all of column {column:?} text, though it is mostly numbers",
        path.display()
    )]
    TextAmongNumbers { path: PathBuf, line: u64, column: String, cell: String },
    #[error("{}: left out, since they only sum up other rows: {lines}", path.display())]
    TotalsSkipped { path: PathBuf, lines: NameList },
    #[error("{}: these entries are not replayed: {entries}", path.display())]
    EntriesSkipped { path: PathBuf, entries: String },
    #[error("timed out after {seconds} s: {runs}; allow more with --timeout")]
    RunsTimedOut { runs: NameList, seconds: f64 },
    #[error(
        "every run ended with an error, as `runsayer show` tells for each; {run} said: {complaint}"
    )]
    EveryRunCrashed { run: String, complaint: String },
    #[error("the command failed, in the run {}: {}", .0.run, .0.said)]
    CommandFailed(CommandFailure),
    #[error(
        "the latest recording failed before it came to these, so their runs are from an earlier \
         one: {runs}; mend the failure, and record again"
    )]
    RunsUnreached { runs: NameList },
    #[error(
        "the input or behaviour is no longer the one that was labelled: {runs}; \
         label again, or if only a time or rounding differs, record with --scrub or --tolerance"
    )]
    StaleLabels { runs: NameList },
    #[error(
        "an earlier label of more weight says otherwise, and stays: {runs}; \
         change it with `runsayer label RUN pass|fail`"
    )]
    LabelsOverruled { runs: NameList },
    #[error(
        "{} and this store disagree on whether these pass: {runs}; look at each with \
         `runsayer show`, and settle it in both stores with `runsayer label RUN pass|fail`",
        store.display()
    )]
    LabelsConflict { store: PathBuf, runs: NameList },
    #[error(
        "only the later run counts, where one name was given to two inputs: {runs}; to keep both, \
         give them ids or file names that differ, or a --store each"
    )]
    RunsReplaced { runs: NameList },
    #[error("left out, since confinement stopped them: {runs}; the first tried to {refusal}")]
    RunsStopped { runs: NameList, refusal: String },
    #[error("another `diff`, `check-fix` or `mutate` is using this store; waiting for it to end")]
    StoreBusy,
    #[error("there is no example to make a test of, so {} is not written", file.display())]
    NothingToEmit { file: std::path::PathBuf },
    #[error(
        "the function was called alone, so a change that depends on its command is not seen; why \
         the command made no call: {cause}"
    )]
    CalledAlone { cause: String },
    #[error("only a sample of the calls was kept: {runs}; record with --exact to keep all")]
    CallsSampled { runs: NameList },
    #[error("no label for {runs}: {cause}")]
    NotLabelled { runs: NameList, cause: String },
    #[error("every run was labelled as failing; {hint}")]
    EveryRunFails { hint: String },
    #[error("{cause}")]
    DamagedRun { cause: String },
    #[error("the oracle is poor: {cause}")]
    PoorOracle { cause: String },
    #[error(
        "the oracle is untested, which takes two failing and two passing labels; label or record \
         more runs"
    )]
    OracleUntested,
    #[error(
        "the store keeps its oracle, which {cause}; run `runsayer learn` to replace it with rules, \
         or with the same options to bring it up to date"
    )]
    OracleKept { cause: String },
    #[error(
        "left out, since their --black-box, --exact, --imports or filters are not those of most \
         labelled runs: {runs}; record them again"
    )]
    MixedCaptures { runs: NameList },
    #[error(
        "from now on, only runs like these are asked about and learned from; the labels of the \
         others are kept, and count again when those are recorded again: {runs}"
    )]
    LabelsSetAside { runs: NameList },
    #[error(
        "the oracle is unsure of {unsure} of {runs} runs, so a failure could go unnoticed; \
         label some of those, and learn again"
    )]
    MostlyUnsure { unsure: usize, runs: usize },
    #[error(
        "{runs} of the runs went through code that has changed since the oracle was learned: {changes}; \
         see what the change did with `runsayer diff`, or label and learn again"
    )]
    CodeChanged { runs: usize, changes: NameList },
    #[error(
        "these were labelled as failing, and now pass: {runs}; if the change did not mend one, \
         take that back with `runsayer label RUN fail`"
    )]
    FailuresApproved { runs: NameList },
    #[error(
        "the fact `{fact}` holds in {} run, so it tells none apart; check it",
        if *holds { "every" } else { "no" }
    )]
    IdleFact { fact: String, holds: bool },
    #[error(
        "the pattern `{pattern}` matches no fact that was read, so it ignores nothing; check it"
    )]
    IdleIgnore { pattern: String },
    #[error(
        "left out, since they behave differently each time, which would look like a fault: {runs}; \
         if only a time or rounding differs, give --scrub or --tolerance"
    )]
    RunsUnsteady { runs: NameList },
}

impl Warning {
    /// The stable name under which the manual explains it.
    pub fn slug(&self) -> &'static str {
        match self {
            Self::Recorder(warning) => warning.slug(),
            Self::TitleSkipped { .. } => "title-skipped",
            Self::TextAmongNumbers { .. } => "text-among-numbers",
            Self::TotalsSkipped { .. } => "totals-skipped",
            Self::EntriesSkipped { .. } => "entries-skipped",
            Self::RunsTimedOut { .. } => "runs-timed-out",
            Self::EveryRunCrashed { .. } => "every-run-crashed",
            Self::CommandFailed(_) => "command-failed",
            Self::RunsUnreached { .. } => "runs-unreached",
            Self::StaleLabels { .. } => "stale-labels",
            Self::LabelsOverruled { .. } => "labels-overruled",
            Self::LabelsConflict { .. } => "labels-conflict",
            Self::RunsReplaced { .. } => "runs-replaced",
            Self::RunsStopped { .. } => "runs-stopped",
            Self::StoreBusy => "store-busy",
            Self::NothingToEmit { .. } => "nothing-to-emit",
            Self::CalledAlone { .. } => "called-alone",
            Self::CallsSampled { .. } => "calls-sampled",
            Self::NotLabelled { .. } => "not-labelled",
            Self::EveryRunFails { .. } => "every-run-fails",
            Self::DamagedRun { .. } => "damaged-run",
            Self::PoorOracle { .. } => "poor-oracle",
            Self::OracleUntested => "oracle-untested",
            Self::OracleKept { .. } => "oracle-kept",
            Self::MixedCaptures { .. } => "mixed-captures",
            Self::LabelsSetAside { .. } => "labels-set-aside",
            Self::MostlyUnsure { .. } => "mostly-unsure",
            Self::CodeChanged { .. } => "code-changed",
            Self::FailuresApproved { .. } => "failures-approved",
            Self::IdleFact { .. } => "idle-fact",
            Self::IdleIgnore { .. } => "idle-ignore",
            Self::RunsUnsteady { .. } => "runs-unsteady",
        }
    }
}

/// Names of runs, shown as the first few and a count of the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct NameList(pub Vec<String>);

impl NameList {
    pub fn of<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> Self {
        Self(entries.into_iter().map(|entry| entry.name.clone()).collect())
    }
}

impl fmt::Display for NameList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (first, rest) = self.0.split_at(self.0.len().min(3));
        f.write_str(&first.join(", "))?;
        if rest.is_empty() { Ok(()) } else { write!(f, " and {} more", rest.len()) }
    }
}

/// What a recorded command said when it failed, other than in a test of the traced code.
#[derive(Clone, Debug, PartialEq)]
pub struct CommandFailure {
    /// The run that shows it.
    pub run: String,
    pub said: FailureMessage,
}
