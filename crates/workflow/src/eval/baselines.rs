//! The simpler judges that a learner must beat.

use std::collections::HashMap;

use runsayer_learn::{
    CallClustering, ClassifierMetrics, ConfusionMatrix, DecisionTree, Linkage, RowLabel,
    RunPrediction, TrainingTable,
};
use runsayer_trace::{Exit, Verdict};

use super::corpus::Example;
use super::split::Split;

/// The setting of the clustering that did best, which only the truth can tell.
#[derive(Debug)]
pub struct ClusteringScore {
    pub linkage: Linkage,
    /// The number of clusters, as a share of the runs.
    pub share: f64,
    pub metrics: ClassifierMetrics,
}

pub(super) fn tree(split: &Split, labels: &[RowLabel], seed: u64) -> Vec<RunPrediction> {
    let mut table = TrainingTable::default();
    labels.iter().for_each(|it| table.push(&split.example(it.row).tree_facts, it.verdict));
    let tree = DecisionTree::grow(&table, seed);
    split.predict(|_, run| {
        let leaf = tree.leaf_of(&run.tree_facts);
        (leaf.p_fail(), leaf.verdict())
    })
}

/// A test's outcome is its label, so no test counts as crashed.
pub(super) fn crashed(split: &Split) -> ClassifierMetrics {
    flatly(split, |run| !matches!(run.exit, Exit::Code(0) | Exit::Test(_)))
}

/// Blames the inputs above one size, or the others: whichever has the best MCC on the labels.
pub(super) fn input_size(split: &Split, labels: &[RowLabel]) -> ClassifierMetrics {
    let size = |label: &RowLabel| split.example(label.row).input_size;
    let mcc = |(bound, larger): (usize, bool)| {
        let mut confusion = ConfusionMatrix::default();
        labels
            .iter()
            .for_each(|it| confusion.add(it.verdict, verdict((size(it) > bound) == larger)));
        confusion.mcc()
    };
    let rules = labels.iter().flat_map(|label| [true, false].map(|larger| (size(label), larger)));
    let best = rules.map(|rule| (mcc(rule), rule)).max_by(|a, b| a.0.total_cmp(&b.0));
    let (_, (bound, larger)) = best.unwrap_or_default();
    flatly(split, |run| (run.input_size > bound) == larger)
}

fn flatly(split: &Split, fails: impl Fn(&Example) -> bool) -> ClassifierMetrics {
    ClassifierMetrics::of(
        &split.predict(|_, run| (f64::from(fails(run)), Some(verdict(fails(run))))),
    )
}

/// It takes no label, so it is scored on all of `runs`.
pub(super) fn clustering(runs: &[Example]) -> ClusteringScore {
    let mut numbers = HashMap::new();
    let mut numbered = |(name, &count)| {
        let next = numbers.len();
        (*numbers.entry(name).or_insert(next), count as f64)
    };
    let counts: Vec<_> =
        runs.iter().map(|it| it.callees.iter().map(&mut numbered).collect()).collect();
    let scored = |CallClustering { linkage, share, is_odd }| {
        let prediction = |(run, is_odd): (&Example, bool)| RunPrediction {
            truth: run.truth,
            p_fail: is_odd.into(),
            verdict: Some(verdict(is_odd)),
        };
        let metrics =
            ClassifierMetrics::of(&runs.iter().zip(is_odd).map(prediction).collect::<Vec<_>>());
        ClusteringScore { linkage, share, metrics }
    };
    let all = CallClustering::all_of(&counts).into_iter().map(scored);
    all.max_by(|a, b| a.metrics.mcc.total_cmp(&b.metrics.mcc)).expect("there are several settings")
}

fn verdict(fails: bool) -> Verdict {
    if fails { Verdict::Fail } else { Verdict::Pass }
}
