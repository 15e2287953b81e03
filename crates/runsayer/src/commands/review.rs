//! `runsayer review`, and `next` and `status`, which do the same one step at a time.

use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use runsayer_analysis::audit::Audit;
use runsayer_analysis::labelling::SuggestedRun;
use runsayer_analysis::oracle;
use runsayer_analysis::training::update_rules;
use runsayer_api as api;
use runsayer_execute::labeller::places::places_in;
use runsayer_job::{Error, WarningLog, runs};
use runsayer_report::{labels, learn, review as report, show};
use runsayer_store::Mark;
use runsayer_trace::Verdict;
use runsayer_workflow::label;
use runsayer_workflow::next::{next, next_of_audit};
use runsayer_workflow::review::ReviewSession;
use runsayer_workflow::status::status;

use super::options::{AuditArgs, LearningArgs};
use crate::context::{CommandContext, CommandStatus};
use crate::keyboard::Keyboard;
use crate::terminal;
use crate::web::{self, PageServer};

/// Start a review session: label runs with one key each, until there are enough for an oracle
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer review
  runsayer review --web
  runsayer review --out oracle.toml --by Ada

Keys: p pass, f fail, w fail and say where, s skip, u undo, d details (in $PAGER), q quit.
Every answer is saved at once, and the oracle when you quit.")]
pub struct ReviewCommand {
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
    audit: AuditArgs,
    #[command(flatten)]
    learning: LearningArgs,
}

impl ReviewCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let (tool, seed, out) = (&context.tool, self.learning.seed, self.out.as_deref());
        oracle::out_file(out)?;
        let keyboard = Keyboard::open(&context.terminal)
            .filter(|_| context.json || io::stdout().is_terminal());
        if keyboard.is_none() && !self.web {
            tracing::debug!("not asking, since there is no terminal");
            return context
                .print(|| report::without_terminal(tool), || report::without_terminal_json(tool));
        }
        let server = self.web.then(|| PageServer::bind(self.port.unwrap_or(0))).transpose()?;
        let log = WarningLog::new(&context.terminal);
        let mut session = ReviewSession::open(&store, &hints, seed, self.by, &log)?;
        if let Some(start) = self.audit.start() {
            Audit::open(start, &store, (&hints, seed), &log)?;
            session.is_audit = true;
        }
        let conclude = |answers: usize| {
            let finished = |learned| api::ReviewDocument::Finished { answers, learned };
            let entries = store.entries().map_err(Error::from)?;
            let has = |verdict| entries.iter().any(|entry| entry.verdict() == Some(verdict));
            if !(has(Verdict::Fail) && has(Verdict::Pass)) {
                return Ok((report::unlearned(answers, tool), finished(None)));
            }
            // What was said at the start may have left the screen.
            log.clear();
            let update = update_rules(&store, &hints, seed, out, &log)?;
            let learned = update.learned.as_ref().map(|learned| learn::json(learned, out));
            anyhow::Ok((report::saved(answers, &update, out, tool), finished(learned)))
        };
        let (text, json) = match (server, keyboard) {
            (Some(server), _) => web::serve(server, session, &store, context, &log, conclude)?,
            (None, keyboard) => {
                let mut keyboard = keyboard.expect("there is one without --web");
                ask_in_terminal(&mut session, &mut keyboard, context)?;
                conclude(session.answers())?
            }
        };
        context.print(|| text, || json)
    }
}

