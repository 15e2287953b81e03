//! Asks a reference or a checker about one run, or about all of a store's in parallel.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use runsayer_job::labels::{self, LabelCounts};
use runsayer_job::{Error, NameList, Observer, Warning};
use runsayer_record::Case;
use runsayer_store::{Entry, Recording, RecordingId, Store};
use runsayer_trace::{Behaviour, Exit, Output, Verdict};

use super::checker::Checker;
use super::command::{
    LabellerAnswer, LabellerCommand, LabellerKind, Launcher, refuse_if_broken, words,
};
use super::reference::Reference;
use crate::inputs::case_of;
use crate::{Relocation, plan};

/// A labeller, with the runs of a store that it can be asked about.
pub struct StoreLabeller<'l> {
    command: &'l LabellerCommand,
    observer: &'l dyn Observer,
    pub entries: Vec<Entry>,
    recordings: BTreeMap<RecordingId, (Recording, ProgramLabeller)>,
    /// The names of the runs that have no input.
    others: Vec<String>,
}

/// What a labeller needs to know of a stored run.
struct StoredRun {
    case: Case,
    behaviour: Behaviour,
    /// Of a run that ended with an error.
    stderr: Option<Output>,
}

impl<'l> StoreLabeller<'l> {
    /// Takes the runs of inputs; in a store that has none, the run of a single command.
    pub fn new(
        store: &Store,
        command: &'l LabellerCommand,
        observer: &'l dyn Observer,
    ) -> Result<Self, Error> {
        let entries = store.entries()?;
        let mut recordings =
            Relocation { working_folder: &command.folder }.recordings(store, &entries)?;
        let launcher = Launcher::of(command, recordings.values())?;
        if recordings.values().any(|recording| recording.inputs.is_some()) {
            recordings.retain(|_, recording| recording.inputs.is_some());
        }
        let (entries, others): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| {
            recordings.contains_key(&entry.recording)
                && !matches!(entry.exit, Exit::Test(_) | Exit::Interrupted)
        });
        if entries.is_empty() {
            return Err(Error::usage(
                "no run in the store has an input for another program; record with --inputs",
            ));
        }
        let others = others.into_iter().map(|entry| entry.name).collect();

        let with_labeller = |(id, recording)| {
            let labeller = ProgramLabeller::with_launcher(command, launcher.clone(), &recording)?;
            Ok((id, (recording, labeller)))
        };
        let recordings = recordings.into_iter().map(with_labeller).collect::<Result<_, Error>>()?;
        Ok(Self { command, observer, entries, recordings, others })
    }

    fn read(&self, store: &Store, entry: &Entry) -> Result<StoredRun, Error> {
        let case =
            case_of(store, entry, &self.recordings[&entry.recording].0, &self.command.folder)?;
        let stderr = (entry.exit != Exit::Code(0)).then(|| store.stderr(entry)).transpose()?;
        Ok(StoredRun { case, behaviour: store.behaviour(entry)?, stderr })
    }

    fn ask_about(
        &self,
        entry: &Entry,
        run: Result<StoredRun, Error>,
    ) -> Result<LabellerAnswer, Error> {
        let (_, labeller) = &self.recordings[&entry.recording];
        match run {
            Ok(run) => {
                labeller.ask(&run.case, &run.behaviour, run.stderr.as_ref(), self.observer.stop())
            }
            Err(damage) => Ok(LabellerAnswer::none(damage.to_string())),
        }
    }

    pub fn ask(&self, store: &Store, entry: &Entry) -> Result<LabellerAnswer, Error> {
        self.ask_about(entry, self.read(store, entry))
    }

    /// The first error ends the work. After Ctrl-C, the answers so far are returned.
    pub fn ask_all(&self, store: &mut Store) -> Result<Vec<(&Entry, LabellerAnswer)>, Error> {
        let jobs = plan::jobs(self.command.jobs)?.min(self.entries.len());
        tracing::debug!(runs = self.entries.len(), jobs, "asking the labeller");
        self.observer.start("labelling", Some(self.entries.len()));
        let stop = self.observer.stop();
        let questions = self.entries.iter().map(move |entry| (entry, self.read(store, entry)));
        let questions = Mutex::new(questions);
        let work = || {
            let mut answers = Vec::new();
            while let Some((entry, run)) = questions.lock().ok().and_then(|mut rest| rest.next()) {
                match self.ask_about(entry, run) {
                    // The signal that stopped us may have reached the labeller too.
                    _ if stop.load(Ordering::Relaxed) => break,
                    Ok(answer) => answers.push((entry, answer)),
                    Err(error) => {
                        stop.store(true, Ordering::Relaxed);
                        return Err(error);
                    }
                }
                self.observer.advance();
            }
            Ok(answers)
        };
        let shares = thread::scope(|scope| {
            let workers: Vec<_> = (0..jobs).map(|_| scope.spawn(work)).collect();
            let shares =
                workers.into_iter().map(|worker| worker.join().expect("a worker does not panic"));
            shares.collect::<Result<Vec<_>, _>>()
        })?;
        let mut answers: Vec<_> = shares.into_iter().flatten().collect();
        answers.sort_by_key(|&(entry, _)| &entry.name);
        Ok(answers)
    }

    /// What it says of the wanted runs. Nothing is saved.
    pub fn verdicts(
        mut self,
        store: &mut Store,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<BTreeMap<String, Verdict>, Error> {
        self.entries.retain(|entry| is_wanted(&entry.name));
        let answers = self.ask_all(store)?;
        self.refuse_broken_reference(&answers)?;
        let (mut verdicts, mut unanswered) = (BTreeMap::new(), Unanswered::default());
        for (entry, answer) in answers {
            match answer.verdict {
                Ok(verdict) => _ = verdicts.insert(entry.name.clone(), verdict),
                Err(cause) => unanswered.add(&entry.name, &cause),
            }
        }
        if self.observer.is_stopped() {
            return Err(Error::Interrupted { kept: "the store's runs and labels are kept".into() });
        }
        unanswered.warn(self.observer);
        Ok(verdicts)
    }

    fn refuse_broken_reference(&self, answers: &[(&Entry, LabellerAnswer)]) -> Result<(), Error> {
        match self.command.kind {
            LabellerKind::Reference(_) => refuse_if_broken("reference", answers),
            LabellerKind::Checker => Ok(()),
        }
    }

    /// Saves the answers as labels.
    pub fn save(
        &self,
        store: &Store,
        answers: &[(&Entry, LabellerAnswer)],
    ) -> Result<LabelCounts, Error> {
        self.refuse_broken_reference(answers)?;
        let (mut labels, mut unanswered) = (Vec::new(), Unanswered::default());
        for (entry, answer) in answers {
            match &answer.verdict {
                Ok(verdict) => {
                    labels.push((*entry, self.command.label(entry.subject(), (*verdict).into())))
                }
                Err(cause) => unanswered.add(&entry.name, cause),
            }
        }
        let is_interrupted = self.observer.is_stopped();
        if let Some(error) = unanswered.as_error().filter(|_| labels.is_empty() && !is_interrupted)
        {
            return Err(error);
        }
        for name in &self.others {
            unanswered.add(name, "there is no input to give the command");
        }
        let left_out = unanswered.count();
        unanswered.warn(self.observer);
        let labelled = labels::save(store, &labels, left_out, self.observer)?;
        if is_interrupted {
            return Err(Error::Interrupted { kept: format!("labels kept: {}", labels.len()) });
        }
        if labelled.fail > 1 && labelled.pass == 0 {
            let mut judged = answers.iter().filter(|(_, answer)| answer.verdict.is_ok());
            let complaint = judged.find_map(|(_, answer)| answer.complaint.as_ref());
            let hint = match (complaint, &self.command.kind) {
                (Some(complaint), _) => &format!("the command said: {complaint}"),
                (None, LabellerKind::Checker) => "the checker must exit 0 for a run that is right",
                _ => {
                    "if the outputs differ only in a time or in rounding, add --scrub or --tolerance"
                }
            };
            self.observer.warn(&Warning::EveryRunFails { hint: hint.into() });
        }
        Ok(labelled)
    }
}

