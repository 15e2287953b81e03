//! `runsayer eval`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_files::text::share_or_all;
use runsayer_report::eval as report;
use runsayer_workflow::eval::{EvaluationProtocol, SplitKind, evaluate};

use super::options::{LearnerArgs, LearningArgs};
use crate::context::{CommandContext, CommandStatus};

/// Measure a learner on a fully labelled store, beside simple baselines
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer eval
  runsayer eval --learner tree --ask random --budgets 20,200
  runsayer eval --budgets 40 --wrong-labels 2 --stopping --json
  runsayer eval --learner neural --shares 10% --ablation --clustering --curve
  runsayer eval --by-mutant
  runsayer eval --learner neural --test-on ../v2/.runsayer

Each split learns from the labels of its training runs, and is scored on its test runs.")]
pub struct EvalCommand {
    /// The number of random splits into training and test runs [default: 10, or 15 with shares]
    #[arg(long, value_name = "N")]
    splits: Option<usize>,
    /// The numbers of labels to score at [default: 10,20,40]
    #[arg(long, value_name = "N,…", value_delimiter = ',')]
    budgets: Vec<usize>,
    /// In place of --budgets, the shares of the runs to label; with no value, 5% to 30%
    #[arg(long, value_name = "SHARE,…", value_delimiter = ',', value_parser = share_or_all)]
    #[arg(num_args = 0..=1, default_missing_value = "5%,10%,15%,20%,25%,30%", conflicts_with = "budgets")]
    shares: Vec<f64>,
    /// Which runs get a label [default: asked, or random with shares or a network]
    #[arg(long, value_name = "HOW", ignore_case = true)]
    ask: Option<AskMode>,
    /// Test on the runs of this other store, such as those of another program or version
    #[arg(long, value_name = "STORE")]
    test_on: Option<PathBuf>,
    /// Use the runs that `mutate` made
    #[arg(long)]
    mutants: bool,
    /// Use the runs that `mutate` made, and test only on faults that were not learned from
    #[arg(long, conflicts_with_all = ["test_on", "mutant"])]
    by_mutant: bool,
    /// Use the runs of this one mutant, such as m7
    #[arg(long, value_name = "NAME")]
    mutant: Option<String>,
    /// Also give precision and recall at other thresholds
    #[arg(long)]
    curve: bool,
    /// Also train the network without names, without arguments and without results
    #[arg(long)]
    ablation: bool,
    /// Also score a clustering of the runs by their calls, which takes no label
    #[arg(long)]
    clustering: bool,
    /// The maximum number of runs; a larger store is sampled
    #[arg(long, value_name = "N", default_value_t = 2000)]
    most_runs: usize,
    /// Start with no label, and not with a failing and a passing one
    #[arg(long)]
    from_nothing: bool,
    /// Flip this many labels of the largest budget
    #[arg(long, value_name = "K", default_value_t = 0)]
    wrong_labels: usize,
    /// Shuffle the labels, so that there is nothing to learn
    #[arg(long)]
    shuffle_labels: bool,
    /// Also say when `status` first calls the labels enough, and how good the oracle is then
    #[arg(long)]
    stopping: bool,
    #[command(flatten)]
    learner: LearnerArgs,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum AskMode {
    /// Those that `next` picks
    Asked,
    /// Runs picked at random
    Random,
}

impl EvalCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let of_mutants = self.mutants || self.by_mutant || self.mutant.is_some();
        let (hints, store) = (self.learning.hints(context)?, context.open_runs(of_mutants)?);
        let is_own =
            |other: &PathBuf| other.canonicalize().ok() == context.store.canonicalize().ok();
        let division = match self.test_on {
            Some(other) if is_own(&other) && !of_mutants => {
                let problem = "--test-on names the store to learn from; give another, or drop it";
                return Err(runsayer_job::Error::Usage(problem.into()).into());
            }
            Some(other) => SplitKind::Store(other),
            None if self.by_mutant => SplitKind::Mutants,
            None => SplitKind::Runs,
        };
        let (budgets, shares) = match (self.budgets, self.shares) {
            (budgets, shares) if budgets.len() + shares.len() > 0 => (budgets, shares),
            _ if division == SplitKind::Runs => (vec![10, 20, 40], Vec::new()),
            _ => (Vec::new(), vec![1.0]),
        };
        let learner = self.learner.learner()?;
        let is_asked_by_default = shares.is_empty() && !learner.reads_calls();
        let protocol = EvaluationProtocol {
            learner,
            division,
            splits: self.splits.unwrap_or(if shares.is_empty() { 10 } else { 15 }),
            budgets,
            shares,
            asks: self.ask.map_or(is_asked_by_default, |ask| ask == AskMode::Asked),
            ablation: self.ablation,
            clustering: self.clustering,
            mutant: self.mutant,
            most_runs: self.most_runs,
            from_nothing: self.from_nothing,
            wrong_labels: self.wrong_labels,
            shuffle_labels: self.shuffle_labels,
            stopping: self.stopping,
            seed: self.learning.seed,
        };
        let evaluation = evaluate(&store, protocol, &hints, &context.terminal)?;
        context.print(|| report::text(&evaluation, self.curve), || report::json(&evaluation))
    }
}
