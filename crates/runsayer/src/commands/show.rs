//! `runsayer show`.

use anyhow::Result;
use runsayer_job::runs;
use runsayer_report::show as report;

use crate::{Context, Status};

/// Show one run: its input, output, calls and lines
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer show 0007.json
  runsayer show 'tests/test_cart.py::test_total' --all | less")]
pub struct Show {
    /// The run's name, as `runsayer runs` lists it
    run: String,
    /// Shorten nothing
    #[arg(long)]
    all: bool,
    /// It is one of the runs that `mutate` made
    #[arg(long)]
    mutants: bool,
}

impl Show {
    pub fn run(self, context: &Context) -> Result<Status> {
        let details = runs::details(&context.open_runs(self.mutants)?, &self.run)?;
        context.print(|| report::text(&details, self.all), || report::json(&details))
    }
}
