//! `runsayer runs` and `show`.

use anyhow::Result;
use runsayer_job::runs;
use runsayer_report::{runs as report, show};

use crate::context::{CommandContext, CommandStatus};

/// List the store's runs, with how they ended and their labels
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  runsayer runs --json | jq -r '.[] | select(.label == \"fail\") | .run'")]
pub struct RunsCommand {
    /// List the runs that `mutate` made
    #[arg(long)]
    mutants: bool,
}

impl RunsCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let entries = context.open_runs(self.mutants)?.entries()?;
        runs::warn_of_unreached(&entries, &context.terminal);
        context.print(|| report::text(&entries), || report::json(&entries))
    }
}

/// Show one run: its input, output, calls and lines
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer show 0007.json
  runsayer show 'tests/test_cart.py::test_total' --all | less")]
pub struct ShowCommand {
    /// The run's name, as `runsayer runs` lists it
    run: String,
    /// Show everything in full
    #[arg(long)]
    all: bool,
    /// Look for the run among those that `mutate` made
    #[arg(long)]
    mutants: bool,
}

impl ShowCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let details = runs::details(&context.open_runs(self.mutants)?, &self.run)?;
        context.print(|| show::text(&details, self.all), || show::json(&details))
    }
}
