//! The commands, one file each.

mod label;
mod record;
mod runs;
mod show;

use anyhow::Result;

use crate::{Context, Status};

#[derive(clap::Subcommand)]
pub enum Command {
    Record(record::Record),
    Runs(runs::Runs),
    Show(show::Show),
    Label(label::Label),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Record(command) => command.run(context),
            Self::Runs(command) => command.run(context),
            Self::Show(command) => command.run(context),
            Self::Label(command) => command.run(context),
        }
    }
}
