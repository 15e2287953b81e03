//! `runsayer judge`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::judge as report;
use runsayer_trace::Verdict;
use runsayer_workflow::{Hints, judge, oracle};

use super::record::RecordArgs;
use crate::{Context, Status};

/// Give the store's runs a verdict each, or record new runs and judge those
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer judge
  runsayer judge --oracle oracle.toml --inputs new-cases -- python3 price.py {}

With any option for recording, it records first. --exact, --imports, --include, --exclude, --keep
and --ignore-assertions are then the oracle's. It exits 1 when a run is judged failing.")]
pub struct Judge {
    /// An oracle file [default: the store's own oracle]
    #[arg(long, value_name = "FILE")]
    oracle: Option<PathBuf>,
    /// List every run, the passing ones too
    #[arg(long)]
    all: bool,
    /// Also exit 1 when the oracle is unsure of more runs than this
    #[arg(long, value_name = "N")]
    max_unsure: Option<usize>,
    /// Let the oracle run this command:CMD fact of yours; may be repeated
    #[arg(long, value_name = "FACT")]
    fact: Vec<String>,
    #[command(flatten, next_help_heading = "Recording")]
    recording: RecordArgs,
}

impl Judge {
    pub fn run(self, context: &Context) -> Result<Status> {
        let oracle = oracle::load(self.oracle.as_deref(), &context.store)?;
        let hints = Hints::new(&[], &self.fact, &context.working_folder)?;
        let judged = if self.recording == RecordArgs::default() {
            judge::stored(&oracle, &context.open_store()?, &hints, &context.terminal)?
        } else {
            let plan = self.recording.plan(context)?;
            judge::recorded(&oracle, plan, &context.store, &hints, &context.terminal)?
        };
        context.print(
            || report::text(&judged, &oracle, self.all),
            || report::json(&judged, &oracle),
        )?;
        let count = |verdict| judged.iter().filter(|run| run.verdict() == verdict).count();
        let too_unsure = self.max_unsure.is_some_and(|most| count(None) > most);
        Ok(if count(Some(Verdict::Fail)) > 0 || too_unsure {
            Status::Finding
        } else {
            Status::Done
        })
    }
}
