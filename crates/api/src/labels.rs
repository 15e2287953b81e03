//! Choosing runs to label, and labelling them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::common::{FailingAndPassing, RunRow, RunSample, RunVerdict};
use crate::oracles::{LabelProgress, LearnDocument};

/// A run and its group. Rows come in the order in which to look at them.
#[derive(Serialize, JsonSchema)]
pub struct TriageRow {
    /// The run's name.
    pub run: String,
    /// The run's label.
    pub label: Option<RunVerdict>,
    /// The group's number, from 1.
    pub cluster: usize,
    /// The number of runs in the group.
    pub size: usize,
    /// Whether the group is no larger than the mean.
    pub small: bool,
    /// The group's most typical run.
    pub typical: String,
    /// What sets the group apart.
    pub why: String,
    /// The numbers of the groups that overlap with it.
    pub related: Vec<usize>,
}

/// A run that is like the one given to `triage --like`.
#[derive(Serialize, JsonSchema)]
pub struct SimilarRunRow {
    /// Its name.
    pub run: String,
    /// 1 if the two are the same in every fact that was compared.
    pub likeness: f64,
    /// Its label.
    pub label: Option<RunVerdict>,
}

/// A run whose label would teach much.
#[derive(Serialize, JsonSchema)]
pub struct NextRow {
    /// Its name.
    pub run: String,
    /// Why it was chosen.
    pub why: String,
    /// Its input.
    pub input: String,
    /// Its main output.
    pub output: String,
    /// How it ended, such as `exit 0`.
    pub ended: String,
    /// With `--guess`, the probability that it fails.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p_fail: Option<f64>,
}

/// What `review` did.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum ReviewDocument {
    /// A review session has ended.
    Finished {
        /// The number of answers that were given.
        answers: usize,
        /// The rules that were learned, if any were.
        learned: Option<LearnDocument>,
    },
    /// There was no terminal to ask in.
    NoTerminal {
        /// Always 0.
        answers: usize,
        /// The commands that do the same.
        commands: Vec<String>,
    },
}

/// The labels that were given to many runs at once.
#[derive(Serialize, JsonSchema)]
pub struct LabelsDocument {
    /// The number of runs that were labelled.
    pub labelled: usize,
    /// How many of them were labelled `pass`.
    pub pass: usize,
    /// How many of them were labelled `fail`.
    pub fail: usize,
    /// How many of them were labelled `skip`.
    pub skip: usize,
    /// The number of labels that are for another input or behaviour than their run has now.
    pub stale: usize,
    /// The number of labels that another label outweighs.
    pub overruled: usize,
    /// The number of rows or runs that got no verdict.
    pub left_out: usize,
    /// The number of generated runs whose labels follow from the places that these point at.
    pub inferred: usize,
}

/// What `label --export` wrote.
#[derive(Serialize, JsonSchema)]
pub struct LabelExportDocument {
    /// The number of labels.
    pub exported: usize,
    /// The file's path, unless it is `-`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// For `-`, the labels as CSV.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub csv: Option<String>,
}

/// How far the labels have got.
#[derive(Serialize, JsonSchema)]
pub struct StatusDocument {
    /// The number of runs.
    pub runs: usize,
    /// How many of them were labelled as failing or passing. Inferred labels do not count.
    pub labels: usize,
    /// How many have each label.
    #[serde(flatten)]
    pub counts: FailingAndPassing,
    /// Whether that is enough.
    #[serde(flatten)]
    pub progress: LabelProgress,
    /// The number of labels that follow from those which point.
    pub inferred: usize,
    /// Null until a run of an audit has a label.
    pub audit: Option<AuditSummary>,
}

/// What a random sample says of the runs that were judged `pass`.
#[derive(Serialize, JsonSchema)]
pub struct AuditSummary {
    /// The number of runs without a label that were judged `pass` when the audit began.
    pub passed: usize,
    /// How many of them were drawn and labelled.
    pub labels: usize,
    /// How many of those fail.
    pub failing: usize,
    /// How many of those were skipped. The bound takes it that they fail.
    pub skipped: usize,
    /// The share of the passed runs that fail is at most this, with 95% confidence.
    pub failing_at_most: f64,
}

/// What `refine` generated, labelled and learned.
#[derive(Serialize, JsonSchema)]
pub struct RefineDocument {
    /// The number of generated inputs that were run.
    pub tried: usize,
    /// How many of them were not valid.
    pub invalid: usize,
    /// How many of them were kept.
    pub kept: usize,
    /// The runs that got a label.
    pub labelled: Vec<RunRow>,
    /// Those of your own runs that were labelled as failing.
    pub found: Vec<String>,
    /// Whether `--time` cut the work short.
    pub ran_out_of_time: bool,
    /// A small input that fails.
    pub smallest_failing: Option<RunSample>,
    /// The nearest one to it that passes.
    pub nearest_passing: Option<RunSample>,
    /// The oracle that was learned at the end.
    pub learned: Option<LearnDocument>,
}
