//! `runsayer report`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_analysis::oracle;
use runsayer_analysis::verdicts::RunSelection;
use runsayer_files::{FileKind, OutputFile};
use runsayer_job::Error;
use runsayer_report::page::report as page;
use runsayer_workflow::report::{DiffReport, StoreReport};

use super::judge::AllowanceArgs;
use super::options::LearningArgs;
use crate::context::{CommandContext, CommandStatus};

/// Write one HTML file that shows the runs, the rule and the verdicts, or the latest diff
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer report --out report.html
  runsayer report --oracle oracle.toml --out report.html
  runsayer diff --base main; runsayer report --diff --out diff.html

The file needs no network, and stays under 20 MB. It holds inputs, outputs, values and source lines.")]
pub struct ReportCommand {
    /// The file to write
    #[arg(long, value_name = "FILE", default_value = "runsayer-report.html")]
    out: PathBuf,
    /// An oracle file [default: the store's own oracle, if it has one]
    #[arg(long, value_name = "FILE")]
    oracle: Option<PathBuf>,
    /// Show the latest `diff`, and not the store's own runs
    #[arg(long, conflicts_with = "oracle")]
    diff: bool,
    #[command(flatten)]
    allowance: AllowanceArgs,
    #[command(flatten)]
    learning: LearningArgs,
}

impl ReportCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (store, terminal, out) = (context.open_store()?, &context.terminal, &self.out);
        let has_only_a_diff =
            store.runs_version().map_err(Error::from)? == 0 && DiffReport::is_there(&store);
        let hints = self.learning.hints(context)?;
        let oracle = oracle::load_if_any(self.oracle.as_deref(), &context.store)?;
        let file = OutputFile::new(out, FileKind::Page)?;
        let report = if self.diff || has_only_a_diff {
            tracing::debug!(has_only_a_diff, "reporting on the latest diff");
            page::of_diff(&DiffReport::latest(&store, &context.store, terminal)?, &context.title())
        } else {
            let selection = RunSelection::stored(
                oracle.as_ref(),
                &context.store,
                &context.working_folder,
                None,
                terminal,
            )?;
            let (check, seed) = ((selection, self.allowance.read()?), self.learning.seed);
            let view = StoreReport::new(&store, oracle, check, &hints, seed, terminal)?;
            page::of_store(&view, &store, &context.title())
        };
        file.write(&report.html)?;
        context.print(|| page::text(&report, out), || page::json(&report, out))
    }
}
