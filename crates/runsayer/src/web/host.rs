//! Does what the page asks of a sitting.

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Result, bail};
use runsayer_analysis::catalog::RunCatalog;
use runsayer_job::{Observer, Warning, WarningLog};
use runsayer_report::page::of_sitting::Scene;
use runsayer_report::{escape, review as report};
use runsayer_store::{Mark, Store};
use runsayer_trace::Verdict;
use runsayer_workflow::review::{ReviewSession, ReviewTurn, RunEstimates};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::Server;
use crate::{Context, terminal};

const TIME_BETWEEN_LOOKS_AT_SIGNALS: Duration = Duration::from_millis(50);

#[derive(Deserialize)]
struct Request {
    action: Action,
    /// See [`Scene::page`].
    edition: u64,
    /// The number of the last turn that the page knows.
    #[serde(default)]
    seen: u64,
    run: Option<usize>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Action {
    Pass,
    Fail,
    Skip,
    Undo,
    Quit,
    News,
    Run,
    Findings,
}

struct Host<'h> {
    sitting: ReviewSession<'h>,
    store: &'h Store,
    context: &'h Context,
    log: &'h WarningLog<'h>,
    catalog: RunCatalog,
    turn: ReviewTurn,
    outlook: RunEstimates,
    warnings: Vec<Warning>,
    edition: u64,
    turns: u64,
}

/// Serves the page until its user quits, or Ctrl-C. `conclude` takes the number of answers, and
/// gives the result as text and as JSON. `log` has the warnings so far, and gets those of
/// `conclude`.
pub fn host<'h>(
    server: Server,
    mut sitting: ReviewSession<'h>,
    store: &'h Store,
    context: &'h Context,
    log: &'h WarningLog<'h>,
    conclude: impl Fn(usize) -> Result<(String, Json)>,
) -> Result<(String, Json)> {
    let (catalog, turn) = (sitting.catalog(log)?, sitting.turn()?);
    let (outlook, warnings) = (sitting.estimates(&catalog, &turn), sitting.warnings(&turn, log));
    let mut host = Host {
        sitting,
        store,
        context,
        log,
        catalog,
        turn,
        outlook,
        warnings,
        edition: 1,
        turns: 1,
    };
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
            break conclude(host.sitting.answers())?;
        }
        let Some(call) = server.next_call(TIME_BETWEEN_LOOKS_AT_SIGNALS)? else { continue };
        let mut result = None;
        let reply = match call.body.as_deref().map(serde_json::from_slice::<Request>) {
            None => host.page(),
            Some(Err(cause)) => Err(cause.into()),
            Some(Ok(Request { action: Action::Quit, .. })) => {
                conclude(host.sitting.answers()).map(|concluded| {
                    let (text, _) = result.insert(concluded);
                    host.warnings = log.warnings();
                    escape::json(&json!({"said": text, "warnings": host.scene().warnings()}))
                })
            }
            Some(Ok(request)) => host.act(&request).map(|reply| escape::json(&reply)),
        };
        context.terminal.clear_progress();
        call.answer(reply.map_err(|error| escape::line(&error.to_string())));
        if let Some(result) = result {
            break result;
        }
    };
    server.close();
    Ok(result)
}

impl Host<'_> {
    fn scene(&self) -> Scene<'_> {
        Scene {
            store: self.store,
            catalog: &self.catalog,
            turn: &self.turn,
            outlook: &self.outlook,
            warnings: &self.warnings,
        }
    }

    fn take_turn(&mut self) -> Result<()> {
        self.turn = self.sitting.turn()?;
        (self.outlook, self.turns) =
            (self.sitting.estimates(&self.catalog, &self.turn), self.turns + 1);
        self.warnings = self.sitting.warnings(&self.turn, self.log);
        Ok(())
    }

    /// Takes in others' labels, and an oracle that they have saved.
    fn catch_up(&mut self) -> Result<()> {
        if self.sitting.catch_up()? {
            return self.take_turn();
        }
        let warnings = self.sitting.warnings(&self.turn, self.log);
        self.turns += u64::from(warnings != self.warnings);
        self.warnings = warnings;
        Ok(())
    }

    /// Loading the page takes in the runs that were recorded meanwhile.
    fn page(&mut self) -> Result<String> {
        if self.sitting.is_outdated()? {
            self.log.clear();
            self.sitting.reopen(self.log)?;
            (self.catalog, self.edition) = (self.sitting.catalog(self.log)?, self.edition + 1);
            self.take_turn()?;
        }
        self.catch_up()?;
        Ok(self.scene().page(
            &self.context.title(),
            self.sitting.curves()?.as_ref(),
            self.edition,
        )?)
    }

    fn act(&mut self, request: &Request) -> Result<Json> {
        if request.edition != self.edition {
            bail!("the runs have changed since this page was loaded; reload it");
        }
        let run = || {
            request
                .run
                .filter(|&run| run < self.catalog.previews.len())
                .ok_or_else(|| anyhow::anyhow!("there is no such run"))
        };
        let said = match request.action {
            Action::Run => return Ok(self.scene().run(run()?)?),
            Action::Findings => {
                let found = self.sitting.findings(&self.catalog, &self.outlook, self.log)?;
                return Ok(self.scene().findings(found.as_ref()));
            }
            Action::Pass => Some(self.label(run()?, Verdict::Pass.into())?),
            Action::Fail => Some(self.label(run()?, Verdict::Fail.into())?),
            Action::Skip => Some(self.label(run()?, Mark::Skip)?),
            Action::Undo => Some(report::undone(self.sitting.undo()?)),
            Action::News | Action::Quit => None,
        };
        if said.is_some() {
            self.take_turn()?;
        } else {
            self.catch_up()?;
        }
        let mut reply =
            json!({"said": said, "seen": self.turns, "outdated": self.sitting.is_outdated()?});
        if request.seen != self.turns {
            reply["turn"] = self.scene().turn()?;
        }
        Ok(reply)
    }

    fn label(&mut self, run: usize, mark: Mark) -> Result<String> {
        let name = &self.catalog.entry(run).name;
        let answered = self.sitting.answer(name, mark)?;
        let question = self.turn.question.as_ref().filter(|it| it.entry.name == *name);
        Ok(format!("{}: {}", escape::line(name), report::answer(question, mark, answered)))
    }
}
