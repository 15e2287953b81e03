//! `eval`: measures a learner on a fully labelled store, always on runs that it did not learn from.

mod protocol;
mod scores;
mod split;

use rayon::prelude::*;
use runsayer_analysis::Hints;
use runsayer_analysis::curves::{CurvePoint, LearningCurves};
use runsayer_job::{Error, Observer};
use runsayer_learn::{ClassifierMetrics, RunPrediction};
use runsayer_store::Store;
use runsayer_trace::Verdict;

pub use protocol::{EvaluationProtocol, SplitKind};
pub use scores::{BudgetResult, BudgetScores, ClusteringScore, SplitResult};
use split::{EvaluationCorpus, LabelledSplit};

/// Where the curve of precision against recall is read.
const THRESHOLDS: [f64; 13] = [0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99];

/// The results of all splits.
#[derive(Debug)]
pub struct Evaluation {
    pub protocol: EvaluationProtocol,
    /// The runs that were used.
    pub runs: usize,
    pub failing: usize,
    /// More than `runs`, when those are a sample.
    pub labelled: usize,
    /// Those without a verdict.
    pub left_out: usize,
    pub trials: Vec<SplitResult>,
    pub clustered: Option<ClusteringScore>,
}

impl Evaluation {
    /// Each split's result for the budget at this position.
    pub fn points(&self, budget: usize) -> impl Iterator<Item = &BudgetResult> {
        self.trials.iter().map(move |trial| &trial.points[budget])
    }

    pub fn mean(&self, budget: usize) -> BudgetScores {
        let mean = |of: &dyn Fn(&BudgetScores) -> ClassifierMetrics| {
            let all: Vec<_> = self.points(budget).map(|point| of(&point.scores)).collect();
            ClassifierMetrics::mean(&all)
        };
        let parts = self.trials[0].points[budget].scores.without.iter().enumerate();
        let without = parts.map(|(at, &(part, _))| (part, mean(&|scores| scores.without[at].1)));
        BudgetScores {
            learner: mean(&|scores| scores.learner),
            tree: mean(&|scores| scores.tree),
            crashed: mean(&|scores| scores.crashed),
            input_size: mean(&|scores| scores.input_size),
            without: without.collect(),
        }
    }

    fn curves(&self) -> LearningCurves {
        let point = |(budget, &labels): (usize, &usize)| {
            let (mean, curve) = (self.mean(budget), self.curve(budget).into_iter());
            let thresholds = curve
                .filter(|(_, metrics)| metrics.recall > 0.0)
                .map(|(threshold, metrics)| [threshold, metrics.recall, metrics.precision]);
            CurvePoint {
                labels,
                learner: mean.learner.mcc,
                tree: mean.tree.mcc,
                crashed: mean.crashed.mcc,
                input_size: mean.input_size.mcc,
                thresholds: thresholds.collect(),
            }
        };
        LearningCurves {
            learner: self.protocol.learner.name().into(),
            splits: self.protocol.splits,
            stages: self.protocol.budgets.iter().enumerate().map(point).collect(),
        }
    }

    /// The learner at each of several thresholds, over all splits together.
    pub fn curve(&self, budget: usize) -> Vec<(f64, ClassifierMetrics)> {
        let all: Vec<RunPrediction> =
            self.points(budget).flat_map(|point| &point.predictions).copied().collect();
        THRESHOLDS.map(|threshold| (threshold, ClassifierMetrics::at(threshold, &all))).into()
    }
}

pub fn evaluate(
    store: &Store,
    mut protocol: EvaluationProtocol,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Evaluation, Error> {
    protocol.budgets.sort_unstable();
    protocol.budgets.dedup();
    protocol.shares.sort_by(f64::total_cmp);
    protocol.shares.dedup();
    protocol.check()?;
    let corpus = EvaluationCorpus::read(store, &protocol, hints, observer)?;
    tracing::debug!(runs = corpus.runs.len(), splits = protocol.splits, "evaluating");
    observer.start("evaluating", Some(protocol.splits));
    let splits =
        (0..protocol.splits).map(|number| LabelledSplit::new(&corpus, &protocol, number as u64));
    let splits: Vec<_> = splits.collect::<Result<_, _>>()?;
    let mut trials = Vec::new();
    // A thread that waits within one split must not take up many others, and their memory.
    for splits in splits.chunks(rayon::current_num_threads()) {
        let trial =
            |split| SplitResult::of(split, &protocol, observer).inspect(|_| observer.advance());
        trials.extend(splits.par_iter().map(trial).collect::<Result<Vec<_>, _>>()?);
    }
    protocol.budgets = splits[0].budgets.clone();
    let evaluation = Evaluation {
        trials,
        runs: corpus.runs.len(),
        failing: corpus.runs.iter().filter(|run| run.truth == Verdict::Fail).count(),
        labelled: corpus.labelled,
        left_out: corpus.left_out,
        clustered: protocol.clustering.then(|| scores::clustering(corpus.scored())),
        protocol,
    };
    // An experiment with false labels says nothing of this store's oracle.
    if evaluation.protocol.wrong_labels == 0 && !evaluation.protocol.shuffle_labels {
        evaluation.curves().keep(store)?;
    }
    Ok(evaluation)
}
