//! `runsayer judge`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::judge as report;
use runsayer_workflow::baseline::Baseline;
use runsayer_workflow::gate::{Gate, Limit};
use runsayer_workflow::record::Shard;
use runsayer_workflow::{Hints, judge, oracle};

use super::record::RecordArgs;
use super::summaries::SummaryArgs;
use crate::{Context, Status};

/// Give the store's runs a verdict each, or record new runs and judge those
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer judge
  runsayer judge --oracle oracle.toml --inputs new-cases -- python3 price.py {}
  runsayer judge --oracle oracle.toml --baseline known.json --max-unsure 20% --junit judge.xml

With any option for recording, it records first. --exact, --imports, --include, --exclude, --keep,
--ignore-assertions and --redact are then the oracle's. It exits 1 when a run is judged failing.")]
pub struct Judge {
    /// An oracle file [default: the store's own oracle]
    #[arg(long, value_name = "FILE")]
    oracle: Option<PathBuf>,
    /// List every run, the passing ones too
    #[arg(long)]
    all: bool,
    /// Also exit 1 when the oracle is unsure of more runs than this: 20%, 0.2, or a whole number of runs
    #[arg(long, value_name = "SHARE")]
    max_unsure: Option<Limit>,
    /// Let the runs fail that fail in FILE, which is labels or what `judge --json` printed
    /// [without FILE: those labelled as failing]
    #[arg(long, value_name = "FILE")]
    baseline: Option<Option<PathBuf>>,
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

impl Judge {
    pub fn run(self, context: &Context) -> Result<Status> {
        let oracle = oracle::load(self.oracle.as_deref(), &context.store)?;
        let hints = Hints::new(&[], &self.fact, &context.working_folder)?;
        self.summaries.prepare()?;
        let baseline = self.baseline.map(Baseline::read).transpose()?;
        let judged = if self.recording == RecordArgs::default() {
            let store = context.open_store()?;
            let judged = match self.shard {
                Some(shard) => {
                    judge::stored_within(shard, &oracle, &store, &hints, &context.terminal)
                }
                None => judge::stored(&oracle, &store, &hints, &context.terminal),
            }?;
            // A gate that has seen nothing must not let a build pass, but a shard may be empty.
            if judged.is_empty() && self.shard.is_none() {
                anyhow::bail!("the store has no runs to judge; record or merge some first");
            }
            judged
        } else {
            let plan = self.recording.plan(context)?.with_examples().within(self.shard)?;
            judge::recorded(&oracle, plan, &context.store, &hints, &context.terminal)?
        };
        let known = baseline.map(|it| it.known_failures(&judged)).transpose()?;
        let gate = Gate { known_failures: known.unwrap_or_default(), most_unsure: self.max_unsure };
        self.summaries.write(
            || report::junit(&judged, &oracle, &gate),
            || report::markdown(&judged, &oracle, &gate),
        )?;
        context.print(
            || report::text(&judged, &oracle, &gate, self.all),
            || report::json(&judged, &oracle, &gate),
        )?;
        Ok(Status::unless_finding(gate.lets_pass(&judged)))
    }
}
