//! `runsayer gc`.

use anyhow::Result;
use runsayer_report::gc as report;
use runsayer_workflow::gc::gc;

use crate::{Context, Status};

/// Drop old runs, but never labelled ones, and give back their room
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer gc                             # the runs whose inputs were recorded again since
  runsayer gc --older-than 30 --dry-run")]
pub struct Gc {
    /// Also drop the latest run of a name that never had a label, once it is this old
    #[arg(long, value_name = "DAYS", value_parser = days)]
    older_than: Option<f64>,
    /// Only say how many runs would go
    #[arg(long)]
    dry_run: bool,
}

impl Gc {
    pub fn run(self, context: &Context) -> Result<Status> {
        let collected = gc(&context.store, self.older_than, self.dry_run, &context.terminal)?;
        context.print(|| report::text(&collected), || report::json(&collected))
    }
}

fn days(text: &str) -> Result<f64, &'static str> {
    text.parse().map_err(|_| "give a number of days, as in 30 or 0.5")
}
