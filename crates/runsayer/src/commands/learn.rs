//! `runsayer learn`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::learn as report;
use runsayer_workflow::learn::learn;

use crate::{Context, Status};

/// Learn an oracle: what sets the failing runs apart from the passing ones
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer learn
  runsayer learn --out oracle.toml

It needs one failing and one passing label. The oracle becomes the store's own.")]
pub struct Learn {
    /// The kind of oracle
    #[arg(long, value_name = "NAME", default_value = "tree", ignore_case = true)]
    learner: Learner,
    /// Also write the oracle to a file, which works without the store
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Decides between equally good oracles
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Learner {
    /// A decision tree over what the runs did
    Tree,
}

impl Learn {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (store, out) = (context.open_store()?, self.out.as_deref());
        let learned = match self.learner {
            Learner::Tree => learn(&store, self.seed, out, &context.terminal)?,
        };
        context.print(|| report::text(&learned, out, &context.tool), || report::json(&learned, out))
    }
}
