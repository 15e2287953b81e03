//! `runsayer eval`.

use anyhow::Result;
use runsayer_report::eval as report;
use runsayer_workflow::eval::{Protocol, evaluate};

use super::learning::{LearnerArgs, LearningArgs};
use crate::{Context, Status};

/// Measure a learner on a fully labelled store, beside simple baselines
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer eval
  runsayer eval --learner tree --ask random --budgets 20,200
  runsayer eval --budgets 40 --wrong-labels 2 --stopping --json

Each split learns from labels of one half of the runs, and is scored on the other half.")]
pub struct Eval {
    #[command(flatten)]
    learner: LearnerArgs,
    /// How often the runs are divided anew
    #[arg(long, value_name = "N", default_value_t = 10)]
    splits: usize,
    /// The numbers of labels to score at
    #[arg(long, value_name = "N,…", default_value = "10,20,40", value_delimiter = ',')]
    budgets: Vec<usize>,
    /// Which runs get a label
    #[arg(long, value_name = "HOW", default_value = "asked", ignore_case = true)]
    ask: Ask,
    /// Start with no label, and not with a failing and a passing one
    #[arg(long)]
    from_nothing: bool,
    /// Make this many of the largest budget's labels wrong
    #[arg(long, value_name = "K", default_value_t = 0)]
    wrong_labels: usize,
    /// Deal the labels out at random, so that there is nothing to learn
    #[arg(long)]
    shuffle_labels: bool,
    /// Also say when `status` first calls the labels enough, and how good the oracle is then
    #[arg(long)]
    stopping: bool,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Ask {
    /// Those that `next` picks
    Asked,
    /// Any
    Random,
}

impl Eval {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let protocol = Protocol {
            learner: self.learner.learner()?,
            splits: self.splits,
            budgets: self.budgets,
            asks: self.ask == Ask::Asked,
            from_nothing: self.from_nothing,
            wrong_labels: self.wrong_labels,
            shuffle_labels: self.shuffle_labels,
            stopping: self.stopping,
            seed: self.learning.seed,
        };
        let evaluation = evaluate(&store, protocol, &hints, &context.terminal)?;
        context.print(|| report::text(&evaluation), || report::json(&evaluation))
    }
}
