//! `runsayer explain`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_analysis::mixed::mixed_tests;
use runsayer_analysis::{Hints, oracle};
use runsayer_job::Error;
use runsayer_oracle::Oracle;
use runsayer_report::explain as report;
use runsayer_store::Store;
use runsayer_workflow::explain::explain_run;

use crate::context::{CommandContext, CommandStatus};

/// Say in words, with source lines, when the oracle calls a run failing, or why one run got its verdict
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer explain
  runsayer explain 0007.json
  runsayer explain --oracle oracle.toml --all

Flaky tests and failing Hypothesis properties are explained too, and need no oracle.")]
pub struct ExplainCommand {
    /// A run of the store, as `runsayer runs` lists it
    run: Option<String>,
    /// An oracle file [default: the store's own oracle]
    #[arg(long, value_name = "FILE")]
    oracle: Option<PathBuf>,
    /// Show every rule of a tree, every flaky test, and more suspicious lines
    #[arg(long)]
    all: bool,
    /// Let the oracle run this command:CMD fact of yours; may be repeated
    #[arg(long, value_name = "FACT", requires = "run")]
    fact: Vec<String>,
}

/// Without --all, no more tests are explained.
const MOST_TESTS: usize = 8;

impl ExplainCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (file, terminal) = (self.oracle.as_deref(), &context.terminal);
        let hints = || Hints::new(&[], &self.fact, &context.working_folder);
        let known = oracle::load_if_any(file, &context.store)?;
        if let (Some(run), Some(oracle)) = (&self.run, &known) {
            let why = explain_run(oracle, &context.open_store()?, run, &hints()?, terminal)?;
            return context
                .print(|| report::run_text(&why, oracle), || report::run_json(&why, oracle));
        }
        let (mut tests, mut more) = (Vec::new(), 0);
        if file.is_none()
            && let Some(store) = Store::open_if_any(&context.store).map_err(Error::from)?
        {
            let entries = store.entries().map_err(Error::from)?;
            runsayer_job::runs::warn_of_unreached(&entries, terminal);
            let mut mixed = mixed_tests(&entries);
            mixed.retain(|test| self.run.as_ref().is_none_or(|run| test.has_run(run)));
            let shown = if self.all || context.json { mixed.len() } else { MOST_TESTS };
            more = mixed.len().saturating_sub(shown);
            for test in mixed.iter().take(shown) {
                tests.push(test.explain(&store, &hints()?, terminal)?);
            }
        }
        if known.is_none() && tests.is_empty() {
            return Err(oracle::missing(&context.store).into());
        }
        let explanation = known.as_ref().map(Oracle::explain);
        let text = || report::text(explanation.as_ref(), &tests, more, self.all);
        context.print(text, || report::json(explanation.as_ref(), &tests))
    }
}
