//! `runsayer review`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use runsayer_report::{self as reports, review as report};
use runsayer_store::{Mark, Store};
use runsayer_workflow::learn::{Learner, learn};
use runsayer_workflow::review::{Review as Sitting, Turn};
use runsayer_workflow::{oracle, runs};

use super::learning::LearningArgs;
use crate::keyboard::Keyboard;
use crate::web::{self, Server};
use crate::{Context, Status, terminal};

/// Label one run after another, with one key each, until there are enough for an oracle
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer review
  runsayer review --web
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
    /// Review in a browser: serve a page to this machine alone, and print its address
    #[arg(long)]
    web: bool,
    /// The port for --web [default: any free one]
    #[arg(long, value_name = "N", requires = "web")]
    port: Option<u16>,
    #[command(flatten)]
    learning: LearningArgs,
}

impl Review {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let (tool, seed, out) = (&context.tool, self.learning.seed, self.out.as_deref());
        oracle::out_file(out)?;
        let keyboard = Keyboard::open(&context.terminal)
            .filter(|_| context.json || io::stdout().is_terminal());
        if keyboard.is_none() && !self.web {
            return context
                .print(|| report::without_terminal(tool), || report::without_terminal_json(tool));
        }
        let server = self.web.then(|| Server::bind(self.port.unwrap_or(0))).transpose()?;
        let mut sitting = Sitting::open(&store, &hints, seed, self.by, &context.terminal)?;
        let conclude = |answers: usize, last: &Turn| {
            // One who only looked in has not asked to replace the store's oracle.
            let has_only_looked = answers == 0 && out.is_none() && store.oracle()?.is_some();
            Ok::<_, anyhow::Error>(if last.failing == 0 || last.passing == 0 {
                (report::unlearned(answers, tool), report::json(answers, None))
            } else if has_only_looked {
                ("Nothing has changed.\n".into(), report::json(0, None))
            } else {
                let learned =
                    learn([&store; 2], Learner::Rules, &hints, seed, out, &context.terminal)?;
                let text =
                    format!("Saved the oracle. {}", reports::learn::text(&learned, out, tool));
                (text, report::json(answers, Some(reports::learn::json(&learned, out))))
            })
        };
        let (text, json) = match (server, keyboard) {
            (Some(server), _) => web::host(server, sitting, &store, context, conclude)?,
            (None, keyboard) => {
                context.terminal.clear_progress();
                let last = converse(
                    &mut sitting,
                    &mut keyboard.expect("there is one without --web"),
                    &store,
                )?;
                conclude(sitting.answers(), &last)?
            }
        };
        context.print(|| text, || json)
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
            let Some(question) = &turn.question else { continue };
            sitting.answer(&question.entry.name, mark)?;
            break report::answer(question, mark);
        };
        terminal::say(&reply);
    }
}
