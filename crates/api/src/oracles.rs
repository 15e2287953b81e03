//! Learning an oracle, explaining it and judging with it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::common::{FailingAndPassing, RunVerdict};
use crate::runs::CallRow;

/// What an oracle was learned from, and how well it holds up.
#[derive(Serialize, JsonSchema)]
pub struct LearnDocument {
    /// The kind of oracle, as for `--learner`.
    pub learner: &'static str,
    /// The labels that it was learned from.
    #[serde(flatten)]
    pub labels: FailingAndPassing,
    /// The number of facts that it uses.
    pub facts: usize,
    /// The path of its copy.
    pub out: Option<String>,
    /// How it was tested.
    #[serde(flatten)]
    pub validation: LearnValidation,
}

/// How an oracle was tested, which depends on the learner.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum LearnValidation {
    /// Rules: each label was predicted from the earlier ones.
    Replayed(LabelProgress),
    /// A tree.
    CrossValidated {
        /// How it did on held-out labels; null if there are too few.
        cross_validation: Option<ConfusionCounts>,
    },
    /// Novelty.
    Calibrated {
        /// The number of passing runs that were flagged when they were left out.
        flagged_when_left_out: usize,
    },
    /// A network.
    Trained {
        /// How its training ended.
        training: TrainingSummary,
    },
}

/// How the training of a network ended.
#[derive(Serialize, JsonSchema)]
pub struct TrainingSummary {
    /// The number of passes over the runs.
    pub epochs: usize,
    /// The loss on the runs that it learned from.
    pub loss: f64,
}

/// Whether there are enough labels for rules.
#[derive(Serialize, JsonSchema)]
pub struct LabelProgress {
    /// Whether the state is `enough`.
    pub enough_labels: bool,
    /// `one-sided`, `unexplained`, `learning` or `enough`.
    pub state: &'static str,
    /// How well earlier labels predicted each later one.
    pub predicted: ConfusionCounts,
    /// The F1 score that the rules expect.
    pub expected_f1: f64,
    /// The runs whose labels most rules go against.
    pub doubted: Vec<String>,
    /// The share of a model's labels that most rules go against, if a model gave any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_error_rate: Option<f64>,
}

/// Predictions against labels.
#[derive(Serialize, JsonSchema)]
pub struct ConfusionCounts {
    /// Failing runs that were called failing.
    pub caught: u64,
    /// Failing runs that were called passing.
    pub missed: u64,
    /// Passing runs that were called failing.
    pub false_alarms: u64,
    /// Passing runs that were called passing.
    pub cleared: u64,
    /// The Matthews correlation: 1 is perfect, and 0 is guessing.
    pub mcc: f64,
}

/// A run's verdict, and the reason for it.
#[derive(Serialize, JsonSchema)]
pub struct VerdictRow {
    /// Its name.
    pub run: String,
    /// The verdict, in which a label outranks the oracle.
    pub verdict: RunVerdict,
    /// The probability that it fails, by the oracle.
    pub p_fail: f64,
    /// Why the oracle is unsure, such as `unfamiliar` or `rules-disagree`.
    pub doubt: Option<&'static str>,
    /// The reason, in words.
    pub why: String,
    /// The label on the same input and behaviour.
    pub label: Option<RunVerdict>,
    /// The oracle's own verdict.
    pub oracle: RunVerdict,
    /// What has changed in the code that it ran since the oracle was learned.
    pub changed_code: Option<String>,
}

/// A run's verdict, and whether it fails the check.
#[derive(Serialize, JsonSchema)]
pub struct JudgeRow {
    /// The verdict.
    #[serde(flatten)]
    pub verdict: VerdictRow,
    /// Its name in the store.
    pub stored_as: String,
    /// Whether `--baseline` lets it fail.
    pub known: bool,
    /// What was found, such as `judged-failing` or `out-of-date`.
    pub finding: Option<&'static str>,
    /// The hash of its input, for `--baseline`.
    pub input_hash: String,
    /// How it crashed, if no passing run did so.
    pub crash: Option<String>,
    /// What has changed since it was recorded.
    pub out_of_date: Option<String>,
}

/// Why one run got its verdict.
#[derive(Serialize, JsonSchema)]
pub struct ExplainRunDocument {
    /// The verdict.
    #[serde(flatten)]
    pub verdict: VerdictRow,
    /// The conditions that the verdict rests on.
    pub because: Vec<ConditionRow>,
    /// For a network, the calls that most move the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<Vec<InfluenceRow>>,
}

/// A call that moves a network's verdict.
#[derive(Serialize, JsonSchema)]
pub struct InfluenceRow {
    /// The call.
    #[serde(flatten)]
    pub call: CallRow,
    /// Its index among the `calls` of `show`.
    pub position: usize,
    /// The number of calls in a loop that it stands for.
    pub repeats: usize,
    /// How far it moves the verdict towards `fail`, in log-odds.
    pub push: f64,
}

/// The oracle if there is one, and the tests that fail only sometimes.
#[derive(Serialize, JsonSchema)]
pub struct ExplainDocument {
    /// The oracle.
    #[serde(flatten)]
    pub oracle: Option<OracleSummary>,
    /// The tests that fail in some attempts.
    pub flaky: Vec<FlakyTestRow>,
    /// The properties that fail for some examples.
    pub properties: Vec<PropertyRow>,
}

