//! Hands runs to the sink, each after what it depends on, and none until something was traced.

use runsayer_trace::{Exit, Output, Redaction, Run};

use crate::error::{Error, Result};
use crate::events::Assembly;
use crate::recorded::{Recorded, Warning};
use crate::session::Session;
use crate::setup::{Program, Setup};

/// After this many runs in which no source was even loaded, the rest would fare no better.
const MOST_RUNS_WITHOUT_SOURCE: usize = 100;
const MOST_LAST_LINES: usize = 5;
const MOST_HELD_BYTES: usize = 64 << 20;

/// What keeps the secrets out of this setup's runs.
pub fn redaction(setup: &Setup) -> Result<Redaction> {
    let redaction = Redaction::new(&setup.capture.redact).map_err(Error::BadName)?;
    let redaction = redaction.with_environment(setup.environment.iter().cloned());
    let redaction = redaction.with_comparison(setup.comparison.clone());
    Ok(match &setup.program {
        Program::Command(words) => redaction.with_command(words),
        Program::Call(_) => redaction,
    })
}

/// A run as it comes from the supervisor.
pub struct Finished {
    pub run: Run,
    pub damage: Option<String>,
    /// What confinement kept it from doing.
    pub refusal: Option<String>,
}

impl Finished {
    /// `run` has no trace yet.
    pub fn new(run: Run, assembly: Assembly) -> Self {
        let complete = run.complete && assembly.damage.is_none();
        Self {
            run: Run { complete, trace: assembly.trace, ..run },
            damage: assembly.damage,
            refusal: None,
        }
    }
}

pub struct Delivery<'a> {
    session: &'a Session<'a>,
    sink: &'a mut dyn FnMut(Recorded),
    /// None once something was traced.
    held: Option<Vec<Finished>>,
    held_bytes: usize,
}

impl<'a> Delivery<'a> {
    pub fn new(session: &'a Session<'a>, sink: &'a mut dyn FnMut(Recorded)) -> Self {
        Self { session, sink, held: Some(Vec::new()), held_bytes: 0 }
    }

    /// For when an earlier delivery has shown that the program is traced.
    pub fn without_holding(self) -> Self {
        Self { held: None, ..self }
    }

    pub fn warn(&mut self, warning: Warning) {
        (self.sink)(Recorded::Warning(warning));
    }

    pub fn deliver(&mut self, finished: Finished) {
        let run = &finished.run;
        if let Some(refusal) = finished.refusal {
            let run = self.session.redaction.text(&run.name).into_owned();
            return (self.sink)(Recorded::Stopped { run, refusal });
        }
        if let Some(held) = &mut self.held
            && run.trace.is_empty()
            && !self.session.selection.explains_empty_trace(run)
            && self.held_bytes < MOST_HELD_BYTES
        {
            self.held_bytes += run.input.len() + run.behaviour.stdout.start.len();
            self.held_bytes += run.stderr.start.len();
            return held.push(finished);
        }
        self.pass_on(self.session.catalogue.take_news());
        (self.sink)(Recorded::Dependencies(self.session.dependencies.take_news()));
        for finished in self.held.take().into_iter().flatten().chain([finished]) {
            let run = self.prepare(finished.run);
            if let Some(cause) = finished.damage {
                self.warn(Warning::TraceDamaged { run: run.name.clone(), cause });
            }
            (self.sink)(Recorded::Run(run));
        }
    }

    /// Call it right after delivering the run that this one repeats.
    pub fn deliver_rerun(&mut self, rerun: Finished) {
        if self.held.is_none() {
            let rerun = self.prepare(rerun.run);
            (self.sink)(Recorded::Rerun(rerun));
        }
    }

    fn pass_on(&mut self, news: Vec<Recorded>) {
        for recorded in news {
            (self.sink)(match recorded {
                Recorded::Unit(unit) => Recorded::Unit(self.session.redaction.unit(unit)),
                other => other,
            });
        }
    }

    /// Without its secrets, and the kinds of observation that are not to be kept.
    fn prepare(&mut self, mut run: Run) -> Box<Run> {
        let units = self.session.catalogue.units().read();
        let units = units.expect("no thread panics while it adds a unit");
        // Values that are not to be kept still show what the secrets are.
        let changed = self.session.redaction.run(&mut run, &units);
        run.trace.prune(self.session.setup.capture.keep, &units);
        drop(units);
        changed.into_iter().map(Recorded::Unit).for_each(&mut *self.sink);
        Box::new(run)
    }

    pub fn is_hopeless(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.len() >= MOST_RUNS_WITHOUT_SOURCE)
            && !self.session.catalogue.has_traced_a_file()
    }

    /// `output` is the whole command's, for when its runs are tests.
    pub fn finish(mut self, outputs: &[Output]) -> Result<()> {
        let mut news = self.session.catalogue.take_news();
        news.retain(|recorded| self.held.is_none() || matches!(recorded, Recorded::Warning(_)));
        self.pass_on(news);
        (self.sink)(Recorded::Dependencies(self.session.dependencies.finish()));
        let unmatched = self.session.selection.warnings();
        let unmet = self.session.redaction.unmet().filter(|_| self.held.is_none());
        let unmet = unmet.map(|name| Warning::NothingRedacted { name: name.to_owned() });
        unmatched.into_iter().chain(unmet).map(Recorded::Warning).for_each(&mut *self.sink);
        let Some(Finished { run, damage, .. }) = self.held.iter().flatten().next() else {
            return Ok(());
        };
        if let Some(cause) = damage.clone() {
            (self.sink)(Recorded::Warning(Warning::TraceDamaged { run: run.name.clone(), cause }));
        }
        let has_failed = matches!(run.behaviour.exit, Exit::Code(1..))
            && (run.stderr.length > 0 || run.behaviour.stdout.text().contains("[ERROR]"));
        let mut cause = (self.session.selection.why_nothing_was_traced()).unwrap_or_else(|| {
            self.session.probes.why_nothing_was_traced(&self.session.catalogue, has_failed)
        });
        let masked = |output| last_words(&self.session.redaction.quotable(output, &run.input));
        let mut said = [&run.stderr].into_iter().chain(outputs).map(masked);
        if let Some(lines) = said.find(|lines| !lines.is_empty()) {
            cause += &format!("\nthe program's last words were:\n  {}", lines.join("\n  "));
        }
        Err(Error::NothingTraced { cause: self.session.redaction.text(&cause).into_owned() })
    }
}

/// The lines that say what went wrong: a build tool's first errors, or else the end, less the
/// frames of a stack trace.
fn last_words(output: &Output) -> Vec<String> {
    let text = output.text();
    let text = console::strip_ansi_codes(&text);
    let is_worth_it = |line: &&str| !line.trim().is_empty() && !line.starts_with('\t');
    let lines: Vec<_> = text.lines().filter(is_worth_it).collect();
    let first_error = lines.iter().position(|line| line.starts_with("[ERROR]"));
    let start = first_error.unwrap_or(lines.len().saturating_sub(MOST_LAST_LINES));
    lines[start..]
        .iter()
        .take(MOST_LAST_LINES)
        .map(|line| line.chars().take(200).collect())
        .collect()
}
