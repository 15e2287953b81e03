//! `runsayer runs`.

use anyhow::Result;
use runsayer_job::runs::warn_of_unreached;
use runsayer_report::runs as report;

use crate::{Context, Status};

/// List the store's runs, with how they ended and their labels
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  runsayer runs --json | jq -r '.[] | select(.label == \"fail\") | .run'")]
pub struct Runs {
    /// List the runs that `mutate` made
    #[arg(long)]
    mutants: bool,
}

impl Runs {
    pub fn run(self, context: &Context) -> Result<Status> {
        let entries = context.open_runs(self.mutants)?.entries()?;
        warn_of_unreached(&entries, &context.terminal);
        context.print(|| report::text(&entries), || report::json(&entries))
    }
}
