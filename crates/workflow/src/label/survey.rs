//! Asks another program about every run, in parallel.

use std::collections::BTreeMap;

use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::thread;

use runsayer_store::{Entry, Label, Origin, Recording, RecordingId, Store};
use runsayer_trace::Exit;

use super::helper::{Answer, Launcher, Question};
use super::{Helper, Labelled, Remarks, Unanswered, batch};
use crate::inputs::stored_case;
use crate::record::{self, Relocation};
use crate::{Error, Observer, Warning};

/// The runs that a helper is asked about.
pub(super) struct Survey<'h> {
    helper: &'h Helper,
    pub observer: &'h dyn Observer,
    pub launcher: Launcher,
    pub entries: Vec<Entry>,
    pub recordings: BTreeMap<RecordingId, Recording>,
    others: Vec<String>,
}

impl<'h> Survey<'h> {
    /// Takes the runs of inputs; in a store that has none, the run of a single command.
    pub fn new(
        store: &Store,
        helper: &'h Helper,
        observer: &'h dyn Observer,
    ) -> Result<Self, Error> {
        let entries = store.entries()?;
        let mut recordings =
            Relocation { working_folder: &helper.folder }.recordings(store, &entries)?;
        let launcher = Launcher::of(helper, recordings.values())?;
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

        Ok(Self { helper, observer, launcher, entries, recordings, others })
    }

    pub fn question(&self, store: &Store, entry: &Entry) -> Result<Question, Error> {
        let recording = &self.recordings[&entry.recording];
        let case = stored_case(
            (&entry.name, &entry.provenance),
            store.input(entry)?,
            recording,
            self.launcher.folder(),
        )?;
        let stderr = (entry.exit != Exit::Code(0)).then(|| store.stderr(entry)).transpose()?;
        Ok(Question {
            recording: entry.recording,
            case,
            behaviour: store.behaviour(entry)?,
            stderr,
        })
    }

    /// The first error ends the work. After Ctrl-C, the answers so far are returned.
    pub fn ask(
        &self,
        store: &mut Store,
        ask: impl Fn(&Question) -> Result<Answer, Error> + Sync,
    ) -> Result<Vec<(&Entry, Answer)>, Error> {
        let jobs = record::jobs(self.helper.jobs)?.min(self.entries.len());
        self.observer.start("labelling", Some(self.entries.len()));
        let stop = self.observer.stop();
        let questions = self.entries.iter().map(move |entry| (entry, self.question(store, entry)));
        let questions = Mutex::new(questions);
        let work = || {
            let mut answers = Vec::new();
            while let Some((entry, question)) = questions.lock().ok().and_then(|mut it| it.next()) {
                let answer =
                    question.map_or_else(|it| Ok(Answer::none(it.to_string())), |it| ask(&it));
                match answer {
                    // The signal that stopped us may have reached the helper too.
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
            let shares = workers.into_iter().map(|it| it.join().expect("a worker does not panic"));
            shares.collect::<Result<Vec<_>, _>>()
        })?;
        let mut answers: Vec<_> = shares.into_iter().flatten().collect();
        answers.sort_by_key(|&(entry, _)| &entry.name);
        Ok(answers)
    }

    /// `hint` is shown when there are several runs and all of them fail.
    pub fn save(
        &self,
        store: &Store,
        answers: &[(&Entry, Answer)],
        origin: Origin,
        hint: &str,
    ) -> Result<Labelled, Error> {
        let Remarks { by, note } = &self.helper.remarks;
        let by = by.clone().unwrap_or_else(|| crate::secrets::shown_command(&self.helper.command));
        let (mut labels, mut unanswered) = (Vec::new(), Unanswered::default());
        for (entry, answer) in answers {
            match &answer.verdict {
                Ok(verdict) => {
                    let label = Label::new(entry.subject(), (*verdict).into(), origin);
                    labels.push((
                        *entry,
                        Label { by: Some(by.clone()), note: note.clone(), ..label },
                    ));
                }
                Err(cause) => unanswered.add(&entry.name, cause),
            }
        }
        let is_interrupted = self.observer.stop().load(Ordering::Relaxed);
        if let Some(error) = unanswered.as_error().filter(|_| labels.is_empty() && !is_interrupted)
        {
            return Err(error);
        }
        for name in &self.others {
            unanswered.add(name, "there is no input to give the command");
        }
        let left_out = unanswered.count();
        unanswered.warn(self.observer);
        let labelled = batch::save(store, &labels, left_out, self.observer)?;
        if is_interrupted {
            return Err(Error::Interrupted { kept: format!("labels kept: {}", labels.len()) });
        }
        if labelled.fail > 1 && labelled.pass == 0 {
            let mut judged = answers.iter().filter(|(_, answer)| answer.verdict.is_ok());
            let complaint = judged.find_map(|(_, answer)| answer.complaint.as_ref());
            let hint = complaint.map_or(hint.to_owned(), |it| format!("the command said: {it}"));
            self.observer.warn(&Warning::EveryRunFails { hint });
        }
        Ok(labelled)
    }
}
