//! Hands runs to the sink, each after what it depends on, and none until something was traced.

use runsayer_trace::{Exit, Output, Redaction, Run};

use crate::error::{Error, Result};
use crate::events::Assembly;
use crate::recorded::{Recorded, Warning};
use crate::session::Session;

/// After this many runs in which no source was even loaded, the rest would fare no better.
const MOST_RUNS_WITHOUT_SOURCE: usize = 100;
const MOST_LAST_LINES: usize = 5;
const MOST_HELD_BYTES: usize = 64 << 20;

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
    held: Option<Vec<Run>>,
    held_bytes: usize,
    has_warned_of_input: bool,
}

impl<'a> Delivery<'a> {
    pub fn new(session: &'a Session<'a>, sink: &'a mut dyn FnMut(Recorded)) -> Self {
        Self { session, sink, held: Some(Vec::new()), held_bytes: 0, has_warned_of_input: false }
    }

    /// For when an earlier delivery has shown that the program is traced.
    pub fn without_holding(self) -> Self {
        Self { held: None, ..self }
    }

    pub fn warn(&mut self, warning: Warning) {
        (self.sink)(Recorded::Warning(warning));
    }

    pub fn deliver(&mut self, Finished { mut run, damage, refusal }: Finished) {
        if let Some(refusal) = refusal {
            return (self.sink)(Recorded::Stopped { run: run.name, refusal });
        }
        if let Some(cause) = damage {
            self.warn(Warning::TraceDamaged { run: run.name.clone(), cause });
        }
        if let Some(held) = &mut self.held
            && run.trace.is_empty()
            && !self.session.selection.explains_empty_trace(&run)
            && self.held_bytes < MOST_HELD_BYTES
        {
            self.held_bytes += run.input.len() + run.behaviour.stdout.start.len();
            self.held_bytes += run.stderr.start.len();
            return held.push(run);
        }
        self.prune(&mut run);
        self.warn_of_secret_in_input(&run);
        self.session.catalogue.take_news().into_iter().for_each(&mut *self.sink);
        (self.sink)(Recorded::Dependencies(self.session.dependencies.take_news()));
        for run in self.held.take().into_iter().flatten().chain([run]) {
            (self.sink)(Recorded::Run(Box::new(run)));
        }
    }

    /// Call it right after delivering the run that this one repeats.
    pub fn deliver_rerun(&mut self, mut rerun: Finished) {
        if self.held.is_none() {
            self.prune(&mut rerun.run);
            (self.sink)(Recorded::Rerun(Box::new(rerun.run)));
        }
    }

    fn prune(&self, run: &mut Run) {
        let units = self.session.catalogue.units().read();
        let units = units.expect("no thread panics while it adds a unit");
        run.trace.prune(self.session.setup.capture.keep, &units);
        self.session.redaction.iter().for_each(|it| it.apply(&mut run.trace, &units));
    }

    fn warn_of_secret_in_input(&mut self, run: &Run) {
        if let Some(redaction) =
            self.session.redaction.as_ref().filter(|_| !self.has_warned_of_input)
            && let Some(name) = redaction.first_in(&String::from_utf8_lossy(&run.input))
        {
            self.has_warned_of_input = true;
            self.warn(Warning::InputNotRedacted { run: run.name.clone(), name: name.into() });
        }
    }

    pub fn is_hopeless(&self) -> bool {
        self.held.as_ref().is_some_and(|held| held.len() >= MOST_RUNS_WITHOUT_SOURCE)
            && !self.session.catalogue.has_traced_a_file()
    }

    /// `output` is the whole command's, for when its runs are tests.
    pub fn finish(self, outputs: &[Output]) -> Result<()> {
        let news = self.session.catalogue.take_news().into_iter();
        let is_wanted = |it: &Recorded| self.held.is_none() || matches!(it, Recorded::Warning(_));
        news.filter(is_wanted).for_each(&mut *self.sink);
        (self.sink)(Recorded::Dependencies(self.session.dependencies.finish()));
        let unmatched = self.session.selection.warnings();
        let redaction = self.session.redaction.iter().filter(|_| self.held.is_none());
        let unmet = redaction.flat_map(Redaction::unmet);
        let unmet = unmet.map(|name| Warning::NothingRedacted { name: name.to_owned() });
        unmatched.into_iter().chain(unmet).map(Recorded::Warning).for_each(&mut *self.sink);
        let Some(run) = self.held.as_ref().and_then(|held| held.first()) else { return Ok(()) };
        let has_failed = matches!(run.behaviour.exit, Exit::Code(1..))
            && (run.stderr.length > 0 || run.behaviour.stdout.text().contains("[ERROR]"));
        let mut cause = (self.session.selection.why_nothing_was_traced()).unwrap_or_else(|| {
            self.session.probes.why_nothing_was_traced(&self.session.catalogue, has_failed)
        });
        let mut said = [&run.stderr].into_iter().chain(outputs).map(last_words);
        if let Some(lines) = said.find(|lines| !lines.is_empty()) {
            cause += &format!("\nthe program's last words were:\n  {}", lines.join("\n  "));
        }
        Err(Error::NothingTraced { cause })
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
