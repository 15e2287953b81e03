//! The files that a check writes for a build server, and its exit status. All come from one gate.

use std::path::PathBuf;

use anyhow::Result;
use runsayer_files::{FileKind, OutputFile};
use runsayer_job::Error;
use runsayer_job::gate::Gate;
use runsayer_report::summary::{self, Details};

use crate::Status;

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

pub struct Summaries {
    command: &'static str,
    junit: Option<OutputFile>,
    markdown: Option<OutputFile>,
}

impl SummaryArgs {
    /// Does the work of a check. If that ends in an error, the files say so.
    pub fn around(
        &self,
        command: &'static str,
        work: impl FnOnce(&Summaries) -> Result<Status>,
    ) -> Result<Status> {
        let open = |path: &Option<PathBuf>, kind| {
            path.as_deref().map(|path| OutputFile::new(path, kind)).transpose()
        };
        let mut refusal = Ok(());
        let mut kept =
            |file: Result<_, Error>| file.map_err(|error| refusal = Err(error)).ok().flatten();
        let summaries = Summaries {
            command,
            junit: kept(open(&self.junit, FileKind::JUnit)),
            markdown: kept(open(&self.markdown, FileKind::Markdown)),
        };
        // The first error is the one to tell.
        let status = refusal.map_err(Into::into).and_then(|()| work(&summaries));
        status.inspect_err(|error| _ = summaries.write(&Gate::failed(error), &()))
    }
}

impl Summaries {
    /// Writes the files, and gives the exit status that goes with them.
    pub fn conclude(&self, gate: &Gate, details: &dyn Details) -> Result<Status, Error> {
        let is_clear = gate.is_clear()?;
        self.write(gate, details).map(|()| Status::unless_finding(is_clear))
    }

    fn write(&self, gate: &Gate, details: &dyn Details) -> Result<(), Error> {
        self.junit
            .iter()
            .try_for_each(|file| file.write(&summary::junit(self.command, gate, details)))?;
        self.markdown
            .iter()
            .try_for_each(|file| file.write(&summary::markdown(self.command, gate, details)))
    }
}
