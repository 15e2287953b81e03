//! `runsayer learn`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::learn as report;
use runsayer_workflow::learn::learn;

use super::learning::{LearnerArgs, LearningArgs};
use crate::{Context, Status};

/// Learn an oracle: what sets the failing runs apart from the passing ones
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer learn
  runsayer learn --out oracle.toml
  runsayer learn --learner novelty --false-alarms 2%
  runsayer learn --ignore 'log_.*' --fact 'input:[+-]\\d\\d:30'

Rules and the tree need one failing and one passing label. The oracle becomes the store's own.")]
pub struct Learn {
    #[command(flatten)]
    learner: LearnerArgs,
    /// Also write the oracle to a file, which works without the store
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    learning: LearningArgs,
}

impl Learn {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let (learner, seed, out) =
            (self.learner.learner()?, self.learning.seed, self.out.as_deref());
        let learned = learn(&store, learner, &hints, seed, out, &context.terminal)?;
        context.print(|| report::text(&learned, out, &context.tool), || report::json(&learned, out))
    }
}
