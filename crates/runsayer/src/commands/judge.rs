//! `runsayer judge`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_analysis::verdicts::{AllowedFindings, FailureBaseline, RunSelection, UnsureLimit};
use runsayer_analysis::{Hints, oracle};
use runsayer_execute::Shard;
use runsayer_job::Error;
use runsayer_report::judge::JudgeReport;
use runsayer_workflow::judge::judge;

use super::record::RecordArgs;
use super::summaries::{SummaryArgs, SummaryFiles};
use crate::context::{CommandContext, CommandStatus};
use crate::terminal;

/// Give the store's runs a verdict each, or record new runs and judge those
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer judge
  runsayer judge --oracle oracle.toml --inputs new-cases -- python3 price.py {}
  runsayer judge --oracle oracle.toml --baseline known.json --max-unsure 20% --junit judge.xml

With any option for recording, it records first. --exact, --imports, --include, --exclude, --keep,
--ignore-assertions and --redact are then the oracle's.

It exits 1 when a run fails, crashes as no passing run did, or is out of date, and when the oracle
is unsure of too many. It exits 3 when there is nothing to judge.")]
pub struct JudgeCommand {
    /// An oracle file [default: the store's own oracle]
    #[arg(long, value_name = "FILE")]
    oracle: Option<PathBuf>,
    /// List every run, the passing ones too
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    allowance: AllowanceArgs,
    /// Let the oracle run this command:CMD fact of yours; may be repeated
    #[arg(long, value_name = "FACT")]
    fact: Vec<String>,
    /// Judge only part K of N of the inputs, or of the store's runs
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    summaries: SummaryArgs,
    #[command(flatten, next_help_heading = "Recording")]
    recording: RecordArgs,
}

#[derive(clap::Args)]
pub struct AllowanceArgs {
    /// The maximum number of unsure runs: 20%, 0.2, or a whole number
    /// [default: not clearly more than when it was learned]
    #[arg(long, value_name = "SHARE")]
    max_unsure: Option<UnsureLimit>,
    /// Allow the known failures in FILE, which holds labels or the output of `judge --json`
    /// [without FILE: those labelled as failing]
    #[arg(long, value_name = "FILE")]
    baseline: Option<Option<PathBuf>>,
}

impl AllowanceArgs {
    pub fn read(self) -> Result<AllowedFindings, Error> {
        Ok(AllowedFindings {
            baseline: self.baseline.map(FailureBaseline::read).transpose()?,
            most_unsure: self.max_unsure,
        })
    }
}

impl JudgeCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        self.summaries.clone().run_check("judge", |summaries| self.check(summaries, context))
    }

    fn check(self, summaries: &SummaryFiles, context: &CommandContext) -> Result<CommandStatus> {
        let CommandContext { store, working_folder, terminal, .. } = context;
        let oracle = &oracle::load(self.oracle.as_deref(), store)?;
        let (hints, allowance) =
            (Hints::new(&[], &self.fact, working_folder)?, self.allowance.read()?);
        let selection = if self.recording == RecordArgs::default() {
            RunSelection::brought_up_to_date(oracle, store, working_folder, self.shard, terminal)?
        } else {
            let plan = self.recording.plan(context)?.with_examples().within(self.shard)?;
            RunSelection::recorded(oracle, plan, store, terminal)?
        };
        let runs = context.open_store()?;
        let verdicts = &judge(oracle, &runs, selection, allowance, &hints, terminal)?;
        let report = JudgeReport { verdicts, oracle };
        let status = summaries.conclude(&verdicts.gate, &report)?;
        context.print(|| report.text(self.all), || report.json())?;
        if context.json {
            report.remarks().lines().for_each(terminal::say);
        }
        Ok(status)
    }
}
