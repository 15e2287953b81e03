//! `review --web`: does what the page asks of a review session.

mod server;

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use runsayer_analysis::curves::LearningCurves;
use runsayer_api::ReviewDocument;
use runsayer_job::{Observer, WarningLog};
use runsayer_report::page::review::{ReviewPage, TurnView};
use runsayer_report::{escape, review as report};
use runsayer_store::{Mark, Store};
use runsayer_workflow::review::ReviewSession;
use serde::{Deserialize, Serialize};

use crate::context::CommandContext;
use crate::terminal;
pub use server::PageServer;

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Deserialize)]
struct ActionRequest {
    action: PageAction,
    /// See [`ReviewPage::edition`].
    edition: u64,
    /// The number of the last turn that the page knows.
    #[serde(default)]
    seen: u64,
    run: Option<usize>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum PageAction {
    Pass,
    Fail,
    Skip,
    Undo,
    Quit,
    News,
    Run,
    Findings,
}

#[derive(Serialize)]
struct ActionReply {
    said: Option<String>,
    seen: u64,
    outdated: bool,
    /// Only if the page does not have it yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<TurnView>,
}

#[derive(Serialize)]
struct QuitReply<'r> {
    said: &'r str,
    warnings: Vec<[String; 2]>,
}

struct WebReview<'w> {
    session: ReviewSession<'w>,
    page: ReviewPage<'w>,
    log: &'w WarningLog<'w>,
    turns: u64,
}

/// Serves the page until its user quits, or Ctrl-C. `conclude` takes the number of answers, and
/// gives the result as text and as JSON. `log` has the warnings so far, and gets those of
/// `conclude`.
pub fn serve<'w>(
    server: PageServer,
    mut session: ReviewSession<'w>,
    store: &'w Store,
    context: &CommandContext,
    log: &'w WarningLog<'w>,
    conclude: impl Fn(usize) -> Result<(String, ReviewDocument)>,
) -> Result<(String, ReviewDocument)> {
    let (catalog, turn) = (session.catalog(log)?, session.turn()?);
    let (estimates, warnings) = (session.estimates(&catalog, &turn), session.warnings(&turn, log));
    let page = ReviewPage { store, catalog, turn, estimates, warnings, edition: 1 };
    let mut review = WebReview { session, page, log, turns: 1 };
    let stop = context.terminal.stop();
    context.terminal.clear_progress();
    let invitation = format!(
        "Open {}\nEvery answer is saved at once. Press q there, or Ctrl-C here, to finish.",
        server.address
    );
    if context.json {
        terminal::say(&invitation)
    } else {
        terminal::print(&(invitation + "\n"))?
    }

    let result = loop {
        if stop.swap(false, Ordering::Relaxed) {
            break conclude(review.session.answers())?;
        }
        let Some(request) = server.next_request(SIGNAL_CHECK_INTERVAL)? else { continue };
        let mut result = None;
        let reply = match request.body.as_deref().map(serde_json::from_slice) {
            None => review.html(&context.title()),
            Some(Err(cause)) => Err(cause.into()),
            Some(Ok(ActionRequest { action: PageAction::Quit, .. })) => {
                conclude(review.session.answers()).map(|concluded| {
                    let (said, _) = result.insert(concluded);
                    review.page.warnings = log.warnings();
                    escape::json(&QuitReply { said, warnings: review.page.warnings() })
                })
            }
            Some(Ok(request)) => review.act(&request),
        };
        context.terminal.clear_progress();
        request.answer(reply.map_err(|error| escape::line(&error.to_string())));
        if let Some(result) = result {
            break result;
        }
    };
    server.close();
    Ok(result)
}

impl WebReview<'_> {
    fn take_turn(&mut self) -> Result<()> {
        let Self { session, page, log, turns } = self;
        page.turn = session.turn()?;
        page.estimates = session.estimates(&page.catalog, &page.turn);
        page.warnings = session.warnings(&page.turn, log);
        *turns += 1;
        Ok(())
    }

    /// Takes in others' labels, and an oracle that they have saved.
    fn catch_up(&mut self) -> Result<()> {
        if self.session.catch_up()? {
            return self.take_turn();
        }
        let warnings = self.session.warnings(&self.page.turn, self.log);
        self.turns += u64::from(warnings != self.page.warnings);
        self.page.warnings = warnings;
        Ok(())
    }

    /// Loading the page takes in the runs that were recorded meanwhile.
    fn html(&mut self, title: &str) -> Result<String> {
        if self.session.is_outdated()? {
            tracing::debug!("reading the runs again, since others were recorded meanwhile");
            self.log.clear();
            self.session.reopen(self.log)?;
            self.page.catalog = self.session.catalog(self.log)?;
            self.page.edition += 1;
            self.take_turn()?;
        }
        self.catch_up()?;
        Ok(self.page.html(title, LearningCurves::latest(self.page.store)?.as_ref())?)
    }

    /// Gives the reply as JSON.
    fn act(&mut self, request: &ActionRequest) -> Result<String> {
        let page = &self.page;
        if request.edition != page.edition {
            bail!("the runs have changed since this page was loaded; reload it");
        }
        let run = request.run.filter(|&run| run < page.catalog.previews.len());
        let run = || run.ok_or_else(|| anyhow!("there is no such run"));
        let said = match request.action {
            PageAction::Run => return Ok(escape::json(&page.run(run()?)?)),
            PageAction::Findings => {
                let found = self.session.findings(&page.catalog, &page.estimates, self.log)?;
                return Ok(escape::json(&page.findings(found)));
            }
            PageAction::Pass => Some(self.label(run()?, Mark::Pass)?),
            PageAction::Fail => Some(self.label(run()?, Mark::Fail)?),
            PageAction::Skip => Some(self.label(run()?, Mark::Skip)?),
            PageAction::Undo => Some(report::undone(self.session.undo()?)),
            PageAction::News | PageAction::Quit => None,
        };
        if said.is_some() {
            self.take_turn()?;
        } else {
            self.catch_up()?;
        }
        let outdated = self.session.is_outdated()?;
        let turn = (request.seen != self.turns).then(|| self.page.turn()).transpose()?;
        Ok(escape::json(&ActionReply { said, seen: self.turns, outdated, turn }))
    }

    fn label(&mut self, run: usize, mark: Mark) -> Result<String> {
        let name = &self.page.catalog.entry(run).name;
        let answered = self.session.answer(name, mark)?;
        let question = self.page.turn.question.as_ref().filter(|asked| asked.entry.name == *name);
        Ok(format!("{}: {}", escape::line(name), report::answer(question, mark, answered)))
    }
}
