//! `runsayer import`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::import as report;
use runsayer_workflow::import::{Fields, Request, import, import_traces};

use crate::{Context, Status};

/// Make runs of inputs and outputs, or of traces, that were collected elsewhere
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer import pairs.jsonl
  runsayer import orders.csv --id order --input country,weight --output price
  runsayer import --format trace-text traces

The runs of rows have no trace, like those of `record --black-box`.")]
pub struct Import {
    /// A CSV or JSON Lines file with one run in each row; or a text trace, or a folder of them
    #[arg(value_name = "PATH")]
    file: PathBuf,
    /// What PATH holds, if not rows
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(conflicts_with_all = ["input", "output", "exit", "id", "scrub", "tolerance"])]
    format: Option<Format>,
    /// The fields of the input [default: `input`, or else all that have no other use]
    #[arg(long, value_name = "FIELD,…", value_delimiter = ',')]
    input: Vec<String>,
    /// The fields of the output [default: `output` or `stdout`]
    #[arg(long, value_name = "FIELD,…", value_delimiter = ',')]
    output: Vec<String>,
    /// The field of the exit status [default: `exit`, if there is one]
    #[arg(long, value_name = "FIELD")]
    exit: Option<String>,
    /// The field that names a run [default: `id` or `run`, or else the row's number]
    #[arg(long, value_name = "FIELD")]
    id: Option<String>,
    /// Ignore matching output when comparing behaviours; may be repeated
    #[arg(long, value_name = "REGEX")]
    scrub: Vec<String>,
    /// Let floating-point numbers in the output differ by this share, such as 1e-9
    #[arg(long, value_name = "X", default_value_t = 0.0)]
    tolerance: f64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// As `runsayer export` writes it; a trace below pass/ or fail/ gets that label
    TraceText,
}

impl Import {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Self { file, format, input, output, exit, id, scrub, tolerance } = self;
        if let Some(Format::TraceText) = format {
            let runs =
                import_traces(&file, &context.store, &context.working_folder, &context.terminal)?;
            return context.print(
                || report::traces_text(&runs, &context.tool),
                || report::traces_json(&runs),
            );
        }
        let request = Request { fields: Fields { id, input, output, exit }, scrub, tolerance };
        let imported =
            import(&file, request, &context.store, &context.working_folder, &context.terminal)?;
        context.print(|| report::text(&imported, &context.tool), || report::json(&imported))
    }
}
