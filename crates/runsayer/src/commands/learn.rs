//! `runsayer learn`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_job::Error;
use runsayer_report::learn as report;
use runsayer_workflow::learn::learn;

use super::options::{LearnerArgs, LearningArgs};
use crate::context::{CommandContext, CommandStatus};

/// Learn an oracle: what sets the failing runs apart from the passing ones
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer learn
  runsayer learn --out oracle.toml
  runsayer learn --learner novelty --false-alarms 2%
  runsayer learn --learner neural --mutants
  runsayer learn --ignore 'log_.*' --fact 'input:[+-]\\d\\d:30'

All but novelty need one failing and one passing label. The oracle becomes the store's own.")]
pub struct LearnCommand {
    /// Also write the oracle to a file, which works without the store
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Learn from the runs that `mutate` made, and not from your labels
    #[arg(long)]
    mutants: bool,
    #[command(flatten)]
    learner: LearnerArgs,
    #[command(flatten)]
    learning: LearningArgs,
}

impl LearnCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let (learner, seed, out) =
            (self.learner.learner()?, self.learning.seed, self.out.as_deref());
        if learner.reads_calls() && self.learning.names_facts() {
            let problem = "a network reads calls, and no facts; drop --ignore and --fact, and leave \
                           functions out with `record --exclude`";
            return Err(Error::Usage(problem.into()).into());
        }
        let runs = context.open_runs(self.mutants)?;
        let learned = learn(&runs, &store, &learner, &hints, seed, out, &context.terminal)?;
        context.print(|| report::text(&learned, out, &context.tool), || report::json(&learned, out))
    }
}
