//! What a search near a command's calls has found.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use runsayer_record::search::language_named;
use runsayer_store::LabelSubject;
use runsayer_trace::call_outcome::{
    CallEnding, CallOutcome, DifferenceKind, ExampleTest, MESSAGE, RAISES, RESULT,
};
use runsayer_trace::term::CallTerm;
use runsayer_trace::{Digest, words};
use serde::{Deserialize, Serialize};

use super::input_tests::TestedProgram;
use super::new_tests::NewTests;
use crate::change::BehaviourChange;

/// Of the things that differ in one example.
const MOST_SHOWN: usize = 3;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct SearchFindings {
    /// By qualified name.
    pub changed_functions: BTreeSet<String>,
    /// How many of the command's calls the search started from, and how many it compared.
    pub seeds: usize,
    pub compared: usize,
    /// By the name that each has among the diff's changed runs, unless it is set apart.
    pub examples: BTreeMap<String, FoundExample>,
    /// What varies from run to run, and so was not compared.
    pub flaky: BTreeSet<String>,
    /// The functions whose calls confinement stopped.
    pub stopped: BTreeSet<String>,
    /// Why there was no search, though code has changed.
    pub obstacle: Option<String>,
    pub unreached: Vec<UnreachedLines>,
    pub new_tests: NewTests,
    /// Of both versions of the changed code. An approval holds while this does.
    pub code: Digest,
    pub language: String,
    /// For a corpus, these take the place of `compared` and `examples`.
    pub inputs_compared: usize,
    pub input_examples: BTreeMap<String, InputExample>,
    /// What takes the corpus's inputs.
    pub program: Option<TestedProgram>,
}

/// The smallest input that shows one change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputExample {
    pub change: BehaviourChange,
    /// Where the program was told that the input is.
    pub file: Option<PathBuf>,
    pub kind: DifferenceKind,
    pub through: BTreeSet<String>,
    pub set_apart: Option<SetApart>,
}

impl InputExample {
    /// What follows "an input".
    pub fn words(&self) -> &'static str {
        match self.kind {
            DifferenceKind::NowRaises => "now ends in an error",
            DifferenceKind::NoLongerRaises => "no longer ends in an error",
            DifferenceKind::NowEndless => "no longer ends",
            _ => "has another result",
        }
    }
}

/// The changed lines of a file that neither the command nor the search ran.
#[derive(Debug, Serialize, Deserialize)]
pub struct UnreachedLines {
    pub path: String,
    /// Empty if the file was never loaded.
    pub lines: BTreeSet<u32>,
}

/// The smallest call that shows one change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FoundExample {
    pub call: CallTerm,
    pub source: String,
    pub kind: DifferenceKind,
    /// The base's and the new version's.
    pub outcomes: [CallOutcome; 2],
    /// The changed functions that it goes through.
    pub through: BTreeSet<String>,
    pub set_apart: Option<SetApart>,
}

/// Why a difference may be none that a user could meet, and so fails no build.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SetApart {
    UnexpectedType,
    Private,
    Chance,
}

impl SetApart {
    /// The stable name, and the reason in words.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::UnexpectedType => ("unexpected-type", "an argument may be of the wrong type"),
            Self::Private => ("private", "it calls private code"),
            Self::Chance => ("chance", "it draws random numbers"),
        }
    }
}

impl FoundExample {
    /// As a person would name it, such as `Cart.total`.
    pub fn function(&self) -> String {
        let step = &self.call.step;
        let mut parts = step.function.rsplit('.');
        let (own, outer) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        match (step.name.is_empty(), own.starts_with("__") || own.starts_with('<')) {
            _ if own.is_empty() => step.name.clone(),
            (true, true) => outer.into(),
            (true, false) => own.into(),
            (false, _) => format!("{outer}.{own}"),
        }
    }

    /// What one version did, as far as the other did not. It has a line for each thing.
    pub fn shown(&self, side: usize) -> String {
        let (outcome, changes) =
            (&self.outcomes[side], self.outcomes[1].changes_from(&self.outcomes[0]));
        let line = |expression: &str, value: &str| match expression {
            RESULT => format!("{value}\n"),
            _ => format!("{expression}: {value}\n"),
        };
        let is_of_result = |expression: &str| {
            words(expression).any(|word| word == RESULT) && !expression.contains(" is ")
        };
        match (outcome.ending, outcome.value_of(RAISES)) {
            (CallEnding::Endless, _) => "does not end\n".to_owned(),
            (_, Some(kind)) => {
                format!("raises {kind}({})\n", outcome.value_of(MESSAGE).unwrap_or_default())
            }
            _ if changes.is_empty() => {
                let seen = outcome.seen.iter().filter(|(expression, _)| is_of_result(expression));
                seen.take(MOST_SHOWN - 1)
                    .map(|(expression, value)| line(expression, value))
                    .collect()
            }
            _ => changes
                .iter()
                .take(MOST_SHOWN)
                .map(|own| line(&own.expression, &own.values[side]))
                .collect(),
        }
    }

    /// `side` is the version that the test holds to be right.
    fn test(&self, side: usize) -> ExampleTest {
        let (function, what) = (self.function(), self.kind.words().1);
        let (expected, other) = (&self.outcomes[side], &self.outcomes[1 - side]);
        let remark = match side {
            0 => format!("It fails on the version in which {function} {what}."),
            _ => format!("{function} {what}."),
        };
        let name = format!("{function} {}", self.kind.words().0);
        let checks = expected.changes_from(other);
        ExampleTest { name, remark, call: self.call.clone(), expected: expected.clone(), checks }
    }
}

impl SearchFindings {
    /// What an approval of this example is about. None if it is no example that needs one.
    pub fn subject(&self, name: &str) -> Option<LabelSubject> {
        let of_input = || self.input_examples.get(name).map(|own| (own.kind, own.set_apart));
        let (kind, set_apart) =
            self.examples.get(name).map(|own| (own.kind, own.set_apart)).or_else(of_input)?;
        let behaviour = Digest::of(kind.words().0.as_bytes());
        set_apart.is_none().then_some(LabelSubject { run: None, input: self.code, behaviour })
    }

    /// A test for each example that counts. One that `is_rejected` expects what the base did.
    pub fn test_file(&self, file: &Path, is_rejected: impl Fn(&str) -> bool) -> Option<String> {
        let counted = self.examples.iter().filter(|(_, example)| example.set_apart.is_none());
        let tests = Vec::from_iter(
            counted.map(|(name, example)| example.test(usize::from(!is_rejected(name)))),
        );
        let language = language_named(&self.language).filter(|_| !tests.is_empty())?;
        Some(language.test_file(&tests, file))
    }
}
