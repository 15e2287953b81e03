//! `runsayer explain`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::explain as report;
use runsayer_workflow::explain::explain;
use runsayer_workflow::oracle;

use crate::{Context, Status};

/// Say in words, with source lines, when the oracle calls a run failing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer explain
  runsayer explain --oracle oracle.toml --all")]
pub struct Explain {
    /// An oracle file [default: the store's own oracle]
    #[arg(long, value_name = "FILE")]
    oracle: Option<PathBuf>,
    /// Show every rule and every condition
    #[arg(long)]
    all: bool,
}

impl Explain {
    pub fn run(self, context: &Context) -> Result<Status> {
        let explanation = explain(&oracle::load(self.oracle.as_deref(), &context.store)?);
        context.print(|| report::text(&explanation, self.all), || report::json(&explanation))
    }
}
