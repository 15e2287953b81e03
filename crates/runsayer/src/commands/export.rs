//! `runsayer export`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use runsayer_analysis::oracle;
use runsayer_api as api;
use runsayer_files::{FileKind, OutputFile};
use runsayer_report::export as report;
use runsayer_workflow::export::{self, Style, table_data};
use runsayer_workflow::label;

use super::options::LearningArgs;
use crate::context::{CommandContext, CommandStatus};

/// Write facts, labels and verdicts as CSV, or the calls of runs as text traces
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer export --format csv --out tables
  runsayer export --format trace-text 0007.json
  runsayer export --format trace-text --unsigned --out traces

`runsayer import --format trace-text` reads text traces, and `runsayer label --from` reads labels.csv.")]
pub struct ExportCommand {
    /// The runs to write [default: all]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// The output format
    #[arg(long, value_name = "NAME", default_value = "trace-text", ignore_case = true)]
    format: ExportFormat,
    /// The folder for the tables; or a new one, with a trace for each run below pass/, fail/ or
    /// unlabelled/
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write texts as their bytes, and integers without a sign
    #[arg(long)]
    unsigned: bool,
    /// Write only the name of each function, as it is entered
    #[arg(long, conflicts_with = "unsigned")]
    visited: bool,
    /// For CSV: an oracle file [default: the store's own oracle, if it has one]
    #[arg(long, value_name = "FILE")]
    oracle: Option<PathBuf>,
    /// For CSV: how many facts get a column
    #[arg(long, value_name = "N", default_value_t = 500)]
    most_facts: usize,
    #[command(flatten)]
    learning: LearningArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ExportFormat {
    /// Rooijackers's: `caller callee, arguments, results` as each call returns
    TraceText,
    /// facts.csv, labels.csv and verdicts.csv, each with a row for a run
    Csv,
}

impl ExportCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let style = match self.format {
            ExportFormat::Csv => return self.tables(context),
            ExportFormat::TraceText if self.visited => Style::Visited,
            ExportFormat::TraceText if self.unsigned => Style::Unsigned,
            ExportFormat::TraceText => Style::Plain,
        };
        let (store, terminal) = (context.open_store()?, &context.terminal);
        match (&self.out, self.runs.as_slice()) {
            (Some(folder), runs) => {
                let files = export::to_folder(&store, runs, style, folder, terminal)?;
                context
                    .print(|| report::traces_text(&files, folder), || report::traces_json(&files))
            }
            (None, [run]) => {
                let lines = export::lines(&store, run, style, terminal)?;
                let text = || report::lines_text(&lines);
                context.print(text, || api::ExportDocument::Lines(lines.clone()))
            }
            (None, _) => {
                bail!("each run is a file of its own; name a folder with --out, or one run")
            }
        }
    }

    fn tables(&self, context: &CommandContext) -> Result<CommandStatus> {
        let Some(folder) = &self.out else {
            bail!("there are three tables; name a folder for them with --out")
        };
        if !self.runs.is_empty() || self.unsigned || self.visited {
            bail!("the tables have all the runs; give no run, --unsigned or --visited");
        }
        let (store, hints, terminal) =
            (context.open_store()?, self.learning.hints(context)?, &context.terminal);
        let oracle = oracle::load_if_any(self.oracle.as_deref(), &context.store)?;
        let mut files =
            ["labels.csv", "facts.csv", "verdicts.csv"].map(|name| folder.join(name)).to_vec();
        let table = |at: usize| OutputFile::new(&files[at], FileKind::Table);
        let (of_facts, of_verdicts) = (table(1)?, oracle.as_ref().map(|_| table(2)).transpose()?);
        label::export_to(&store, &files[0])?;
        let facts = table_data::facts(&store, oracle.as_ref(), self.most_facts, &hints, terminal)?;
        of_facts.write(&report::facts_csv(&facts))?;
        match oracle.as_ref().zip(of_verdicts) {
            Some((oracle, file)) => {
                let runs = table_data::verdicts(&store, oracle, &hints, terminal)?;
                file.write(&report::verdicts_csv(runs, oracle))?;
            }
            None => files.truncate(2),
        }
        context
            .print(|| report::tables_text(&files, oracle.is_some()), || report::tables_json(&files))
    }
}