/// An error's message may differ for every run.
const MOST_CAUSES_SHOWN: usize = 5;

/// The names of the runs that a labeller gave no verdict on, by cause.
#[derive(Default)]
pub struct Unanswered(BTreeMap<String, Vec<String>>);

impl Unanswered {
    pub fn add(&mut self, name: &str, cause: &str) {
        self.0.entry(cause.to_owned()).or_default().push(name.to_owned());
    }

    fn count(&self) -> usize {
        self.0.values().map(Vec::len).sum()
    }

    /// For a command that gave no run a verdict. None if it was never asked.
    pub fn as_error(&self) -> Option<Error> {
        let (cause, _) = self.0.iter().max_by_key(|(_, names)| names.len())?;
        Some(Error::usage(format!("no run got a label: {cause}")))
    }

    /// The commonest causes come first.
    pub fn warn(self, observer: &dyn Observer) {
        let mut causes = Vec::from_iter(self.0);
        causes.sort_by_key(|(_, names)| std::cmp::Reverse(names.len()));
        if causes.len() > MOST_CAUSES_SHOWN + 1 {
            let rest = causes.split_off(MOST_CAUSES_SHOWN);
            let cause = format!("there were {} further causes, such as: {}", rest.len(), rest[0].0);
            causes.push((cause, rest.into_iter().flat_map(|(_, names)| names).collect()));
        }
        for (cause, names) in causes {
            observer.warn(&Warning::NotLabelled { runs: NameList(names), cause });
        }
    }
}

/// Gives verdicts on runs like those of one recording.
pub struct ProgramLabeller(LabellingMethod);

enum LabellingMethod {
    Reference(Box<Reference>),
    Checker(Checker),
}

impl ProgramLabeller {
    pub fn new(command: &LabellerCommand, recording: &Recording) -> Result<Self, Error> {
        Self::with_launcher(command, Launcher::of(command, [recording])?, recording)
    }

    fn with_launcher(
        command: &LabellerCommand,
        launcher: Launcher,
        recording: &Recording,
    ) -> Result<Self, Error> {
        let words = words(&command.command)?;
        Ok(Self(match &command.kind {
            LabellerKind::Reference(options) => {
                let reference = Reference::new(&words, launcher, recording, options)?;
                LabellingMethod::Reference(reference.into())
            }
            LabellerKind::Checker => LabellingMethod::Checker(Checker { words, launcher }),
        }))
    }

    /// `stderr` tells which error the run ended with, where that is known.
    pub fn ask(
        &self,
        case: &Case,
        behaviour: &Behaviour,
        stderr: Option<&Output>,
        stop: &AtomicBool,
    ) -> Result<LabellerAnswer, Error> {
        match &self.0 {
            LabellingMethod::Reference(reference) => reference.check(case, behaviour, stderr, stop),
            LabellingMethod::Checker(checker) => checker.check(case, behaviour, stop),
        }
    }
}
