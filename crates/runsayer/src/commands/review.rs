//! `runsayer review`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::Result;
use runsayer_analysis::oracle;
use runsayer_analysis::training::update_rules;
use runsayer_job::{Error, WarningLog};
use runsayer_report as reports;
use runsayer_report::review as report;
use runsayer_store::Mark;
use runsayer_trace::Verdict;
use runsayer_workflow::review::ReviewSession;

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
        let log = WarningLog::new(&context.terminal);
        let mut sitting = ReviewSession::open(&store, &hints, seed, self.by, &log)?;
        let conclude = |answers: usize| {
            let entries = store.entries().map_err(Error::from)?;
            let has = |verdict| entries.iter().any(|entry| entry.verdict() == Some(verdict));
            if !(has(Verdict::Fail) && has(Verdict::Pass)) {
                return Ok((report::unlearned(answers, tool), report::json(answers, None)));
            }
            // What was said at the start may have left the screen.
            log.clear();
            let update = update_rules(&store, &hints, seed, out, &log)?;
            let learned = update.learned.as_ref().map(|learned| reports::learn::json(learned, out));
            anyhow::Ok((report::saved(answers, &update, out, tool), report::json(answers, learned)))
        };
        let (text, json) = match (server, keyboard) {
            (Some(server), _) => web::host(server, sitting, &store, context, &log, conclude)?,
            (None, keyboard) => {
                let mut keyboard = keyboard.expect("there is one without --web");
                converse(&mut sitting, &mut keyboard, context)?;
                conclude(sitting.answers())?
            }
        };
        context.print(|| text, || json)
    }
}

/// Stdout is for the result, so all of this goes to stderr.
fn converse(sitting: &mut ReviewSession, keyboard: &mut Keyboard, context: &Context) -> Result<()> {
    loop {
        if sitting.is_outdated()? {
            sitting.reopen(&context.terminal)?;
        }
        context.terminal.clear_progress();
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
                    let details = sitting.details(&question.entry)?;
                    keyboard.page(&reports::show::text(&details, true));
                    continue;
                }
                (Some('p'), _) => Mark::Pass,
                (Some('f'), _) => Mark::Fail,
                (Some('s'), _) => Mark::Skip,
                _ => {
                    terminal::say("quit\n");
                    return Ok(());
                }
            };
            let Some(question) = &turn.question else { continue };
            let answered = sitting.answer(&question.entry.name, mark)?;
            break report::answer(Some(question), mark, answered);
        };
        terminal::say(&reply);
    }
}
