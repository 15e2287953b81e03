//! The rules learner as the labels of one split come in.

use std::collections::BTreeMap;

use runsayer_analysis::pool::ReplayCache;
use runsayer_learn::{
    CandidateSpace, FactId, LabellingProgress, LabellingState, Literal, RowLabel, RulePosterior,
    RunPrediction,
};
use runsayer_oracle::{KnownCoverage, PoolCounts, RuleModel};
use runsayer_trace::Verdict;

use super::split::Split;

/// Each call's `labels` must begin with those of the calls before it.
pub(super) struct Student<'s> {
    split: &'s Split<'s>,
    space: &'s CandidateSpace,
    seed: u64,
    latest: Option<(usize, RulePosterior<'s>)>,
    replays: ReplayCache,
}

impl<'s> Student<'s> {
    pub fn new(split: &'s Split, space: &'s CandidateSpace, seed: u64) -> Self {
        Self { split, space, seed, latest: None, replays: ReplayCache::default() }
    }

    fn posterior(&mut self, labels: &[RowLabel]) -> &RulePosterior<'s> {
        self.latest.take_if(|(count, _)| *count != labels.len());
        let (_, posterior) = self.latest.get_or_insert_with(|| {
            let posterior = RulePosterior::new(self.space, labels, self.seed);
            self.replays.keep(labels, &posterior);
            (labels.len(), posterior)
        });
        posterior
    }

    /// Some row must be unlabelled.
    pub fn question(&mut self, labels: &[RowLabel]) -> usize {
        let mut is_open = vec![true; self.space.rows()];
        labels.iter().for_each(|label| is_open[label.row] = false);
        let open: Vec<_> = (0..is_open.len()).filter(|&row| is_open[row]).collect();
        let crashes: Vec<_> = (0..is_open.len()).map(|row| self.split.example(row).crash).collect();
        self.posterior(labels).questions(&open, 1, &crashes)[0].row
    }

    pub fn state(&mut self, labels: &[RowLabel]) -> LabellingState {
        let replayed = self.replays.of(self.space, labels, self.seed);
        LabellingProgress::new(self.posterior(labels), labels, &replayed).state
    }

    /// Of the oracle that `learn` would write.
    pub fn predictions(&mut self, labels: &[RowLabel]) -> Vec<RunPrediction> {
        let (model, split) = (self.model(labels), self.split);
        let mut columns = BTreeMap::<FactId, Vec<(Literal, Vec<bool>)>>::new();
        for literal in model.rules.literals() {
            let known = columns.entry(literal.fact).or_default();
            if known.iter().all(|it| it.0 != *literal) {
                known.push((*literal, split.corpus.matrix.column(literal, &split.test)));
            }
        }
        split.predict(|position, run| {
            let p_fail = model.rules.p_fail(|literal| {
                columns[&literal.fact].iter().any(|it| it.0 == *literal && it.1[position])
            });
            (p_fail, model.verdict(p_fail, run.exit, &run.landmarks))
        })
    }

    fn model(&mut self, labels: &[RowLabel]) -> RuleModel {
        let split = self.split;
        let labelled = || labels.iter().map(|label| split.example(label.row));
        let pool = (0..split.pool.len()).map(|row| split.example(row));
        let count = |verdict| labels.iter().filter(|it| it.verdict == verdict).count() as u32;
        RuleModel {
            pool: PoolCounts {
                runs: split.pool.len() as u32,
                failing: count(Verdict::Fail),
                passing: count(Verdict::Pass),
                explained: self.state(labels) != LabellingState::Unexplained,
            },
            rules: self.posterior(labels).rules(),
            familiar: KnownCoverage::new(
                labelled().map(|run| run.exit),
                labelled().flat_map(|run| &run.landmarks).copied(),
                pool.flat_map(|run| &run.landmarks).copied(),
            ),
            preconditions: Vec::new(),
            suspects: Vec::new(),
        }
    }
}
