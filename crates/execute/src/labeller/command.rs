//! A program that labels runs: what it is asked, and what it answers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use runsayer_job::Error;
use runsayer_job::labels::LabelRemarks;
use runsayer_record::{Case, Confinement, Program, UntracedRun, UntracedRunner};
use runsayer_store::{Label, LabelSubject, Mark, Origin, Recording};
use runsayer_trace::{Behaviour, Comparison, Exit, Output, Redaction, Verdict};

use crate::{TIMEOUT_FOR_AN_INPUT, config, plan, secrets};

/// A reference, a checker or a model, and how to run it.
#[derive(Clone, Debug)]
pub struct LabellerCommand {
    /// Split into words as a shell would, but never given to one.
    pub command: String,
    pub kind: LabellerKind,
    pub folder: PathBuf,
    /// In seconds, for each run; 0 is no limit.
    pub timeout: Option<f64>,
    pub jobs: Option<usize>,
    pub remarks: LabelRemarks,
    /// Whether it may do as it likes with a generated input.
    pub unconfined: bool,
}

/// How a labeller tells whether a run is right.
#[derive(Clone, Debug)]
pub enum LabellerKind {
    Reference(ComparisonOptions),
    Checker,
    Model(QuestionFormat),
}

/// How a model is sent its questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuestionFormat {
    Text,
    Json,
}

/// What counts as the same behaviour. Whatever is not said is as it was for the recording.
#[derive(Clone, Debug, Default)]
pub struct ComparisonOptions {
    pub scrub: Vec<String>,
    pub tolerance: Option<f64>,
}

impl ComparisonOptions {
    pub(super) fn over(&self, recording: &Recording) -> Result<Comparison, Error> {
        let scrub = if self.scrub.is_empty() { &recording.scrub } else { &self.scrub };
        Ok(Comparison::new(scrub, self.tolerance.unwrap_or(recording.tolerance))?)
    }
}

impl LabellerCommand {
    /// A label that it gave. The command is stored without its secrets.
    pub fn label(&self, subject: LabelSubject, mark: Mark) -> Label {
        let mut label = self.remarks.label(subject, mark, self.origin());
        label.by.get_or_insert_with(|| secrets::shown_command(&self.command));
        label
    }

    /// None if the answer is neither a verdict nor that it is unsure.
    pub fn label_for(&self, subject: LabelSubject, answer: &LabellerAnswer) -> Option<Label> {
        let mark = answer.verdict.clone().map(Mark::from).ok();
        let label = self.label(subject, mark.or(answer.is_unsure.then_some(Mark::Skip))?);
        let (note, places) = (answer.reason.clone().or(label.note.clone()), answer.places.clone());
        Some(Label { note, places, ..label })
    }

    pub fn origin(&self) -> Origin {
        match self.kind {
            LabellerKind::Reference(_) => Origin::Reference,
            LabellerKind::Checker => Origin::Checker,
            LabellerKind::Model(_) => Origin::Model,
        }
    }
}

/// Splits a command as a shell would, and refuses what would need one.
pub fn words(command: &str) -> Result<Vec<String>, Error> {
    let words = shell_words::split(command)
        .map_err(|cause| Error::usage(format!("{cause} in {command:?}; add it")))?;
    let is_operator = |word: &&String| matches!(word.as_str(), "|" | "<" | ">" | "&&" | "||");
    // Quotes are gone by now, so an operator counts only if it also stands bare.
    let is_bare = |word: &&String| command.split_whitespace().any(|bare| bare == *word);
    match words.iter().filter(is_operator).find(is_bare) {
        _ if words.is_empty() => Err(Error::usage("the command is empty; give one")),
        Some(operator) => Err(Error::usage(format!(
            "`{operator}` needs a shell, and the command runs without one; put it in a script"
        ))),
        None => Ok(words),
    }
}

/// Where a labeller runs, and for how long.
#[derive(Clone, Debug)]
pub(super) struct Launcher {
    untraced: Arc<UntracedRunner>,
    redaction: Arc<Redaction>,
}

/// A labeller's behaviour and masked stderr, or why it did not come to its own end.
pub(super) type Reply = Result<(Behaviour, Output), String>;

