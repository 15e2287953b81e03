//! `runsayer merge`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::merge as report;
use runsayer_workflow::merge::merge;

use crate::{Context, Status};

/// Take the runs and labels of other stores into this one
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  runsayer --store shard-1 record --shard 1/2 --inputs cases -- python3 price.py {}
  runsayer --store shard-2 record --shard 2/2 --inputs cases -- python3 price.py {}
  runsayer merge shard-1 shard-2

The order makes no difference, and neither does merging a store again. Of two runs of one name, the
later counts. Of two labels of one run, a person's outweighs a program's, and then the later counts;
labels that disagree are listed. It exits 1 if a damaged run had to be left out.")]
pub struct Merge {
    /// The other stores' folders, which are only read
    #[arg(required = true, value_name = "STORE")]
    others: Vec<PathBuf>,
}

impl Merge {
    pub fn run(self, context: &Context) -> Result<Status> {
        let outcome = merge(&self.others, &context.store, &context.terminal)?;
        context.print(|| report::text(&outcome), || report::json(&outcome))?;
        Ok(Status::unless_finding(outcome.damaged() == 0))
    }
}
