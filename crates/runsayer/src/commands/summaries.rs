//! The files that a command writes for a build server.

use std::path::PathBuf;

use runsayer_workflow::{Error, make_way_for, write_whole};

#[derive(clap::Args)]
#[command(next_help_heading = "For CI")]
pub struct SummaryArgs {
    /// Also write the result as JUnit XML, with a test case for each run
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a short summary in Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
}

impl SummaryArgs {
    /// Makes their folders, so that a bad path is known before the long work.
    pub fn prepare(&self) -> Result<(), Error> {
        self.junit.iter().chain(&self.markdown).try_for_each(|path| make_way_for(path))
    }

    pub fn write(
        &self,
        junit: impl FnOnce() -> String,
        markdown: impl FnOnce() -> String,
    ) -> Result<(), Error> {
        let files = [
            self.junit.as_ref().map(|it| (it, junit())),
            self.markdown.as_ref().map(|it| (it, markdown())),
        ];
        files.into_iter().flatten().try_for_each(|(path, text)| write_whole(path, text.as_bytes()))
    }
}
