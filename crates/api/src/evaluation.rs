//! Measuring a learner, and seeding faults to measure it on.

use schemars::JsonSchema;
use serde::Serialize;

use crate::common::OrderedMap;

/// How a learner and the baselines did on runs that they did not learn from.
#[derive(Serialize, JsonSchema)]
pub struct EvalDocument {
    /// The kind of oracle, as for `--learner`.
    pub learner: &'static str,
    /// Which runs got a label: `asked` or `random`.
    pub ask: &'static str,
    /// What the test set was split off by: `run`, `mutant` or `store`.
    pub split_by: &'static str,
    /// The random seed.
    pub seed: u64,
    /// Whether each split started with no label.
    pub from_nothing: bool,
    /// The number of labels that were made wrong in each split.
    pub wrong_labels: usize,
    /// Whether the labels to learn from were shuffled.
    pub shuffle_labels: bool,
    /// The number of runs that were used.
    pub runs: usize,
    /// How many of them fail.
    pub failing: usize,
    /// Whether they are a sample of the labelled runs.
    pub sampled: bool,
    /// The number of runs that were left out for want of a verdict.
    pub left_out: usize,
    /// The means over the splits, for each budget.
    pub budgets: Vec<MeanScoresRow>,
    /// With `--clustering`, the best clustering.
    pub clustering: Option<ClusteringSummary>,
    /// Each split's own scores.
    pub splits: Vec<SplitRow>,
}

/// The scores of the learner and the baselines with so many labels.
#[derive(Serialize, JsonSchema)]
pub struct ScoresWithBaselines {
    /// The number of labels that could be given.
    pub budget: usize,
    /// The learner.
    pub learner: MetricsRow,
    /// A decision tree, on random labels.
    pub tree: MetricsRow,
    /// Failing each run that ends with an error.
    pub crashed: MetricsRow,
    /// The best threshold on the input's size.
    pub input_size: MetricsRow,
    /// With `--ablation`, the network without each part of a call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without: Option<OrderedMap<MetricsRow>>,
}

/// The means over the splits for one budget.
#[derive(Serialize, JsonSchema)]
pub struct MeanScoresRow {
    /// The scores.
    #[serde(flatten)]
    pub scores: ScoresWithBaselines,
    /// With `--shares`, the budget as a share of the runs.
    pub share: Option<f64>,
    /// The learner at other thresholds.
    pub curve: Vec<ThresholdRow>,
    /// The share of splits whose state was `enough`.
    pub enough: f64,
    /// The share of splits whose state was `unexplained`.
    pub unexplained: f64,
}

/// The learner's scores at one threshold.
#[derive(Serialize, JsonSchema)]
pub struct ThresholdRow {
    /// The `p_fail` from which a run counts as called failing.
    pub threshold: f64,
    /// The share of the runs called failing that do fail.
    pub precision: f64,
    /// The share of the failing runs that are called failing.
    pub recall: f64,
    /// The share of the passing runs that are called passing.
    pub specificity: f64,
}

/// One division into runs to learn from and runs to score on.
#[derive(Serialize, JsonSchema)]
pub struct SplitRow {
    /// Its scores for each budget.
    pub budgets: Vec<SplitScoresRow>,
    /// With `--stopping`, when `status` first called the labels enough.
    pub stop: Option<StoppingPoint>,
}

/// One split's scores for one budget.
#[derive(Serialize, JsonSchema)]
pub struct SplitScoresRow {
    /// The scores.
    #[serde(flatten)]
    pub scores: ScoresWithBaselines,
    /// The number of labels that were given.
    pub labels: usize,
    /// For rules, the `state` that `status` would give.
    pub state: Option<&'static str>,
}

/// When the labels were first called enough.
#[derive(Serialize, JsonSchema)]
pub struct StoppingPoint {
    /// The number of labels.
    pub labels: usize,
    /// The oracle's Matthews correlation then.
    pub mcc: f64,
}

/// A clustering of the runs by their calls, which takes no label.
#[derive(Serialize, JsonSchema)]
pub struct ClusteringSummary {
    /// `single`, `average` or `complete`.
    pub linkage: String,
    /// The number of clusters, as a share of the runs.
    pub clusters: f64,
    /// Its scores.
    pub scores: MetricsRow,
}

/// How good predictions are. Failing is the positive class, and a share of nothing is 0.
#[derive(Serialize, JsonSchema)]
pub struct MetricsRow {
    /// The Matthews correlation: 1 is perfect, and 0 is guessing.
    pub mcc: f64,
    /// The share of all runs that are called rightly.
    pub accuracy: f64,
    /// The mean of recall and specificity.
    pub balanced_accuracy: f64,
    /// The share of the runs called failing that do fail.
    pub precision: f64,
    /// The share of the failing runs that are called failing.
    pub recall: f64,
    /// The share of the passing runs that are called passing.
    pub specificity: f64,
    /// The harmonic mean of precision and recall.
    pub f1: f64,
    /// The mean of F1 over both classes.
    pub macro_f1: f64,
    /// The area under the curve of precision against recall.
    pub average_precision: f64,
    /// The mean squared error of `p_fail`.
    pub brier: f64,
    /// The expected calibration error, over ten bins of equal width.
    pub calibration_error: f64,
    /// The share of all runs that get a verdict.
    pub decided: f64,
    /// The share of all runs that get a wrong verdict.
    pub decided_wrong: f64,
    /// The share of the failing runs whose verdict is `pass`.
    pub failing_called_passing: f64,
}

/// The faults that `mutate` seeded.
#[derive(Serialize, JsonSchema)]
pub struct MutateDocument {
    /// The number of runs of the unchanged program.
    pub originals: usize,
    /// The number of operators that the runs reach.
    pub operators: usize,
    /// The faults.
    pub mutants: Vec<MutantRow>,
}

/// One seeded fault, and what became of its runs.
#[derive(Serialize, JsonSchema)]
pub struct MutantRow {
    /// Its name, such as `m7`.
    pub mutant: String,
    /// The file that it is in.
    pub file: String,
    /// The number of its line.
    pub line: u32,
    /// The function that it is in.
    pub function: String,
    /// The code around the operator.
    pub code: String,
    /// The kind of operator, as for `--operators`.
    pub kind: &'static str,
    /// The operator that was replaced; null where a whole condition is negated.
    pub operator: Option<String>,
    /// What replaced it.
    pub replacement: String,
    /// The number of its runs.
    pub runs: usize,
    /// How many of them fail.
    pub failing: usize,
    /// How many of them timed out.
    pub timed_out: usize,
}
