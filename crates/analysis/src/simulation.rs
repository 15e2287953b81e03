//! What a learner is given in an evaluation: runs in memory, divided into a pool and a test set.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use runsayer_job::Observer;
use runsayer_learn::{
    CandidateSpace, FactMatrix, LabellingProgress, RowLabel, RulePosterior, RunFacts,
    RunPrediction, RunPreference,
};
use runsayer_neural::{CallSequence, NetworkSettings};
use runsayer_trace::{Exit, Run, Units, Verdict};

use crate::coverage::CoveragePoint;
use crate::pool::ReplayCache;
use crate::vouching::hides_too_many;

/// All that an evaluation keeps of a labelled run.
pub struct EvaluationRun {
    pub truth: Verdict,
    pub exit: Exit,
    pub crash: Option<u64>,
    pub input_size: usize,
    pub shown_length: usize,
    pub coverage: Vec<CoveragePoint>,
    pub tree_facts: RunFacts,
    /// For a mutant's run: where its fault is.
    pub fault: Option<String>,
    /// These two are empty unless the protocol needs them.
    pub calls: CallSequence,
    pub callees: BTreeMap<String, u64>,
}

/// One division of the runs into a pool to learn from and runs to be tested on.
pub struct EvaluationSplit<'r> {
    /// It has rows only for a learner that reads all facts, or if questions are asked.
    pub matrix: &'r FactMatrix,
    /// By row of the matrix.
    pub runs: &'r [EvaluationRun],
    /// Positions in `runs`. A label's row is a position in `pool`.
    pub pool: Vec<usize>,
    pub test: Vec<usize>,
    /// A random seed that differs from split to split.
    pub seed: u64,
}

impl<'r> EvaluationSplit<'r> {
    pub fn pool_run(&self, row: usize) -> &'r EvaluationRun {
        &self.runs[self.pool[row]]
    }

    /// `judge` gets each test run with its position among those, and gives its `p_fail` and verdict.
    pub fn predict(
        &self,
        judge: impl Fn(usize, &EvaluationRun) -> (f64, Option<Verdict>),
    ) -> Vec<RunPrediction> {
        let prediction = |(position, &run): (usize, &usize)| {
            let (p_fail, verdict) = judge(position, &self.runs[run]);
            RunPrediction { truth: self.runs[run].truth, p_fail, verdict }
        };
        self.test.iter().enumerate().map(prediction).collect()
    }
}

/// A review of a split's pool, as its labels come in. Each call's `labels` must begin with those of
/// the calls before it.
pub struct SimulatedReview<'s> {
    pub split: &'s EvaluationSplit<'s>,
    /// The evaluation's own random seed.
    pub seed: u64,
    pub observer: &'s dyn Observer,
    space: &'s OnceCell<CandidateSpace>,
    /// With the number of labels that it is for.
    latest: Option<(usize, RulePosterior<'s>)>,
    replays: ReplayCache,
}

impl<'s> SimulatedReview<'s> {
    /// `space` is filled when rules are first needed.
    pub fn new(
        split: &'s EvaluationSplit,
        space: &'s OnceCell<CandidateSpace>,
        seed: u64,
        observer: &'s dyn Observer,
    ) -> Self {
        Self { split, seed, observer, space, latest: None, replays: ReplayCache::default() }
    }

    fn space(&self) -> &'s CandidateSpace {
        self.space.get_or_init(|| CandidateSpace::new(self.split.matrix, &self.split.pool))
    }

    pub(crate) fn posterior(&mut self, labels: &[RowLabel]) -> &RulePosterior<'s> {
        let space = self.space();
        self.latest.take_if(|(count, _)| *count != labels.len());
        let (_, posterior) = self.latest.get_or_insert_with(|| {
            let posterior = RulePosterior::new(space, labels, self.seed);
            self.replays.keep(labels, &posterior);
            (labels.len(), posterior)
        });
        posterior
    }

    /// The row that `next` would ask about. Some row must be unlabelled.
    pub fn question(&mut self, labels: &[RowLabel]) -> usize {
        let mut is_open = vec![true; self.split.pool.len()];
        labels.iter().for_each(|label| is_open[label.row] = false);
        let open: Vec<_> = (0..is_open.len()).filter(|&row| is_open[row]).collect();
        let crashes: Vec<_> =
            (0..is_open.len()).map(|row| self.split.pool_run(row).crash).collect();
        let lengths = (0..is_open.len()).map(|row| self.split.pool_run(row).shown_length);
        let preference = RunPreference::new(self.space(), lengths.collect(), &[], &[]);
        self.posterior(labels).questions_with(&preference, &open, 1, &crashes)[0].row
    }

    /// What `status` would say of the labels.
    pub fn progress(&mut self, labels: &[RowLabel]) -> LabellingProgress {
        let (split, replayed) = (self.split, self.replays.of(self.space(), labels, self.seed));
        let posterior = self.posterior(labels);
        let points_of = |row| split.pool_run(row).coverage.clone();
        let withholds = hides_too_many(posterior.p_fail(), labels, points_of);
        LabellingProgress::new(posterior, labels, &replayed, withholds)
    }
}

/// A run's calls, as a network with these settings reads them.
pub fn calls_of(run: &Run, units: &Units, settings: &NetworkSettings) -> CallSequence {
    CallSequence::new(&run.trace.calls(units), |at| &units.function(at).name, settings)
}
