//! `runsayer label`.

use anyhow::{Result, bail};
use runsayer_report::{label as report, runs};
use runsayer_store::Mark;
use runsayer_workflow::label::{self, Remarks};

use crate::{Context, Status};

/// Say which runs are right and which are wrong
#[derive(clap::Args)]
pub struct Label {
    run: String,
    #[arg(ignore_case = true)]
    verdict: Option<Answer>,
    #[arg(long)]
    remove: bool,
    #[arg(long)]
    note: Option<String>,
    #[arg(long)]
    by: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Answer {
    Pass,
    Fail,
    Skip,
}

impl Label {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (store, name) = (context.open_store()?, &self.run);
        let remarks = Remarks { by: self.by, note: self.note };
        let entry = match self.verdict {
            Some(Answer::Pass) => label::give(&store, name, Mark::Pass, remarks)?,
            Some(Answer::Fail) => label::give(&store, name, Mark::Fail, remarks)?,
            Some(Answer::Skip) => label::give(&store, name, Mark::Skip, remarks)?,
            None if self.remove => label::remove(&store, name, remarks)?,
            None if remarks.note.is_some() => label::annotate(&store, name, remarks)?,
            None => bail!("the verdict is missing; add pass, fail or skip after the run's name"),
        };
        context.print(|| report::one_text(&entry), || runs::entry_json(&entry))
    }
}
