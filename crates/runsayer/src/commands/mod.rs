//! The commands, one file each.

mod demo;
mod explain;
mod judge;
mod label;
mod learn;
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
    Learn(learn::Learn),
    Explain(explain::Explain),
    Judge(judge::Judge),
    Demo(demo::Demo),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Record(command) => command.run(context),
            Self::Runs(command) => command.run(context),
            Self::Show(command) => command.run(context),
            Self::Label(command) => command.run(context),
            Self::Learn(command) => command.run(context),
            Self::Explain(command) => command.run(context),
            Self::Judge(command) => command.run(context),
            Self::Demo(command) => command.run(context),
        }
    }
}
