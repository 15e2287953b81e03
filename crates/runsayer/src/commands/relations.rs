//! `runsayer relations`. Its options and all its work are in the `relations` crate.

use anyhow::Result;
use runsayer_api::JsonDocument;
use runsayer_relations::{
    EvaluationResult, RelationsCheck, RelationsEval, RelationsGraph, RelationsPredict,
    RelationsTrain, text,
};

use crate::context::{CommandContext, CommandStatus};
use crate::terminal;

/// Test numeric functions without labels, by checking how two results relate
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  runsayer relations check stats.py
  runsayer relations check matrix.jar --emit src/test/java/RelationsTest.java")]
pub enum Relations {
    Check(RelationsCheck),
    Predict(RelationsPredict),
    Graph(RelationsGraph),
    Train(RelationsTrain),
    Eval(RelationsEval),
}

impl Relations {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let observer = &context.terminal;
        match self {
            Self::Check(command) => {
                let report = command.run(observer)?;
                let is_clear = report.is_clear()?;
                context.print(|| text::check(&command, &report), || report.document())?;
                if context.json {
                    text::skipped(&command, &report).lines().for_each(terminal::say);
                }
                Ok(CommandStatus::unless_finding(is_clear))
            }
            Self::Predict(command) => {
                let rows = command.run(observer)?;
                print(context, text::predictions(&rows), rows)
            }
            Self::Graph(command) => {
                let rows = command.run(observer)?;
                print(context, text::graphs(&command, &rows), rows)
            }
            Self::Train(command) => {
                let trained = command.run(observer)?;
                print(context, text::trained(&command, &trained), trained)
            }
            Self::Eval(command) => match command.run(observer)? {
                EvaluationResult::Scores(rows) => print(context, text::scores(&rows), rows),
                EvaluationResult::Comparisons(rows) => {
                    print(context, text::comparisons(&rows), rows)
                }
            },
        }
    }
}

fn print(context: &CommandContext, text: String, json: impl JsonDocument) -> Result<CommandStatus> {
    context.print(|| text, || json)
}