/// Stdout is for the result, so all of this goes to stderr.
fn ask_in_terminal(
    session: &mut ReviewSession,
    keyboard: &mut Keyboard,
    context: &CommandContext,
) -> Result<()> {
    loop {
        if session.is_outdated()? {
            session.reopen(&context.terminal)?;
        }
        context.terminal.clear_progress();
        let turn = session.turn()?;
        terminal::say(&report::turn(&turn, keyboard.size()));
        let (prompt, keys) = match turn.question {
            Some(_) => {
                (report::KEYS, &["pass", "fail", "wrong", "skip", "undo", "details", "quit"][..])
            }
            None => (report::LAST_KEYS, &["undo", "quit"][..]),
        };
        let reply = loop {
            let mark = match (keyboard.ask(prompt, keys), &turn.question) {
                (Some('u'), _) => break report::undone(session.undo()?),
                (Some('d'), Some(question)) => {
                    let details = session.details(&question.entry)?;
                    keyboard.page(&show::text(&details, true));
                    continue;
                }
                (Some('w'), Some(question)) => match point(question, session, keyboard, context)? {
                    Some(reply) => break reply,
                    None => continue,
                },
                (Some('p'), _) => Mark::Pass,
                (Some('f'), _) => Mark::Fail,
                (Some('s'), _) => Mark::Skip,
                _ => {
                    terminal::say("quit\n");
                    return Ok(());
                }
            };
            let Some(question) = &turn.question else { continue };
            let answered = session.answer(&question.entry.name, mark)?;
            break report::answer(Some(question), mark, answered);
        };
        terminal::say(&reply);
    }
}

/// Labels the run as failing in the places that are typed. None if there are none, or bad ones.
fn point(
    question: &SuggestedRun,
    session: &mut ReviewSession,
    keyboard: &mut Keyboard,
    context: &CommandContext,
) -> Result<Option<String>> {
    terminal::say(&report::places(question, keyboard.size().1));
    let typed = keyboard.line(report::ASK_FOR_PLACES);
    let words =
        Vec::from_iter(typed.split([' ', ',']).filter(|word| !word.is_empty()).map(String::from));
    let places =
        places_in(question.behaviour.output(), &words).inspect_err(|why| terminal::say(why));
    let Some(places) = places.ok().filter(|places| !places.is_empty()) else { return Ok(None) };
    let (name, store) = (&question.entry.name, context.open_store()?);
    let answered = session.answer_at(name, Mark::Fail, places)?;
    let (entry, folder) = (runs::find(&store, name)?, &context.working_folder);
    let inference = label::infer(&entry, (&store, &context.store), folder, &context.terminal)?;
    let reply = report::answer(Some(question), Mark::Fail, answered);
    Ok(Some(format!("{reply}\n{}", labels::inference_text(&inference).trim_end())))
}

/// Show the unlabelled run whose label would be most informative, and say why
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer next
  runsayer next --count 5
  runsayer next --audit

It needs no label and no oracle. Answer with `runsayer label RUN pass|fail|skip`.")]
pub struct NextCommand {
    /// Show this many runs, which differ from each other
    #[arg(long, value_name = "N", default_value = "1")]
    count: NonZeroUsize,
    /// With --json: also give the oracle's guess, which could sway whoever answers
    #[arg(long)]
    guess: bool,
    #[command(flatten)]
    audit: AuditArgs,
    #[command(flatten)]
    learning: LearningArgs,
}

impl NextCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let (count, seed) = (self.count.get(), self.learning.seed);
        let runs = match self.audit.start() {
            Some(start) => next_of_audit(start, &store, count, (&hints, seed), &context.terminal)?,
            None => next(&store, count, !context.json, &hints, seed, &context.terminal)?,
        };
        let json = || labels::next_json(&runs, self.guess);
        context.print(|| labels::next_text(&runs, &context.tool), json)
    }
}

/// Say how well the labels so far predicted each answer, and whether they are enough
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  runsayer status
  runsayer status --json")]
pub struct StatusCommand {
    #[command(flatten)]
    learning: LearningArgs,
}

impl StatusCommand {
    pub fn run(self, context: &CommandContext) -> Result<CommandStatus> {
        let (hints, store) = (self.learning.hints(context)?, context.open_store()?);
        let status = status(&store, &hints, self.learning.seed, &context.terminal)?;
        context
            .print(|| labels::status_text(&status, &context.tool), || labels::status_json(&status))
    }
}
