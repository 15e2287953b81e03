//! Whoever gives the labels, and how many are left to ask for.

use std::sync::atomic::Ordering;

use runsayer_execute::inputs::stored_case;
use runsayer_execute::labeller::{
    LabellerAnswer, LabellerCommand, ProgramLabeller, Unanswered, refuse_if_broken,
};
use runsayer_job::{Error, Observer, runs};
use runsayer_learn::Question;
use runsayer_record::Case;
use runsayer_store::{Entry, Label, Mark, Origin, Store};
use runsayer_trace::{Behaviour, Verdict};

use super::Request;
use super::clock::Clock;
use super::lineage::Lineage;
use super::nursery::Nursery;
use crate::next::Suggestion;

/// A helper that complains of this many inputs before it accepts any is taken to be broken.
const MOST_COMPLAINTS: usize = 6;

pub enum Labeller<'l> {
    Program(LabellerCommand),
    /// With their name. An answer of None means that they have had enough.
    Person(Option<String>, &'l mut dyn FnMut(&Suggestion) -> Option<Mark>),
    Nobody,
}

enum Source<'s> {
    Program(ProgramLabeller, Box<LabellerCommand>),
    Person(&'s mut dyn FnMut(&Suggestion) -> Option<Mark>),
    Nobody,
}

pub(super) struct Teacher<'t, 'l> {
    source: Source<'l>,
    origin: Origin,
    by: Option<String>,
    lineage: &'t Lineage,
    store: &'t Store,
    observer: &'t dyn Observer,
    pub clock: Clock,
    left: usize,
    labelled: Vec<String>,
    complains_of_model: Option<bool>,
    /// Whether the helper has given a verdict without a complaint. Until then its answers wait.
    has_answered: bool,
    doubtful: Vec<(String, LabellerAnswer)>,
    unanswered: Unanswered,
    has_given_verdict: bool,
}

impl<'t, 'l> Teacher<'t, 'l> {
    pub fn new(
        labeller: Labeller<'l>,
        lineage: &'t Lineage,
        request: &Request,
        store: &'t Store,
        observer: &'t dyn Observer,
    ) -> Result<Self, Error> {
        let (source, by) = match labeller {
            Labeller::Program(command) => (
                Source::Program(
                    ProgramLabeller::new(&command, &lineage.recording)?,
                    command.into(),
                ),
                None,
            ),
            Labeller::Person(by, answer) => (Source::Person(answer), by),
            Labeller::Nobody => (Source::Nobody, None),
        };
        let left = if matches!(source, Source::Nobody) { 0 } else { request.budget };
        let origin = if let Source::Program(_, command) = &source {
            command.origin()
        } else {
            Origin::Person
        };
        Ok(Self {
            source,
            origin,
            by,
            lineage,
            store,
            observer,
            clock: Clock::new(request.time),
            left,
            labelled: Vec::new(),
            complains_of_model: None,
            has_answered: false,
            doubtful: Vec::new(),
            unanswered: Unanswered::default(),
            has_given_verdict: false,
        })
    }

    /// How many more questions may be asked.
    pub fn left(&mut self) -> usize {
        if self.left > 0 && self.clock.is_over() { 0 } else { self.left }
    }

    /// Gives what to learn of the run. What `nursery` has not yet saved is saved with the label.
    pub fn ask(
        &mut self,
        name: &str,
        question: Question,
        mut nursery: Option<&mut Nursery>,
    ) -> Result<Option<Verdict>, Error> {
        let unsaved = nursery.as_ref().and_then(|it| it.unsaved(name));
        let mut save_runs = || nursery.as_mut().map_or(Ok(()), |it| it.save());
        if let Source::Person(answer) = &mut self.source {
            save_runs()?;
            let shown = Suggestion::about(runs::find(self.store, name)?, question, self.store)?;
            let mark = self.clock.paused(|| answer(&shown));
            self.left = if mark.is_some() { self.left - 1 } else { 0 };
            mark.into_iter().try_for_each(|mark| self.save(name, mark, None))?;
            return Ok(mark.and_then(Mark::verdict));
        }
        let answer = self.examine(name, unsaved)?;
        if self.origin == Origin::Reference
            && answer.verdict != Ok(Verdict::Pass)
            && runs::named(&self.lineage.entries, name).is_none_or(Entry::is_generated)
            && answer.complaint.is_some()
            && !self.are_complaints_failures()?
        {
            save_runs()?;
            if let Err(cause) = &answer.verdict {
                self.unanswered.add(name, cause);
            }
            self.save(
                name,
                Mark::Skip,
                answer.complaint.map(|it| format!("it refused this input: {it}")),
            )?;
            // It is not the failure that is being learned.
            return Ok(Some(Verdict::Pass));
        }
        let verdict = answer.verdict.clone().ok();
        self.doubtful.push((name.to_owned(), answer));
        // It may only be that the inputs which were made are not valid.
        if !self.has_answered && self.doubtful.len() == MOST_COMPLAINTS && self.left > 0 {
            self.examine(&self.lineage.model.name, None)?;
        }
        if !self.has_answered {
            return if self.doubtful.len() == MOST_COMPLAINTS {
                Err(self.broken())
            } else {
                Ok(verdict)
            };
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

    /// Every call of the helper counts against the budget.
    fn examine(
        &mut self,
        name: &str,
        unsaved: Option<(Case, Behaviour)>,
    ) -> Result<LabellerAnswer, Error> {
        let Source::Program(examiner, _) = &self.source else {
            return Ok(LabellerAnswer::none("nobody was asked"));
        };
        let stored = || {
            let entry = runs::find(self.store, name)?;
            let (input, recording) =
                (self.store.input(&entry)?, self.store.recording(entry.recording)?);
            Ok::<_, Error>((
                stored_case(
                    (name, &entry.provenance),
                    input,
                    &recording,
                    &self.lineage.plan.setup.folder,
                )?,
                self.store.behaviour(&entry)?,
                Some(self.store.stderr(&entry)?),
            ))
        };
        let (case, behaviour, stderr) =
            unsaved.map_or_else(stored, |(case, behaviour)| Ok((case, behaviour, None)))?;
        let answer = examiner.ask(&case, &behaviour, stderr.as_ref(), self.observer.stop())?;
        // The signal that stopped us may have reached the helper too.
        if self.observer.stop().load(Ordering::Relaxed) {
            return Err(runsayer_record::Error::Interrupted.into());
        }
        self.left -= 1;
        self.has_answered |= answer.is_sound();
        Ok(answer)
    }

    /// A helper that breaks down on a made-up input most likely finds it invalid, unless that is
    /// also what it does with the user's own failing input.
    fn are_complaints_failures(&mut self) -> Result<bool, Error> {
        let model = &self.lineage.model;
        if self.complains_of_model.is_none()
            && self.left > 0
            && model.verdict() == Some(Verdict::Fail)
        {
            self.complains_of_model = Some(self.examine(&model.name, None)?.complaint.is_some());
        }
        Ok(self.complains_of_model.unwrap_or(true))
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
            Source::Program(_, command) => command.label(subject, mark),
            _ => Label { by: self.by.clone(), ..Label::new(subject, mark, Origin::Person) },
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
