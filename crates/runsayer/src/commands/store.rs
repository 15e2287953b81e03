//! `runsayer import`, `merge` and `gc`, which add runs to a store or drop them.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::store as report;
use runsayer_workflow::gc::gc;
use runsayer_workflow::import::{ImportFields, ImportOptions, import, import_traces};
use runsayer_workflow::merge::merge;

use crate::context::{CommandContext, CommandStatus};

/// Import inputs and outputs, or traces, that were collected elsewhere
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer import pairs.jsonl
  runsayer import orders.csv --id order --input country,weight --output price
  runsayer import --format trace-text traces

The runs of rows have no trace, like those of `record --black-box`.")]
pub struct ImportCommand {
    /// A CSV or JSON Lines file with one run in each row; or a text trace, or a folder of them
    #[arg(value_name = "PATH")]
    file: PathBuf,
    /// What PATH holds, if not rows
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(conflicts_with_all = ["input", "output", "exit", "id", "scrub", "tolerance"])]
    format: Option<ImportFormat>,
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
enum ImportFormat {
    /// As `runsayer export` writes it; a trace below pass/ or fail/ gets that label
    TraceText,
}

impl ImportCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let Self { file, format, input, output, exit, id, scrub, tolerance } = self;
        let CommandContext { store, working_folder, terminal, tool, .. } = context;
        if let Some(ImportFormat::TraceText) = format {
            let runs = import_traces(&file, store, working_folder, terminal)?;
            let text = || report::import_traces_text(&runs, tool);
            return context.print(text, || report::import_json(&runs, None));
        }
        let request =
            ImportOptions { fields: ImportFields { id, input, output, exit }, scrub, tolerance };
        let imported = import(&file, request, store, working_folder, terminal)?;
        let json = || report::import_json(&imported.runs, Some(&imported.layout));
        context.print(|| report::import_text(&imported, tool), json)
    }
}

/// Merge the runs and labels of other stores into this one
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  runsayer --store shard-1 record --shard 1/2 --inputs cases -- python3 price.py {}
  runsayer --store shard-2 record --shard 2/2 --inputs cases -- python3 price.py {}
  runsayer merge shard-1 shard-2

The order makes no difference, and neither does merging a store again. Of two runs of one name, the
later counts. Of two labels of one run, a person's outweighs a program's, and then the later counts;
labels that disagree are listed. It exits 1 if a damaged run had to be left out.")]
pub struct MergeCommand {
    /// The other stores' folders, which are only read
    #[arg(required = true, value_name = "STORE")]
    others: Vec<PathBuf>,
}

impl MergeCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let outcome = merge(&self.others, &context.store, &context.terminal)?;
        context.print(|| report::merge_text(&outcome), || report::merge_json(&outcome))?;
        Ok(CommandStatus::unless_finding(outcome.damaged() == 0))
    }
}

/// Delete old runs, but never labelled ones, and free their disk space
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer gc                             # the runs whose inputs were recorded again since
  runsayer gc --older-than 30 --dry-run")]
pub struct GcCommand {
    /// Also delete runs of this age that were never labelled, even the latest of their name
    #[arg(long, value_name = "DAYS", value_parser = days)]
    older_than: Option<f64>,
    /// Only say how many runs would be deleted
    #[arg(long)]
    dry_run: bool,
}

impl GcCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let collected = gc(&context.store, self.older_than, self.dry_run, &context.terminal)?;
        context.print(|| report::gc_text(&collected), || report::gc_json(&collected))
    }
}

fn days(text: &str) -> Result<f64, &'static str> {
    text.parse().map_err(|_| "give a number of days, as in 30 or 0.5")
}
