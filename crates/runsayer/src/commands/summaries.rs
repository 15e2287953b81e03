//! The files that a check writes for a build server, and its exit status. All come from one gate.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_files::{FileKind, OutputFile};
use runsayer_job::Error;
use runsayer_job::gate::Gate;
use runsayer_report::summary::{self, GateDetails};

use crate::context::CommandStatus;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "For CI")]
pub struct SummaryArgs {
    /// Also write the result as JUnit XML, with a test case for each run
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a short summary in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

/// The files of [`SummaryArgs`], which may be written.
pub struct SummaryFiles {
    command: &'static str,
    junit: Option<OutputFile>,
    markdown: Option<OutputFile>,
}

impl SummaryArgs {
    /// Does the work of a check. If that ends in an error, the files say so.
    pub fn run_check(
        &self,
        command: &'static str,
        work: impl FnOnce(&SummaryFiles) -> Result<CommandStatus>,
    ) -> Result<CommandStatus> {
        let open = |path: &Option<PathBuf>, kind| {
            path.as_deref().map(|path| OutputFile::new(path, kind)).transpose()
        };
        let mut refusal = Ok(());
        let mut kept =
            |file: Result<_, Error>| file.map_err(|error| refusal = Err(error)).ok().flatten();
        let summaries = SummaryFiles {
            command,
            junit: kept(open(&self.junit, FileKind::JUnit)),
            markdown: kept(open(&self.markdown, FileKind::Markdown)),
        };
        // The first error is the one to tell.
        let status = refusal.map_err(Into::into).and_then(|()| work(&summaries));
        status.inspect_err(|error| _ = summaries.write(&Gate::failed(error), None))
    }
}

impl SummaryFiles {
    /// Writes the files, and gives the exit status that goes with them.
    pub fn conclude(&self, gate: &Gate, details: &dyn GateDetails) -> Result<CommandStatus, Error> {
        let is_clear = gate.is_clear()?;
        self.write(gate, Some(details)).map(|()| CommandStatus::unless_finding(is_clear))
    }

    fn write(&self, gate: &Gate, details: Option<&dyn GateDetails>) -> Result<(), Error> {
        if let Some(file) = &self.junit {
            file.write(&summary::junit(self.command, gate, details))?;
        }
        let markdown = || summary::markdown(self.command, gate, details);
        self.markdown.as_ref().map_or(Ok(()), |file| file.write(&markdown()))
    }
}
