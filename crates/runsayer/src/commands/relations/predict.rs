//! `runsayer relations predict` and `graph`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::relations::predict as report;
use runsayer_workflow::relations::{draw, predict};

use super::options::{AccessArgs, Input};
use crate::context::{CommandContext, CommandStatus};

/// Say how likely each relation is to hold, without calling any function
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations predict stats.py
  runsayer relations predict matrix.jar --in DenseMatrix --model ours.model")]
pub struct Predict {
    /// A .py file, a Python package, a jar or a folder of classes
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// A model from `relations train` [default: the embedded one]
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Take every function for one of this kind, whatever its parameters
    #[arg(long, value_name = "KIND", ignore_case = true)]
    input: Option<Input>,
    #[command(flatten)]
    access: AccessArgs,
}

impl Predict {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (model, family) = (self.model.as_deref(), self.input.map(Into::into));
        let predictions =
            predict((&self.path, &self.access.into()), model, family, &context.terminal)?;
        context.print_untyped(|| report::text(&predictions), || report::json(&predictions))
    }
}

/// Write the graphs that predictions are made from, as DOT
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer relations graph stats.py --in median | dot -Tsvg > median.svg
  runsayer relations graph matrix.jar --calls --out graphs")]
pub struct Graph {
    /// A .py file, a Python package, a jar or a folder of classes
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// Call graphs, in place of control-flow graphs
    #[arg(long)]
    calls: bool,
    /// A folder, which gets a file for each function
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    access: AccessArgs,
}

impl Graph {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let folder = self.out.as_deref();
        let drawings =
            draw((&self.path, &self.access.into()), self.calls, folder, &context.terminal)?;
        context.print_untyped(
            || report::drawings_text(&drawings, folder),
            || report::drawings_json(&drawings),
        )
    }
}
