//! `runsayer check-fix`.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_analysis::oracle;
use runsayer_report::check_fix as report;
use runsayer_workflow::check_fix::{FixOptions, check_fix};

use super::noise::NoiseArgs;
use super::options::LearningArgs;
use super::record::RecordArgs;
use super::summaries::{SummaryArgs, SummaryFiles};
use crate::context::{CommandContext, CommandStatus};

/// Run the store's inputs on the changed program, and say whether the fix is accepted
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer check-fix
  runsayer check-fix --reference 'python3 slow_price.py {}'
  runsayer check-fix --source fixed -- python3 fixed/price.py {}

What is not given is as it was when the store's runs were recorded. Those runs and their labels stay
as they are. It exits 1 unless the fix is accepted.")]
pub struct CheckFixCommand {
    /// The oracle that says which runs failed [default: rules learned from the store's labels]
    #[arg(long, value_name = "FILE")]
    oracle: Option<PathBuf>,
    /// Compare the changed runs and the suspected failures with this trusted command
    #[arg(long, value_name = "CMD")]
    reference: Option<String>,
    #[command(flatten)]
    noise: NoiseArgs,
    #[command(flatten)]
    summaries: SummaryArgs,
    #[command(flatten)]
    learning: LearningArgs,
    #[command(flatten, next_help_heading = "Recording")]
    recording: RecordArgs,
}

impl CheckFixCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        self.summaries.clone().run_check("check-fix", |summaries| self.check(summaries, context))
    }

    fn check(self, summaries: &SummaryFiles, context: &CommandContext) -> Result<CommandStatus> {
        let flags = self.recording.options();
        let oracle = self.oracle.map(|file| oracle::load(Some(&file), &context.store));
        let request = FixOptions {
            working_folder: context.working_folder.clone(),
            oracle: oracle.transpose()?,
            reference: self.reference,
            noise: self.noise.options(),
            hints: self.learning.hints(context)?,
            seed: self.learning.seed,
            flags,
        };

        let check = check_fix(&request, &context.store, &context.terminal)?;
        let status = summaries.conclude(&check.gate, &check)?;
        context.print(|| report::text(&check, &context.tool), || report::json(&check))?;
        Ok(status)
    }
}
