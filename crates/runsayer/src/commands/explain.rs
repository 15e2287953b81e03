//! `runsayer explain`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::explain as report;
use runsayer_workflow::explain::{explain, explain_run};
use runsayer_workflow::{Hints, oracle};

use crate::{Context, Status};

/// Say in words, with source lines, when the oracle calls a run failing, or why one run got its verdict
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer explain
  runsayer explain 0007.json
  runsayer explain --oracle oracle.toml --all")]
pub struct Explain {
    /// A run of the store, as `runsayer runs` lists it
    run: Option<String>,
    /// An oracle file [default: the store's own oracle]
    #[arg(long, value_name = "FILE")]
    oracle: Option<PathBuf>,
    /// Show every rule of a tree, and more suspicious lines
    #[arg(long)]
    all: bool,
    /// Let the oracle run this command:CMD fact of yours; may be repeated
    #[arg(long, value_name = "FACT", requires = "run")]
    fact: Vec<String>,
}

impl Explain {
    pub fn run(self, context: &Context) -> Result<Status> {
        let oracle = oracle::load(self.oracle.as_deref(), &context.store)?;
        if let Some(run) = &self.run {
            let hints = Hints::new(&[], &self.fact, &context.working_folder)?;
            let why = explain_run(&oracle, &context.open_store()?, run, &hints, &context.terminal)?;
            return context
                .print(|| report::run::text(&why, &oracle), || report::run::json(&why, &oracle));
        }
        let explanation = explain(&oracle);
        context.print(|| report::text(&explanation, self.all), || report::json(&explanation))
    }
}
