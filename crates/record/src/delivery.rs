//! Hands runs to the sink, each after what it depends on, and none until something was traced.

use runsayer_trace::{Behaviour, Exit, Output, Redaction, Run};

use crate::error::{Error, Result};
use crate::events::Assembly;
use crate::failure::{Failure, is_build_failure};
use crate::harness::HarnessCheck;
use crate::recorded::{Recorded, Warning};
use crate::session::Session;
use crate::setup::{Program, Setup};

/// After this many runs in which no source was even loaded, the rest would fare no better.
const MOST_RUNS_WITHOUT_SOURCE: usize = 100;

const MOST_HELD_BYTES: usize = 64 << 20;

/// What keeps the secrets out of this setup's runs.
pub fn redaction(setup: &Setup) -> Result<Redaction> {
    let redaction = Redaction::new(&setup.capture.redact).map_err(Error::BadName)?;
    let redaction = redaction.with_environment(setup.environment.iter().cloned());
    let redaction = redaction.with_scrub(setup.comparison.scrub_patterns());
    Ok(match &setup.program {
        Program::Command(words) => redaction.with_command(words),
        Program::Call(_) => redaction,
    })
}

/// How a command ended that failed.
pub struct Ending {
    pub exit: Exit,
    pub stderr: Output,
    pub stdout: Output,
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
    harness: HarnessCheck,
}

impl<'a> Delivery<'a> {
    pub fn new(session: &'a Session<'a>, sink: &'a mut dyn FnMut(Recorded)) -> Self {
        Self {
            session,
            sink,
            held: Some(Vec::new()),
            held_bytes: 0,
            harness: HarnessCheck::default(),
        }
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
        self.harness.add(&run, &units);
        run.trace.prune(self.session.setup.capture.keep, &units);
        drop(units);
        changed.into_iter().map(Recorded::Unit).for_each(&mut *self.sink);
        Box::new(run)
    }

    pub fn is_hopeless(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.len() >= MOST_RUNS_WITHOUT_SOURCE)
            && !self.session.catalogue.has_traced_a_file()
    }

    /// `ending` is the whole command's, if it failed.
    pub fn finish(mut self, ending: Option<Ending>) -> Result<()> {
        let mut news = self.session.catalogue.take_news();
        news.retain(|recorded| self.held.is_none() || matches!(recorded, Recorded::Warning(_)));
        self.pass_on(news);
        (self.sink)(Recorded::Dependencies(self.session.dependencies.finish()));
        self.session.selection.warnings().into_iter().for_each(|warning| self.warn(warning));
        let Some(held) = self.held.take() else {
            self.doubts().into_iter().for_each(|warning| self.warn(warning));
            return Ok(());
        };
        let Some(Finished { run, damage, .. }) = held.into_iter().next() else { return Ok(()) };
        if let Some(cause) = damage {
            self.warn(Warning::TraceDamaged { run: run.name.clone(), cause });
        }
        Err(self.why_nothing_was_traced(run, ending))
    }

    /// What may be amiss with a recording that traced something.
    fn doubts(&self) -> Vec<Warning> {
        let Session { redaction, catalogue, probes, setup, .. } = self.session;
        let unmet =
            redaction.unmet().map(|name| Warning::NothingRedacted { name: name.to_owned() });
        let missing = catalogue
            .missing_package()
            .map(|name| Warning::SourceUnmatched { name: name.to_owned() });
        let has_chosen = setup.capture.is_filtered() || !catalogue.sources.packages().is_empty();
        let thin = self.harness.lines().filter(|_| !has_chosen).and_then(|lines| {
            let libraries = probes.libraries(catalogue);
            (!libraries.is_empty()).then_some(Warning::ThinHarness { lines, libraries })
        });
        unmet.chain(missing).chain(thin).collect()
    }

    fn why_nothing_was_traced(&self, first: Run, ending: Option<Ending>) -> Error {
        let Session { redaction, catalogue, probes, selection, .. } = self.session;
        let Behaviour { exit, stdout, .. } = first.behaviour;
        let has_complained = first.stderr.length > 0 || stdout.text().contains("[ERROR]");
        let ending = ending.or(Some(Ending { exit, stderr: first.stderr, stdout }));
        let ending =
            ending.filter(|ending| matches!(ending.exit, Exit::Code(1..) | Exit::Signal(_)));
        let is_unbuilt =
            ending.iter().flat_map(|ending| [&ending.stderr, &ending.stdout]).any(is_build_failure);
        let failure = ending.map(|Ending { exit, stderr, stdout }| {
            let [stderr, stdout] =
                [stderr, stdout].map(|output| redaction.quotable(&output, &first.input));
            Failure::find(&stderr, &stdout, exit)
        });
        if let Some(name) = catalogue.missing_package().filter(|_| !is_unbuilt) {
            return Error::UnknownSource { name: name.to_owned(), failure };
        }
        let has_failed = matches!(exit, Exit::Code(1..)) && has_complained;
        let cause = match selection.why_nothing_was_traced() {
            _ if is_unbuilt => "the build failed; mend that first".to_owned(),
            Some(cause) => cause,
            None => probes.why_nothing_was_traced(catalogue, has_failed),
        };
        let cause = redaction.text(&cause).into_owned();
        match failure {
            Some(failure) => Error::CommandFailed { failure, cause },
            None => Error::NothingTraced { cause },
        }
    }
}
