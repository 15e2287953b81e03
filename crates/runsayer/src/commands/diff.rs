//! `runsayer diff`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use clap::ArgGroup;
use runsayer_execute::{BaseVersion, source_in};
use runsayer_job::labels::LabelRemarks;
use runsayer_report::diff as report;
use runsayer_trace::Verdict;
use runsayer_workflow::diff::{self, Request};

use super::learning::LearningArgs;
use super::record::RecordArgs;
use super::shares::share;
use super::summaries::{Summaries, SummaryArgs};
use crate::keyboard::Keyboard;
use crate::{Context, Status, terminal};

/// Run the inputs on an older version too, and explain which results changed
#[derive(clap::Args)]
#[command(
    group(ArgGroup::new("old").required(true).args(["base", "base_command"])),
    after_help = "\
Examples:
  runsayer diff --base main --inputs cases -- python3 price.py {}
  runsayer diff --base HEAD~3 --build 'runsayer build -- make' --inputs corpus -- ./shop @@
  runsayer diff --base-command 'old-venv/bin/python price.py {}' --inputs cases -- python3 price.py {}

It needs no label, and writes nothing to the working tree. In a terminal it asks about each group.
It exits 1 while a changed result, a lost test or a new failure is not approved, and 3 if nothing
could be compared."
)]
pub struct Diff {
    /// The git revision to compare the working tree with; `main...` is where this branch left main
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// A shell command that builds the base in its checkout; the working tree is yours to build
    #[arg(long, value_name = "CMD", conflicts_with = "base_command")]
    build: Option<String>,
    /// The old version as a command of its own; beside --call, MODULE:FUNCTION or an interpreter
    #[arg(long, value_name = "CMD")]
    base_command: Option<String>,
    /// The code of --base-command. With it, that command's runs are quicker and are cached
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "base")]
    base_source: Vec<PathBuf>,
    /// Learn the rules without this share of the runs, and say how they fare on those
    #[arg(long, value_name = "SHARE", value_parser = share)]
    hold_out: Option<f64>,
    /// Do not ask about the groups, even in a terminal
    #[arg(long)]
    no_review: bool,
    #[command(flatten)]
    summaries: SummaryArgs,
    #[command(flatten)]
    learning: LearningArgs,
    #[command(flatten, next_help_heading = "Recording")]
    recording: RecordArgs,
}

impl Diff {
    pub fn run(self, context: &Context) -> Result<Status> {
        self.summaries.clone().around("diff", |summaries| self.check(summaries, context))
    }

    fn check(self, summaries: &Summaries, context: &Context) -> Result<Status> {
        diff::forget_latest(&context.store)?;
        let base = match self.base {
            Some(name) => BaseVersion::Revision { name, build: self.build },
            None => BaseVersion::Command {
                command: self.base_command.unwrap_or_default(),
                sources: self
                    .base_source
                    .iter()
                    .map(|source| source_in(&context.working_folder, source))
                    .collect(),
            },
        };
        let (hints, seed) = (self.learning.hints(context)?, self.learning.seed);
        let request = Request { base, hold_out: self.hold_out, hints, seed };
        let plan = self.recording.plan(context)?;

        let mut diff = diff::diff(&plan, &request, &context.store, &context.terminal)?;
        diff.gate().is_clear()?;
        let may_ask = !self.no_review && !context.json && io::stdout().is_terminal();
        let keyboard = Keyboard::open(&context.terminal).filter(|_| may_ask);
        let steps = if keyboard.is_some() {
            String::new()
        } else {
            report::next_steps(&diff, &context.tool)
        };
        context.print(|| report::text(&diff) + &steps, || report::json(&diff))?;
        if let Some(keyboard) = keyboard {
            let given = review(&diff, keyboard, context)?;
            diff.verdicts.extend(given);
        }
        Ok(summaries.conclude(&diff.gate(), &diff)?)
    }
}

/// One key for each open group. Each answer is saved at once.
fn review(
    diff: &runsayer_execute::diff::Diff,
    mut keyboard: Keyboard,
    context: &Context,
) -> Result<Vec<(String, Verdict)>> {
    const PROMPT: &str = "[a]pprove  [r]eject  [s]kip  [l]ist all  [q]uit";
    let mut given = Vec::new();
    for part in report::parts(diff).into_iter().filter(|part| !part.is_settled()) {
        terminal::say(&part.question());
        let (verdict, word) = loop {
            match keyboard.ask(PROMPT, &["approve", "reject", "skip", "list", "quit"]) {
                Some('a') => break (Some(Verdict::Pass), "approved"),
                Some('r') => break (Some(Verdict::Fail), "rejected"),
                Some('s') => break (None, "skipped"),
                Some('l') => keyboard.page(&part.listing()),
                _ => {
                    terminal::say("quit");
                    return Ok(given);
                }
            }
        };
        if let Some(verdict) = verdict {
            let choice = [part.choice.clone()];
            runsayer_workflow::approve::settle(
                &context.store,
                Some(diff),
                &choice,
                verdict,
                &LabelRemarks::default(),
                &context.terminal,
            )?;
            given.extend(part.runs.iter().map(|run| (run.clone(), verdict)));
        }
        terminal::say(word);
    }
    Ok(given)
}
