//! Whoever gives the labels, and how many are left to ask for.

use std::time::{Duration, Instant};

use runsayer_analysis::labelling::SuggestedRun;
use runsayer_execute::inputs::case_of;
use runsayer_execute::labeller::{
    LabellerAnswer, LabellerCommand, ProgramLabeller, Unanswered, refuse_if_broken,
};
use runsayer_job::{Error, Observer, runs};
use runsayer_learn::LabelQuestion;
use runsayer_record::Case;
use runsayer_store::{Entry, Label, Mark, Origin, Store};
use runsayer_trace::{Behaviour, Verdict};

use super::runner::InputRunner;
use super::seeds::{RefineOptions, SeedRuns};

/// A labeller that complains of this many inputs before it accepts any is taken to be broken.
const MOST_COMPLAINTS: usize = 6;

/// Who is asked for labels.
pub enum LabelSource<'l> {
    Program(LabellerCommand),
    /// With their name. An answer of None means that they have had enough.
    Person(Option<String>, &'l mut dyn FnMut(&SuggestedRun) -> Option<Mark>),
    Nobody,
}

/// Asks for labels while the budget and the time last, and saves them.
pub(super) struct BudgetedLabeller<'t, 'l> {
    source: LabelSource<'l>,
    /// Some if the source is a program.
    program: Option<ProgramLabeller>,
    origin: Origin,
    seeds: &'t SeedRuns,
    store: &'t Store,
    observer: &'t dyn Observer,
    pub time: TimeBudget,
    left: usize,
    labelled: Vec<String>,
    complains_of_example: Option<bool>,
    /// Whether the labeller has given a verdict without a complaint. Until then its answers wait.
    has_answered: bool,
    doubtful: Vec<(String, LabellerAnswer)>,
    unanswered: Unanswered,
    has_given_verdict: bool,
}

impl<'t, 'l> BudgetedLabeller<'t, 'l> {
    pub fn new(
        source: LabelSource<'l>,
        seeds: &'t SeedRuns,
        request: &RefineOptions,
        store: &'t Store,
        observer: &'t dyn Observer,
    ) -> Result<Self, Error> {
        let (program, origin) = match &source {
            LabelSource::Program(command) => {
                let runs = (store, &mut seeds.entries.clone()[..]);
                let program = ProgramLabeller::new(command, &seeds.recording, runs, observer)?;
                if !program.takes_new_inputs() {
                    return Err(Error::usage(
                        "a whole command knows only the calls that it makes itself; for new ones, \
                         give a MODULE:FUNCTION, or a command that prints one call's result",
                    ));
                }
                (Some(program), command.origin())
            }
            _ => (None, Origin::Person),
        };
        let left = if matches!(source, LabelSource::Nobody) { 0 } else { request.budget };
        Ok(Self {
            source,
            program,
            origin,
            seeds,
            store,
            observer,
            time: TimeBudget::new(request.time),
            left,
            labelled: Vec::new(),
            complains_of_example: None,
            has_answered: false,
            doubtful: Vec::new(),
            unanswered: Unanswered::default(),
            has_given_verdict: false,
        })
    }

    /// How many more questions may be asked.
    pub fn left(&mut self) -> usize {
        if self.left > 0 && self.time.is_over() { 0 } else { self.left }
    }

    /// Gives what to learn of the run. What `runner` has not yet saved is saved with the label.
    pub fn ask(
        &mut self,
        name: &str,
        question: LabelQuestion,
        mut runner: Option<&mut InputRunner>,
    ) -> Result<Option<Verdict>, Error> {
        let unsaved = runner.as_ref().and_then(|runner| runner.unsaved(name));
        let mut save_runs = || runner.as_mut().map_or(Ok(()), |runner| runner.save());
        if let LabelSource::Person(_, answer) = &mut self.source {
            save_runs()?;
            let shown = SuggestedRun::about(runs::find(self.store, name)?, question, self.store)?;
            let mark = self.time.paused(|| answer(&shown));
            self.left = if mark.is_some() { self.left - 1 } else { 0 };
            mark.into_iter().try_for_each(|mark| self.save(name, mark, None))?;
            return Ok(mark.and_then(Mark::verdict));
        }
        let answer = self.ask_program(name, unsaved)?;
        if self.origin == Origin::Reference
            && answer.verdict != Ok(Verdict::Pass)
            && runs::named(&self.seeds.entries, name).is_none_or(Entry::is_generated)
            && answer.complaint.is_some()
            && !self.are_complaints_failures()?
        {
            save_runs()?;
            if let Err(cause) = &answer.verdict {
                self.unanswered.add(name, cause);
            }
            let note = answer.complaint.map(|said| format!("it refused this input: {said}"));
            self.save(name, Mark::Skip, note)?;
            // It is not the failure that is being learned.
            return Ok(Some(Verdict::Pass));
        }
        let verdict = answer.verdict.clone().ok();
        self.doubtful.push((name.to_owned(), answer));
        // It may only be that the inputs which were made are not valid.
        if !self.has_answered && self.doubtful.len() == MOST_COMPLAINTS && self.left > 0 {
            self.ask_program(&self.seeds.example.name, None)?;
        }
        if !self.has_answered {
            let is_broken = self.doubtful.len() == MOST_COMPLAINTS;
            return if is_broken { Err(self.broken()) } else { Ok(verdict) };
        }
        save_runs()?;
        for (name, answer) in std::mem::take(&mut self.doubtful) {
            match answer.verdict {
                Ok(verdict) => self.save(&name, verdict.into(), None)?,
                Err(cause) => self.unanswered.add(&name, &cause),
            }
        }
        Ok(verdict)
    }

