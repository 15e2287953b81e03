//! `runsayer doctor`.

use anyhow::Result;
use runsayer_report::doctor as report;
use runsayer_workflow::doctor::toolchains;

use crate::{Context, Status};

/// Say which toolchains were found, and what is missing
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  runsayer doctor

It exits 0 whatever is missing, since each language needs only its own.")]
pub struct Doctor {}

impl Doctor {
    pub fn run(self, context: &Context) -> Result<Status> {
        let findings = toolchains();
        context.print(|| report::text(&findings), || report::json(&findings))
    }
}
