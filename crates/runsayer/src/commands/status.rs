//! `runsayer status`.

use anyhow::Result;
use runsayer_report::status as report;
use runsayer_workflow::status::status;

use super::learning::LearningArgs;
use crate::Context;

/// Say how well the labels so far predicted each answer, and whether they are enough
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer status
  runsayer status --json")]
pub struct Status {
    #[command(flatten)]
    learning: LearningArgs,
}

impl Status {
    pub fn run(self, context: &Context) -> Result<crate::Status> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let status = status(&store, &hints, self.learning.seed, &context.terminal)?;
        context.print(|| report::text(&status, &context.tool), || report::json(&status))
    }
}