    /// Every call of the labeller counts against the budget.
    fn ask_program(
        &mut self,
        name: &str,
        unsaved: Option<(Case, Behaviour)>,
    ) -> Result<LabellerAnswer, Error> {
        let Some(program) = &self.program else {
            return Ok(LabellerAnswer::none("nobody was asked"));
        };
        let stored = || {
            let seed = runs::named(&self.seeds.entries, name).cloned();
            let entry = seed.map_or_else(|| runs::find(self.store, name), Ok)?;
            let recording = self.store.recording(entry.recording)?;
            let case = case_of(self.store, &entry, &recording, &self.seeds.plan.setup.folder)?;
            Ok::<_, Error>((case, self.store.behaviour(&entry)?, Some(self.store.stderr(&entry)?)))
        };
        let (case, behaviour, stderr) =
            unsaved.map_or_else(stored, |(case, behaviour)| Ok((case, behaviour, None)))?;
        let answer = program.ask(&case, &behaviour, stderr.as_ref(), self.observer.stop())?;
        // The signal that stopped us may have reached the labeller too.
        if self.observer.is_stopped() {
            return Err(runsayer_record::Error::Interrupted.into());
        }
        self.left -= 1;
        self.has_answered |= answer.is_sound();
        Ok(answer)
    }

    /// A labeller that breaks down on a generated input most likely finds it invalid, unless that is
    /// also what it does with the user's own failing input.
    fn are_complaints_failures(&mut self) -> Result<bool, Error> {
        let example = &self.seeds.example;
        if self.complains_of_example.is_none()
            && self.left > 0
            && example.verdict() == Some(Verdict::Fail)
        {
            self.complains_of_example =
                Some(self.ask_program(&example.name, None)?.complaint.is_some());
        }
        Ok(self.complains_of_example.unwrap_or(true))
    }

    fn broken(&self) -> Error {
        refuse_if_broken(self.origin.name(), &self.doubtful).err().unwrap_or_else(|| {
            let cause = self.doubtful.iter().find_map(|(_, answer)| answer.verdict.clone().err());
            Error::usage(format!("no run got a label: {}", cause.unwrap_or_default()))
        })
    }

    fn save(&mut self, name: &str, mark: Mark, note: Option<String>) -> Result<(), Error> {
        let subject = runs::find(self.store, name)?.subject();
        let label = match &self.source {
            LabelSource::Program(command) => command.label(subject, mark),
            LabelSource::Person(by, _) => {
                Label { by: by.clone(), ..Label::new(subject, mark, self.origin) }
            }
            LabelSource::Nobody => return Ok(()),
        };
        self.store.add_labels([(name, &Label { note, ..label })])?;
        self.labelled.push(name.to_owned());
        self.has_given_verdict |= mark.verdict().is_some();
        Ok(())
    }

    /// After Ctrl-C, says what is kept.
    pub fn explain_stop(&self, error: Error) -> Error {
        match error.kind() {
            runsayer_job::ErrorKind::Interrupted => {
                Error::Interrupted { kept: format!("labels kept: {}", self.labelled.len()) }
            }
            _ => error,
        }
    }

    /// The runs that got a label.
    pub fn finish(self) -> Result<Vec<Entry>, Error> {
        if !self.doubtful.is_empty() {
            return Err(self.broken());
        }
        if let Some(error) = self.unanswered.as_error().filter(|_| !self.has_given_verdict) {
            return Err(error);
        }
        self.unanswered.warn(self.observer);
        self.labelled.iter().map(|name| runs::find(self.store, name)).collect()
    }
}

/// The time that refining may take.
pub(super) struct TimeBudget {
    allowed: Duration,
    end: Instant,
    /// Whether something was left undone for lack of time.
    pub ran_out: bool,
}

impl TimeBudget {
    pub fn new(allowed: Duration) -> Self {
        Self { allowed, end: Instant::now() + allowed, ran_out: false }
    }

    pub fn is_over(&mut self) -> bool {
        let is_over = Instant::now() >= self.end;
        self.ran_out |= is_over;
        is_over
    }

    /// For a step that starts now, and may take this share of all the time.
    pub fn deadline(&self, share: f64) -> Instant {
        self.end.min(Instant::now() + self.allowed.mul_f64(share))
    }

    /// A person's time does not count.
    pub fn paused<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = work();
        self.end += began.elapsed();
        result
    }
}