/// What an oracle goes by, which depends on the learner.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum OracleSummary {
    /// Rules.
    Rules {
        /// The best rule.
        #[serde(flatten)]
        best: CoveringRule,
        /// The number of runs that it was learned from, labelled or not.
        runs: u32,
        /// Whether a rule explains the labels better than chance does.
        explained: bool,
        /// Rules that fit the labels as well, and cover other runs.
        rivals: Vec<CoveringRule>,
        /// Suspicious lines, the likeliest first.
        suspects: Vec<SuspectRow>,
    },
    /// A tree.
    Tree {
        /// The ways in which it calls a run failing.
        rules: Vec<CountedTerm>,
        /// The number of labels of the runs that it calls passing.
        other_labels: u64,
    },
    /// Novelty.
    Novelty {
        /// The number of passing runs that it was learned from.
        runs: u32,
        /// The number of conditions that always held in them.
        habits: usize,
        /// The share of passing runs that it may flag.
        false_alarms: f64,
        /// Some of those conditions.
        examples: Vec<ConditionRow>,
    },
    /// A network.
    Neural {
        /// The labels that it was learned from.
        #[serde(flatten)]
        labels: FailingAndPassing,
        /// How it is built.
        settings: NetworkSummary,
        /// The calls that did most to move the failing runs.
        calls: Vec<CallEdgeRow>,
    },
}

/// A fact about a run, or its negation.
#[derive(Serialize, JsonSchema)]
pub struct ConditionRow {
    /// It, in words.
    pub says: String,
    /// The family of facts that it belongs to.
    pub family: String,
    /// Whether it says that the fact does not hold.
    pub negated: bool,
    /// Values for which it holds.
    pub example: Option<String>,
    /// The places in the source that it is about.
    pub sites: Vec<SiteRow>,
}

/// A place in the source.
#[derive(Serialize, JsonSchema)]
pub struct SiteRow {
    /// The file, relative to `--source`.
    pub file: String,
    /// The line's number.
    pub line: u32,
    /// The function that it is in.
    pub function: String,
    /// The line's text.
    pub source: String,
}

/// One way for a run to fail.
#[derive(Serialize, JsonSchema)]
pub struct RuleTerm {
    /// The conditions, which must all hold.
    pub when: Vec<ConditionRow>,
}

/// One way for a run to fail, with the labelled runs in which it holds.
#[derive(Serialize, JsonSchema)]
pub struct CountedTerm {
    /// The conditions, which must all hold.
    pub when: Vec<ConditionRow>,
    /// The labelled runs in which they do.
    #[serde(flatten)]
    pub labels: FailingAndPassing,
}

/// A rule, with the labelled runs in which it holds.
#[derive(Serialize, JsonSchema)]
pub struct CountedRule {
    /// Its terms, of which one must hold.
    pub rules: Vec<RuleTerm>,
    /// The labelled runs in which one does.
    #[serde(flatten)]
    pub labels: FailingAndPassing,
}

/// A rule, with all the runs in which it holds.
#[derive(Serialize, JsonSchema)]
pub struct CoveringRule {
    /// The rule.
    #[serde(flatten)]
    pub rule: CountedRule,
    /// The number of runs in which it holds, labelled or not.
    pub covered: u32,
}

/// A line that may hold the bug.
#[derive(Serialize, JsonSchema)]
pub struct SuspectRow {
    /// The file, relative to `--source`.
    pub file: String,
    /// The line's number.
    pub line: u32,
    /// The line's text.
    pub source: String,
    /// How suspicious it is, from 0 to 1.
    pub score: f64,
}

/// How a network is built.
#[derive(Serialize, JsonSchema)]
pub struct NetworkSummary {
    /// `paper` with `--paper`, and else `tuned`.
    pub design: &'static str,
    /// The size of the LSTM that reads values.
    pub value_size: usize,
    /// The size of the LSTM that reads calls.
    pub trace_size: usize,
    /// The sizes of the classifier's hidden layers.
    pub layers: Vec<usize>,
    /// The number of calls kept from the start of a long trace.
    pub head: usize,
    /// The number of calls kept from its end.
    pub tail: usize,
    /// What is hidden from it: `names`, `arguments` or `results`.
    pub without: Vec<&'static str>,
    /// The `p_fail` from which a run fails.
    pub threshold: f64,
}

/// The calls of one function by another, which a network goes by.
#[derive(Serialize, JsonSchema)]
pub struct CallEdgeRow {
    /// The calling function.
    pub caller: Option<String>,
    /// The called function.
    pub callee: String,
    /// The file of the called function.
    pub file: String,
    /// The number of its line.
    pub line: u32,
    /// That line's text.
    pub source: String,
    /// Their share in moving the failing runs.
    pub share: f64,
}

/// A test with both failing and passing runs.
#[derive(Serialize, JsonSchema)]
pub struct MixedTestRuns {
    /// Its name.
    pub test: String,
    /// Its failing runs.
    pub failing: Vec<String>,
    /// Its passing runs.
    pub passing: Vec<String>,
}

/// A test that fails in some attempts.
#[derive(Serialize, JsonSchema)]
pub struct FlakyTestRow {
    /// Its attempts.
    #[serde(flatten)]
    pub runs: MixedTestRuns,
    /// What sets the failing attempts apart, the earliest first.
    pub differences: Vec<DifferenceRow>,
    /// Whether there are so few attempts that this may be chance.
    pub may_be_chance: bool,
}

/// Something that sets the failing attempts apart.
#[derive(Serialize, JsonSchema)]
pub struct DifferenceRow {
    /// The condition, with the attempts in which it holds.
    #[serde(flatten)]
    pub term: CountedTerm,
    /// The number of threads that ran its line in a failing attempt.
    pub threads: usize,
}

/// A property that fails for some examples.
#[derive(Serialize, JsonSchema)]
pub struct PropertyRow {
    /// Its examples.
    #[serde(flatten)]
    pub runs: MixedTestRuns,
    /// When it fails, by its arguments.
    pub input: Option<CountedRule>,
    /// When it fails, by what the code did.
    pub code: Option<CountedRule>,
    /// The shortest example that fails.
    pub smallest: Option<String>,
}