impl Launcher {
    pub fn new(
        folder: PathBuf,
        timeout: Option<Duration>,
        confinement: Confinement,
        redaction: Redaction,
    ) -> Result<Self, Error> {
        let untraced = Arc::new(UntracedRunner::new(folder, timeout, confinement)?);
        Ok(Self { untraced, redaction: Arc::new(redaction) })
    }

    pub fn of<'r>(
        LabellerCommand { command, folder, timeout, unconfined, .. }: &LabellerCommand,
        recordings: impl IntoIterator<Item = &'r Recording>,
    ) -> Result<Self, Error> {
        let timeout = plan::timeout(*timeout, Some(TIMEOUT_FOR_AN_INPUT))?;
        let confinement = config::confinement(*unconfined, folder)?;
        let redaction = secrets::of_command(&words(command)?, folder, recordings)?;
        Self::new(folder.clone(), timeout, confinement, redaction)
    }

    pub fn folder(&self) -> &Path {
        self.untraced.folder()
    }

    /// With `stdin`, the labeller reads that file in the place of the input.
    pub fn run(
        &self,
        program: &Program,
        case: &Case,
        stdin: Option<&Path>,
        stop: &AtomicBool,
    ) -> Result<Reply, Error> {
        let UntracedRun { behaviour, stderr, refusal } =
            self.untraced.run(program, case, stdin, stop).map_err(start_error)?;
        Ok(match (refusal, behaviour.exit) {
            (Some(refusal), _) => Err(format!(
                "the command is confined on a generated input, and tried to {refusal}; \
                 --unconfined allows that"
            )),
            (_, Exit::TimedOut) => Err("the command timed out; allow more with --timeout".into()),
            _ => Ok((behaviour, self.redaction.quotable(&stderr, &case.input))),
        })
    }
}

/// A labeller that cannot be started is a slip of the user's, and no failed recording.
pub(crate) fn start_error(error: runsayer_record::Error) -> Error {
    match error {
        runsayer_record::Error::CannotStart { .. } => Error::usage(error.to_string()),
        other => other.into(),
    }
}

pub(crate) fn command(words: impl IntoIterator<Item = impl Into<OsString>>) -> Program {
    Program::Command(words.into_iter().map(Into::into).collect())
}

/// What a labeller said of one run.
#[derive(Clone)]
pub struct LabellerAnswer {
    /// The verdict, or why there is none.
    pub verdict: Result<Verdict, String>,
    /// What the labeller said, if it crashed; or, from a reference, if it failed and wrote only to
    /// stderr.
    pub complaint: Option<String>,
    /// It looked, and said that it could not tell.
    pub is_unsure: bool,
    pub reason: Option<String>,
    /// The wrong parts of the output, if it knows them all.
    pub places: Vec<String>,
}

impl LabellerAnswer {
    pub(super) fn new(verdict: Result<Verdict, String>, complaint: Option<String>) -> Self {
        Self { verdict, complaint, is_unsure: false, reason: None, places: Vec::new() }
    }

    pub(super) fn of(verdict: Verdict) -> Self {
        Self::new(Ok(verdict), None)
    }

    pub fn none(cause: impl Into<String>) -> Self {
        Self::new(Err(cause.into()), None)
    }

    pub(super) fn crashed(error: String) -> Self {
        Self::new(Err(format!("the command crashed: {error}")), Some(error))
    }

    /// Whether it shows that the labeller works.
    pub fn is_sound(&self) -> bool {
        self.verdict.is_ok() && self.complaint.is_none()
    }
}

/// A mistyped script fails on every input, and is no evidence that every run is wrong.
pub fn refuse_if_broken<R>(role: &str, answers: &[(R, LabellerAnswer)]) -> Result<(), Error> {
    match answers.iter().find_map(|(_, answer)| answer.complaint.as_ref()) {
        Some(complaint) if !answers.iter().any(|(_, answer)| answer.is_sound()) => {
            Err(Error::usage(format!(
                "the {role} failed on every input, so nothing was labelled: {complaint}"
            )))
        }
        _ => Ok(()),
    }
}
