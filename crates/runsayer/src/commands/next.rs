//! `runsayer next`.

use std::num::NonZeroUsize;

use anyhow::Result;
use runsayer_report::next as report;
use runsayer_workflow::next::next;

use super::learning::LearningArgs;
use crate::{Context, Status};

/// Show the unlabelled run whose label would teach most, and say why
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer next
  runsayer next --count 5

It needs no label and no oracle. Answer with `runsayer label RUN pass|fail|skip`.")]
pub struct Next {
    /// Show this many runs, which differ from each other
    #[arg(long, value_name = "N", default_value = "1")]
    count: NonZeroUsize,
    #[command(flatten)]
    learning: LearningArgs,
}

impl Next {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let runs = next(&store, self.count.get(), &hints, self.learning.seed, &context.terminal)?;
        context.print(|| report::text(&runs, &context.tool), || report::json(&runs))
    }
}
