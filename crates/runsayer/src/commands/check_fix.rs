//! `runsayer check-fix`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use runsayer_analysis::oracle;
use runsayer_execute::BaseVersion;
use runsayer_report::check_fix as report;
use runsayer_workflow::check_fix::{FixOptions, check_fix};

use super::emit::TestFile;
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
    /// How long to search near the inputs for signs of a fix that is too narrow or too wide; 0 for no search
    #[arg(long, value_name = "SECONDS", default_value = "5", env = "RUNSAYER_SEARCH")]
    search: u32,
    /// For the search: the git revision from before the fix [default: the source that the store has]
    #[arg(long, value_name = "REV", conflicts_with = "reference")]
    base: Option<String>,
    /// A shell command that builds that revision in its checkout
    #[arg(long, value_name = "CMD", requires = "base")]
    build: Option<String>,
    /// Write the inputs that fail or used to fail as tests, which run without runsayer
    #[arg(long, value_name = "FILE")]
    emit: Option<PathBuf>,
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
        let tests = TestFile::of(self.emit.as_deref())?;
        let request = FixOptions {
            working_folder: context.working_folder.clone(),
            oracle: oracle.transpose()?,
            reference: self.reference,
            noise: self.noise.options(),
            search: Duration::from_secs(self.search.into()),
            base: self.base.map(|name| BaseVersion::Revision { name, build: self.build }),
            wants_tests: tests.is_some(),
            hints: self.learning.hints(context)?,
            seed: self.learning.seed,
            flags,
        };

        let check = check_fix(&request, &context.store, &context.terminal)?;
        tests.map(|file| file.write(&check.tests, &context.terminal)).transpose()?;
        let status = summaries.conclude(&check.gate, &check)?;
        context.print(|| report::text(&check, &context.tool), || report::json(&check))?;
        Ok(status)
    }
}
