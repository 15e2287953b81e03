//! `runsayer export`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use runsayer_report::export as report;
use runsayer_workflow::export::{self, Style};

use crate::{Context, Status};

/// Write the calls of runs as text traces, for other tools
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer export --format trace-text 0007.json
  runsayer export --format trace-text --unsigned --out traces

`runsayer import --format trace-text` reads them. For labels, see `runsayer label --export`.")]
pub struct Export {
    /// The runs to write [default: all]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// The form to write them in
    #[arg(long, value_name = "NAME", default_value = "trace-text", ignore_case = true)]
    format: Format,
    /// A new folder, which gets a file for each run below pass/, fail/ or unlabelled/
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write texts as their bytes, and integers without a sign
    #[arg(long)]
    unsigned: bool,
    /// Write only the name of each function, as it is entered
    #[arg(long, conflicts_with = "unsigned")]
    visited: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Rooijackers's: `caller callee, arguments, results` as each call returns
    TraceText,
}

impl Export {
    pub fn run(self, context: &Context) -> Result<Status> {
        let style = match self.format {
            Format::TraceText if self.visited => Style::Visited,
            Format::TraceText if self.unsigned => Style::Unsigned,
            Format::TraceText => Style::Plain,
        };
        let (store, terminal) = (context.open_store()?, &context.terminal);
        match (&self.out, self.runs.as_slice()) {
            (Some(folder), runs) => {
                let files = export::to_folder(&store, runs, style, folder, terminal)?;
                context.print(|| report::files_text(&files, folder), || report::files_json(&files))
            }
            (None, [run]) => {
                let lines = export::lines(&store, run, style, terminal)?;
                context.print(|| report::lines_text(&lines), || &lines)
            }
            (None, _) => {
                bail!("each run is a file of its own; name a folder with --out, or one run")
            }
        }
    }
}
