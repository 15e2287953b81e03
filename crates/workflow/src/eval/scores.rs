//! The scores in one split: of the learner, and of the simpler judges that it must beat.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::atomic::Ordering;

use runsayer_analysis::learners::tree;
use runsayer_analysis::simulation::{EvaluationRun, EvaluationSplit, SimulatedReview};
use runsayer_job::{Error, Observer};
use runsayer_learn::{
    CallClustering, ClassifierMetrics, ConfusionMatrix, LabellingState, Linkage, RowLabel,
    RunPrediction,
};
use runsayer_neural::CallPart;
use runsayer_trace::{Exit, Verdict};

use super::protocol::EvaluationProtocol;
use super::split::LabelledSplit;

/// What came of one split.
#[derive(Debug, Default)]
pub struct SplitResult {
    /// One for each budget.
    pub points: Vec<BudgetResult>,
    /// When the labels were first called enough: how many they were, and the MCC then.
    pub stop: Option<(usize, f64)>,
}

/// What came of one number of labels in one split.
#[derive(Debug)]
pub struct BudgetResult {
    /// Fewer than the budget when the pool ran out.
    pub labels: usize,
    /// Only rules have one.
    pub state: Option<LabellingState>,
    pub scores: BudgetScores,
    pub(super) predictions: Vec<RunPrediction>,
}

/// How the learner and the baselines did on the test runs.
#[derive(Clone, Debug)]
pub struct BudgetScores {
    pub learner: ClassifierMetrics,
    /// The baselines, which get random labels.
    pub tree: ClassifierMetrics,
    pub crashed: ClassifierMetrics,
    pub input_size: ClassifierMetrics,
    /// The learner's ablations, if they were asked for.
    pub without: Vec<(CallPart, ClassifierMetrics)>,
}

impl SplitResult {
    pub(super) fn of(
        split: &LabelledSplit,
        protocol: &EvaluationProtocol,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (choice, most, space) = (&protocol.learner, split.most_labels(), OnceCell::new());
        let (learner, random) = (choice.learner, split.random_labels(most));
        let review = &mut SimulatedReview::new(&split.runs, &space, protocol.seed, observer);
        let (mut labels, mut result) = (Vec::new(), Self::default());
        for count in 1..=most {
            if observer.stop().load(Ordering::Relaxed) {
                return Err(Error::Interrupted { kept: "nothing was changed".into() });
            }
            labels.push(match protocol.asks && (count > 2 || protocol.from_nothing) {
                true => split.answer(review.question(&labels), count - 1),
                false => random[count - 1],
            });
            if protocol.stopping
                && result.stop.is_none()
                && review.progress(&labels).state == LabellingState::Enough
            {
                let predictions = (learner.predict)(review, &labels, choice)?;
                result.stop = Some((count, ClassifierMetrics::of(&predictions).mcc));
            }
            for _ in split.budgets.iter().filter(|&&budget| budget.min(most) == count) {
                let state = learner.tracks_progress.then(|| review.progress(&labels).state);
                let predictions = (learner.predict)(review, &labels, choice)?;
                let by_tree = (tree::LEARNER.predict)(review, &random[..count], choice)?;
                let scores = BudgetScores {
                    learner: ClassifierMetrics::at(protocol.threshold(), &predictions),
                    tree: ClassifierMetrics::of(&by_tree),
                    crashed: crashed(&split.runs),
                    input_size: input_size(&split.runs, &random[..count]),
                    without: ablations(review, &labels, protocol)?,
                };
                result.points.push(BudgetResult { labels: count, state, scores, predictions });
            }
        }
        Ok(result)
    }
}

fn ablations(
    review: &mut SimulatedReview,
    labels: &[RowLabel],
    protocol: &EvaluationProtocol,
) -> Result<Vec<(CallPart, ClassifierMetrics)>, Error> {
    let without = |part| {
        let mut choice = protocol.learner.clone();
        choice.network.without.push(part);
        let predictions = (choice.learner.predict)(review, labels, &choice)?;
        Ok((part, ClassifierMetrics::at(protocol.threshold(), &predictions)))
    };
    CallPart::ALL.into_iter().filter(|_| protocol.ablation).map(without).collect()
}

/// The setting of the clustering that did best, which only the truth can tell.
#[derive(Debug)]
pub struct ClusteringScore {
    pub linkage: Linkage,
    /// The number of clusters, as a share of the runs.
    pub share: f64,
    pub metrics: ClassifierMetrics,
}

/// A test's outcome is its label, so no test counts as crashed.
fn crashed(split: &EvaluationSplit) -> ClassifierMetrics {
    score_predicate(split, |run| !matches!(run.exit, Exit::Code(0) | Exit::Test(_)))
}

/// Blames the inputs above one size, or the others: whichever has the best MCC on the labels.
fn input_size(split: &EvaluationSplit, labels: &[RowLabel]) -> ClassifierMetrics {
    let size = |label: &RowLabel| split.pool_run(label.row).input_size;
    let mcc = |(bound, larger): (usize, bool)| {
        let mut confusion = ConfusionMatrix::default();
        labels.iter().for_each(|label| {
            confusion.add(label.verdict, verdict((size(label) > bound) == larger))
        });
        confusion.mcc()
    };
    let rules = labels.iter().flat_map(|label| [true, false].map(|larger| (size(label), larger)));
    let best = rules.map(|rule| (mcc(rule), rule)).max_by(|a, b| a.0.total_cmp(&b.0));
    let (_, (bound, larger)) = best.unwrap_or_default();
    score_predicate(split, |run| (run.input_size > bound) == larger)
}

fn score_predicate(
    split: &EvaluationSplit,
    fails: impl Fn(&EvaluationRun) -> bool,
) -> ClassifierMetrics {
    let judge = |_, run: &EvaluationRun| (f64::from(fails(run)), Some(verdict(fails(run))));
    ClassifierMetrics::of(&split.predict(judge))
}

/// It takes no label, so it is scored on all of `runs`.
pub(super) fn clustering(runs: &[EvaluationRun]) -> ClusteringScore {
    let mut numbers = HashMap::new();
    let mut numbered = |(name, &count)| {
        let next = numbers.len();
        (*numbers.entry(name).or_insert(next), count as f64)
    };
    let counts: Vec<_> =
        runs.iter().map(|run| run.callees.iter().map(&mut numbered).collect()).collect();
    let scored = |CallClustering { linkage, share, is_odd }| {
        let prediction = |(run, is_odd): (&EvaluationRun, bool)| RunPrediction {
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
