//! `runsayer relations check`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::relations::check as report;
use runsayer_workflow::relations::{Request, TestFile, check};

use super::options::{AccessArgs, EffortArgs, fraction};
use crate::context::{CommandContext, CommandStatus};
use crate::terminal;

/// Run each function on pairs of inputs, and say which relations hold
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations check stats.py
  runsayer relations check stats.py --relations relations.toml --emit tests/test_relations.py
  runsayer relations check matrix.jar --in DenseMatrix --all

Exits 1 if a relation is violated that your file declares, and 3 if no function could be checked.
The functions run confined: they change no file of yours, and reach no network.")]
pub struct Check {
    /// A .py file, a Python package, a jar or a folder of classes
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// A TOML file of your own relations, and of known ones to expect or ignore
    #[arg(long, value_name = "FILE")]
    relations: Option<PathBuf>,
    /// Write the relations that hold as pytest or JUnit 5 tests
    #[arg(long, value_name = "FILE")]
    emit: Option<PathBuf>,
    /// Write them for JUnit 4
    #[arg(long, requires = "emit")]
    junit4: bool,
    /// Show every counterexample, and every function that was skipped
    #[arg(long)]
    all: bool,
    /// A model from `relations train` [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Point out a violated relation to which the model gives more than this probability; 1 for
    /// none
    #[arg(long, value_name = "P", default_value_t = 0.95, value_parser = fraction)]
    confidence: f64,
    #[command(flatten)]
    access: AccessArgs,
    #[command(flatten)]
    effort: EffortArgs,
}

impl Check {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let request = Request {
            path: self.path,
            access: self.access.into(),
            effort: self.effort.into(),
            wishes: self.relations,
            model: self.model,
            confidence: self.confidence,
            emit: self.emit.clone().map(|path| TestFile { path, is_junit_4: self.junit4 }),
        };
        let checked = check(&request, &context.terminal)?;
        let is_clear = checked.gate().is_clear()?;
        context.print_untyped(
            || report::text(&checked, self.emit.as_deref(), self.all),
            || report::json(&checked),
        )?;
        if context.json {
            report::skipped(&checked, self.all).lines().for_each(terminal::say);
        }
        Ok(CommandStatus::unless_finding(is_clear))
    }
}
