//! What an evaluation is asked to do.

use std::path::PathBuf;

use runsayer_analysis::learner::LearnerChoice;
use runsayer_job::Error;

/// The options of an evaluation.
#[derive(Clone, Debug)]
pub struct EvaluationProtocol {
    pub learner: LearnerChoice,
    pub division: SplitKind,
    pub splits: usize,
    /// Numbers of labels, each at least 2. With shares, those of the first split.
    pub budgets: Vec<usize>,
    /// If there are any, they take the place of the budgets.
    pub shares: Vec<f64>,
    /// The labels are those that `next` asks for, and not random ones.
    pub asks: bool,
    /// The first two labels are not a failing and a passing one, but picked as the others are.
    pub from_nothing: bool,
    /// This many of the largest budget's answers are wrong; never the first two.
    pub wrong_labels: usize,
    /// The pool's labels are shuffled, so that there is nothing to learn.
    pub shuffle_labels: bool,
    /// Also find when the labels are first called enough.
    pub stopping: bool,
    /// Also train a network without names, one without arguments and one without results.
    pub ablation: bool,
    /// Also cluster the runs, as a baseline.
    pub clustering: bool,
    /// Only the runs of this mutant are used.
    pub mutant: Option<String>,
    /// A sample stands for a store that has more.
    pub most_runs: usize,
    pub seed: u64,
}

/// What keeps the runs that are scored apart from those that are learned from.
#[derive(Clone, Debug, PartialEq)]
pub enum SplitKind {
    Runs,
    /// No line has seeded faults on both sides.
    Mutants,
    /// The runs of this store are scored.
    Store(PathBuf),
}

impl EvaluationProtocol {
    pub(super) const MOST_RUNS: usize = 10_000;

    pub(super) fn check(&self) -> Result<(), Error> {
        self.learner.check()?;
        let has_budgets = self.shares.is_empty();
        let problem = match self.budgets.first() {
            None | Some(0..2) if has_budgets => {
                "a budget must be 2 or more, for a failing and a passing label"
            }
            _ if self.splits == 0 => "--splits must be 1 or more",
            _ if !(4..=Self::MOST_RUNS).contains(&self.most_runs) => {
                "--most-runs must be from 4 to 10000"
            }
            _ if has_budgets && self.wrong_labels > self.budgets[self.budgets.len() - 1] - 2 => {
                "the first two labels are always right, so give fewer --wrong-labels or a larger budget"
            }
            _ if self.division == SplitKind::Runs
                && self.shares.iter().any(|&share| share > 0.9) =>
            {
                "a share above 90% leaves too few runs to score; lower it, or add --test-on STORE"
            }
            _ if self.stopping && !self.learner.learner.tracks_progress => {
                "only rules say when the labels are enough; drop --stopping or --learner"
            }
            _ if self.ablation && !self.learner.reads_calls() => {
                "--ablation is for --learner neural; for another learner, record with --keep"
            }
            _ => return Ok(()),
        };
        Err(Error::usage(problem))
    }

    /// From this `p_fail` on, a run counts as called failing.
    pub fn threshold(&self) -> f64 {
        if self.learner.reads_calls() { self.learner.network.threshold } else { 0.5 }
    }
}
