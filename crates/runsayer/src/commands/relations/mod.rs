//! `runsayer relations`.

mod check;
mod learning;
mod options;
mod predict;

use anyhow::Result;

use crate::context::{CommandContext, CommandStatus};

/// Test numeric functions with no labels, by how two results must relate
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  runsayer relations check stats.py
  runsayer relations check matrix.jar --emit src/test/java/RelationsTest.java")]
pub enum Relations {
    Check(check::Check),
    Predict(predict::Predict),
    Graph(predict::Graph),
    Train(learning::Train),
    Eval(learning::Eval),
}

impl Relations {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        match self {
            Self::Check(command) => command.run(context),
            Self::Predict(command) => command.run(context),
            Self::Graph(command) => command.run(context),
            Self::Train(command) => command.run(context),
            Self::Eval(command) => command.run(context),
        }
    }
}
