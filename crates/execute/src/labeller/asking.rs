//! Asks a reference, a checker or a model about one run, or about all of a store's in parallel.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use runsayer_job::labels::{self, LabelCounts};
use runsayer_job::{Error, NameList, Observer, Warning};
use runsayer_record::Case;
use runsayer_store::{Entry, InputSource, Recording, RecordingId, Store};
use runsayer_trace::{Behaviour, Exit, Output, Split, Verdict, mask};

use super::checker::Checker;
use super::command::{
    LabellerAnswer, LabellerCommand, LabellerKind, Launcher, refuse_if_broken, words,
};
use super::model::ModelLabeller;
use super::part_reference::{PartReference, is_closed_early};
use super::reference::Reference;
use super::responses::ReferenceResponses;
use crate::inputs::case_of;
use crate::parts::{of_latest_split, plain};
use crate::{Relocation, plan};

/// A labeller, with the runs of a store that it can be asked about.
pub struct StoreLabeller<'l> {
    command: &'l LabellerCommand,
    observer: &'l dyn Observer,
    pub entries: Vec<Entry>,
    recordings: BTreeMap<RecordingId, (Recording, Arc<ProgramLabeller>)>,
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
        let entries = of_latest_split(store, store.entries()?)?;
        let mut recordings =
            Relocation { working_folder: &command.folder }.recordings(store, &entries)?;
        let launcher = Launcher::of(command, recordings.values())?;
        let has_inputs =
            |recording: &Recording| recording.inputs.is_some() || recording.capture.split.is_some();
        if recordings.values().any(has_inputs) {
            recordings.retain(|_, recording| has_inputs(recording));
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

        // A whole program is run once for the parts of all the recordings of one command.
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for entry in entries {
            let Recording { program, inputs, capture, .. } = &recordings[&entry.recording];
            let own = capture.split.is_none().then_some(entry.recording);
            groups
                .entry((own, program, inputs.as_ref().map(InputSource::path)))
                .or_default()
                .push(entry);
        }
        let (mut entries, mut labellers) = (Vec::new(), BTreeMap::new());
        for mut group in groups.into_values() {
            let ids = BTreeSet::from_iter(group.iter().map(|entry| entry.recording));
            let (latest, runs) =
                (&recordings[ids.last().expect("it has a run")], (store, &mut group[..]));
            let labeller = Arc::new(ProgramLabeller::with_launcher(
                command,
                launcher.clone(),
                latest,
                runs,
                observer,
            )?);
            labellers.extend(
                ids.iter().map(|id| (*id, (recordings[id].clone(), Arc::clone(&labeller)))),
            );
            entries.append(&mut group);
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self { command, observer, entries, recordings: labellers, others })
    }

    fn read(&self, store: &Store, entry: &Entry) -> Result<StoredRun, Error> {
        let case = match self.command.kind {
            // The input's own file may have secrets, and a model may be someone else's.
            LabellerKind::Model(_) => Case { input: store.input(entry)?, ..Case::default() },
            _ => case_of(store, entry, &self.recordings[&entry.recording].0, &self.command.folder)?,
        };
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

    /// Lets a function that is the reference make all of its calls in one go.
    fn prepare(&self, store: &Store) -> Result<(), Error> {
        for (&id, (_, labeller)) in &self.recordings {
            let Some(function) = labeller.function() else { continue };
            let own = self.entries.iter().filter(|entry| entry.recording == id);
            let runs = Vec::from_iter(own.filter_map(|entry| self.read(store, entry).ok()));
            let runs = Vec::from_iter(runs.iter().map(|run| (run.case.clone(), &run.behaviour)));
            function.prepare(&runs, self.observer.stop())?;
        }
        Ok(())
    }

    /// The first error ends the work. After Ctrl-C, the answers so far are returned.
    pub fn ask_all(&self, store: &mut Store) -> Result<Vec<(&Entry, LabellerAnswer)>, Error> {
        let jobs = plan::jobs(self.command.jobs)?.min(self.entries.len());
        tracing::debug!(runs = self.entries.len(), jobs, "asking the labeller");
        self.observer.start("labelling", Some(self.entries.len()));
        let stop = self.observer.stop();
        self.prepare(store)?;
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
            _ => Ok(()),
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
            match (self.command.label_for(entry.subject(), answer), &answer.verdict) {
                (Some(label), _) => labels.push((*entry, label)),
                (None, Err(cause)) => unanswered.add(&entry.name, cause),
                (None, Ok(_)) => {}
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
                (None, LabellerKind::Model(_)) => "read its reasons in `runsayer runs`",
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

/// So many calls show whether a command reads them.
const MOST_CALLS_TRIED: usize = 12;

/// A few calls as a command gets them, with as many different behaviours as there are.
fn varied_calls(store: &Store, entries: &[Entry]) -> Vec<Case> {
    let mut seen = HashSet::new();
    let (first, repeats): (Vec<_>, Vec<_>) =
        entries.iter().partition(|entry| seen.insert(entry.behaviour));
    let case = |entry: &Entry| {
        let input = store.input(entry).ok().filter(|input| !mask::stands_for_a_secret_in(input))?;
        let (name, provenance) = (entry.name.clone(), entry.provenance.clone());
        Some(plain::case(&Case { name, input, provenance, ..Case::default() }))
    };
    first.into_iter().chain(repeats).filter_map(case).take(MOST_CALLS_TRIED).collect()
}

/// Gives verdicts on runs like those of one recording.
pub struct ProgramLabeller {
    method: LabellingMethod,
    split: Option<Split>,
}

enum LabellingMethod {
    Reference(Box<Reference>),
    PartReference(Box<PartReference>),
    Responses(ReferenceResponses),
    Checker(Checker),
    Model(ModelLabeller),
}

impl ProgramLabeller {
    /// `runs` are those of the recording's program, with their store.
    pub fn new(
        command: &LabellerCommand,
        recording: &Recording,
        runs: (&Store, &mut [Entry]),
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        Self::with_launcher(command, Launcher::of(command, [recording])?, recording, runs, observer)
    }

    fn with_launcher(
        command: &LabellerCommand,
        launcher: Launcher,
        recording: &Recording,
        runs: (&Store, &mut [Entry]),
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (words, split) = (words(&command.command)?, recording.capture.split.clone());
        let options = match &command.kind {
            LabellerKind::Reference(options) => options,
            LabellerKind::Checker => {
                let method = LabellingMethod::Checker(Checker { words, launcher });
                return Ok(Self { method, split });
            }
            &LabellerKind::Model(format) => {
                let method = LabellingMethod::Model(ModelLabeller { words, launcher, format });
                return Ok(Self { method, split });
            }
        };
        if let Some(responses) =
            ReferenceResponses::new(command, recording, (runs.0, runs.1), options, observer)?
        {
            return Ok(Self { method: LabellingMethod::Responses(responses), split });
        }
        let comparison = options.over(recording)?;
        let (store, entries) = runs;
        let of_parts = (split.as_ref())
            .map(|_| PartReference::new(command, (store, entries), comparison.clone(), observer));
        let method = match of_parts.transpose()?.flatten() {
            Some(reference) => LabellingMethod::PartReference(reference.into()),
            None => {
                let reference = Reference::new(&words, launcher, recording, comparison)?;
                if split.is_some() {
                    reference
                        .refuse_if_it_ignores(&varied_calls(store, entries), observer.stop())?;
                }
                LabellingMethod::Reference(reference.into())
            }
        };
        Ok(Self { method, split })
    }

    fn function(&self) -> Option<&PartReference> {
        let LabellingMethod::PartReference(reference) = &self.method else { return None };
        reference.is_function().then_some(reference)
    }

    /// False for a whole program, which knows only the parts of its own work.
    pub fn takes_new_inputs(&self) -> bool {
        !matches!(self.method, LabellingMethod::PartReference(_)) || self.function().is_some()
    }

    /// `stderr` tells which error the run ended with, where that is known.
    pub fn ask(
        &self,
        case: &Case,
        behaviour: &Behaviour,
        stderr: Option<&Output>,
        stop: &AtomicBool,
    ) -> Result<LabellerAnswer, Error> {
        let is_a_call = matches!(self.split, Some(Split::Calls(_)));
        let untyped = is_a_call.then(|| (plain::case(case), plain::behaviour(behaviour)));
        let shown =
            untyped.as_ref().map_or((case, behaviour), |(case, behaviour)| (case, behaviour));
        match &self.method {
            LabellingMethod::Model(model) => model.ask(shown.0, shown.1, stop),
            _ if is_a_call
                && self.takes_new_inputs()
                && mask::stands_for_a_secret_in(&case.input) =>
            {
                Ok(LabellerAnswer::none(
                    "an argument had a secret, which was not stored; give a whole command that makes \
                 the calls",
                ))
            }
            LabellingMethod::PartReference(_) | LabellingMethod::Reference(_)
                if is_a_call && self.takes_new_inputs() && is_closed_early(behaviour) =>
            {
                Ok(LabellerAnswer::none(
                    "its caller closed the generator early, and the reference would run to the \
                     end; give a whole command that makes the calls",
                ))
            }
            LabellingMethod::PartReference(reference) => reference.check(case, behaviour, stop),
            LabellingMethod::Reference(reference) => {
                reference.check(shown.0, shown.1, stderr, stop)
            }
            LabellingMethod::Responses(responses) => Ok(responses.check(&case.name, behaviour)),
            LabellingMethod::Checker(checker) => checker.check(shown.0, shown.1, stop),
        }
    }
}
