//! `runsayer review`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::{self as reports, review as report};
use runsayer_store::{Mark, Store};
use runsayer_workflow::learn::{Learner, learn};
use runsayer_workflow::review::{Review as Sitting, Turn};
use runsayer_workflow::runs;

use super::learning::{LearningArgs, check_out};
use crate::keyboard::Keyboard;
use crate::{Context, Status, terminal};

/// Label one run after another, with one key each, until there are enough for an oracle
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer review
  runsayer review --out oracle.toml --by Ada

Keys: p pass, f fail, s skip, u undo, d details (in $PAGER), q quit.
Every answer is saved at once, and the oracle when you quit.")]
pub struct Review {
    /// Also write the oracle to a file, which works without the store
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Who gives the labels
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    #[command(flatten)]
    learning: LearningArgs,
}

impl Review {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let (tool, seed, out) = (&context.tool, self.learning.seed, self.out.as_deref());
        check_out(out)?;
        let keyboard = Keyboard::open(&context.terminal);
        let Some(mut keyboard) = keyboard.filter(|_| context.json || io::stdout().is_terminal())
        else {
            return context
                .print(|| report::without_terminal(tool), || report::without_terminal_json(tool));
        };
        let mut sitting = Sitting::open(&store, &hints, seed, self.by, &context.terminal)?;
        context.terminal.clear_progress();
        let last = converse(&mut sitting, &mut keyboard, &store)?;

        let answers = sitting.answers();
        if last.failing == 0 || last.passing == 0 {
            return context
                .print(|| report::unlearned(answers, tool), || report::json(answers, None));
        }
        // One who only looked in has not asked to replace the store's oracle.
        if answers == 0 && out.is_none() && store.oracle()?.is_some() {
            return context.print(|| "Nothing has changed.\n".into(), || report::json(0, None));
        }
        let learned = learn([&store; 2], Learner::Rules, &hints, seed, out, &context.terminal)?;
        context.print(
            || format!("Saved the oracle. {}", reports::learn::text(&learned, out, tool)),
            || report::json(answers, Some(reports::learn::json(&learned, out))),
        )
    }
}

/// Gives the last turn. Stdout is for the result, so all of this goes to stderr.
fn converse(sitting: &mut Sitting, keyboard: &mut Keyboard, store: &Store) -> Result<Turn> {
    loop {
        let turn = sitting.turn()?;
        terminal::say(&report::turn(&turn, keyboard.size()));
        let (prompt, keys) = match turn.question {
            Some(_) => (report::KEYS, &["pass", "fail", "skip", "undo", "details", "quit"][..]),
            None => (report::LAST_KEYS, &["undo", "quit"][..]),
        };
        let reply = loop {
            let mark = match (keyboard.ask(prompt, keys), &turn.question) {
                (Some('u'), _) => break report::undone(sitting.undo()?),
                (Some('d'), Some(question)) => {
                    let details = runs::details(store, &question.entry.name)?;
                    keyboard.page(&reports::show::text(&details, true));
                    continue;
                }
                (Some('p'), _) => Mark::Pass,
                (Some('f'), _) => Mark::Fail,
                (Some('s'), _) => Mark::Skip,
                _ => {
                    terminal::say("quit\n");
                    return Ok(turn);
                }
            };
            sitting.answer(mark)?;
            break turn.question.as_ref().map(|it| report::answer(it, mark)).unwrap_or_default();
        };
        terminal::say(&reply);
    }
}
