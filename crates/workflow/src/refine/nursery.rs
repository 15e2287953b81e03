//! Runs the inputs that were made, and saves those that are kept.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::time::Instant;

use rayon::prelude::*;
use runsayer_execute::inputs::stored_case;
use runsayer_execute::{RunWriter, StoppedRuns};
use runsayer_job::crash::{self, Crash};
use runsayer_job::{Error, Observer, Warning};
use runsayer_learn::{Code, Facts, Family, Selection};
use runsayer_record::{Case, RecordBatch, Recorded};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Behaviour, Digest, Exit, Provenance, Run};

use super::MADE;
use super::lineage::Lineage;
use crate::hints::FactReader;

/// What became of the inputs that were made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Trials {
    pub tried: usize,
    /// They timed out, or ended with an error that no failing run has.
    pub invalid: usize,
    pub kept: usize,
}

pub(super) struct Trial {
    pub run: Run,
    pub facts: Facts,
    pub crash: Option<u64>,
    pub is_valid: bool,
}

pub(super) struct Nursery<'n, 'r> {
    lineage: &'n Lineage,
    record: &'n mut RecordBatch<'r>,
    pub reader: FactReader<'n>,
    observer: &'n dyn Observer,
    sink: RunWriter<'n>,
    /// The causes of crashes that are no sign of a bad input.
    pub failures: HashSet<u64>,
    /// Kept, and not yet in the store.
    unsaved: Vec<Run>,
    stopped: StoppedRuns,
    pub trials: Trials,
}

impl<'n, 'r> Nursery<'n, 'r> {
    pub fn new(
        lineage: &'n Lineage,
        record: &'n mut RecordBatch<'r>,
        reader: FactReader<'n>,
        observer: &'n dyn Observer,
    ) -> Self {
        Self {
            lineage,
            record,
            reader,
            observer,
            sink: RunWriter::new(
                &lineage.store,
                None,
                lineage.recording.clone(),
                Default::default(),
            ),
            failures: HashSet::new(),
            unsaved: Vec::new(),
            stopped: StoppedRuns::default(),
            trials: Trials::default(),
        }
    }

    /// Runs a few stored inputs again, to see that the program still works and how long it takes.
    pub fn rehearse(&mut self, entries: &[&Entry], store: &Store) -> Result<(), Error> {
        let Lineage { recordings, plan, .. } = self.lineage;
        let case = |it: &&Entry| {
            stored_case(
                (&it.name, &it.provenance),
                store.input(it)?,
                &recordings[&it.recording],
                &plan.setup.folder,
            )
        };
        let cases = entries.iter().map(case).collect::<Result<Vec<_>, Error>>()?;
        let runs = self.run(&mut cases.into_iter())?;
        if let Some(error) = self.stopped.error().filter(|_| runs.is_empty()) {
            return Err(error);
        }
        let ends_as_before =
            |it: &&Entry| runs.get(&it.name).is_some_and(|run| run.behaviour.exit == it.exit);
        match runs.values().min_by_key(|run| &run.name) {
            Some(run) if !entries.iter().any(ends_as_before) => Err(Error::usage(format!(
                "{} no longer ends as it did when it was recorded{}; run this in the same \
                 environment as `record`",
                run.name,
                crash::complaint(&run.stderr).map(|it| format!(" ({it})")).unwrap_or_default(),
            ))),
            _ => Ok(()),
        }
    }

    /// One for each of the inputs, which all differ. None for those that were stopped or that
    /// there was no time for. With a selection, only those facts are read.
    pub fn try_all(
        &mut self,
        inputs: &[&[u8]],
        selection: Option<&Selection>,
        deadline: Instant,
    ) -> Result<Vec<Option<Trial>>, Error> {
        let cases = inputs.iter().map(|input| self.case(input)).collect::<Result<Vec<_>, _>>()?;
        let names: Vec<_> = cases.iter().map(|case| case.name.clone()).collect();
        let mut runs =
            self.run(&mut cases.into_iter().take_while(|_| Instant::now() < deadline))?;
        // A made input has no real secret, and no file of the user's to read one from.
        let as_made =
            |(name, input): (_, &&[u8])| Some(Run { input: input.to_vec(), ..runs.remove(name)? });
        let runs: Vec<_> = names.iter().zip(inputs).map(as_made).collect();
        let (reader, failures, model) = (&self.reader, &self.failures, &self.lineage.model);
        let trial = |run: Run| {
            let crash = Crash::of(&run, reader.code.units());
            let is_valid = crash.as_ref().is_none_or(|it| match it.exit {
                Exit::Code(_) => it.complaint.is_none() || failures.contains(&it.cause()),
                exit => exit != Exit::TimedOut,
            });
            let facts = match selection {
                _ if !is_valid => Facts::default(),
                Some(selection) => reader.read_selected(model, &run, selection)?,
                None => reader.read(model, &run, Family::all())?,
            };
            Ok(Trial { run, facts, crash: crash.map(|it| it.cause()), is_valid })
        };
        let trials = runs.into_par_iter().map(|run| run.map(trial).transpose());
        let trials = trials.collect::<Result<Vec<_>, Error>>()?;
        self.trials.tried += trials.iter().flatten().count();
        self.trials.invalid += trials.iter().flatten().filter(|it| !it.is_valid).count();
        Ok(trials)
    }

    pub fn with_all_facts(&self, trial: Trial) -> Result<Trial, Error> {
        Ok(Trial {
            facts: self.reader.read(&self.lineage.model, &trial.run, Family::all())?,
            ..trial
        })
    }

    fn run(
        &mut self,
        cases: &mut (dyn Iterator<Item = Case> + Send),
    ) -> Result<HashMap<String, Run>, Error> {
        let (mut runs, mut units, mut others) =
            (HashMap::new(), self.reader.code.units().clone(), Vec::new());
        (self.record)(cases, &mut |recorded| match recorded {
            Recorded::Run(run) => {
                self.observer.advance();
                runs.insert(run.name.clone(), *run);
            }
            Recorded::Unit(ref unit) => {
                units.insert(unit.clone());
                others.push(recorded);
            }
            Recorded::CodeFile(_) | Recorded::Dependencies(_) => others.push(recorded),
            Recorded::Stopped { run, refusal } => self.stopped.add(run, refusal),
            Recorded::Warning(warning @ runsayer_record::Warning::BehaviourVaries { .. }) => {
                self.observer.warn(&Warning::Recorder(warning));
            }
            // `record` has said the rest, or it is about an input that may not be kept.
            _ => {}
        })?;
        if units.count() > self.reader.code.units().count() {
            self.reader.code = Code::new(&units);
        }
        others.into_iter().try_for_each(|it| self.sink.receive(it, self.observer))?;
        Ok(runs)
    }

    /// Its file has the ending of the others, which a program may go by.
    fn case(&self, input: &[u8]) -> Result<Case, Error> {
        let ending =
            Path::new(self.lineage.model.case()).extension().filter(|_| !self.lineage.has_rows());
        let ending =
            ending.and_then(|it| it.to_str()).filter(|it| it.chars().all(char::is_alphanumeric));
        let name = format!(
            "{MADE}/{}{}",
            Digest::of(input),
            ending.map(|it| format!(".{it}")).unwrap_or_default()
        );
        let Lineage { recording, plan, .. } = self.lineage;
        stored_case((&name, &Provenance::Generated), input.to_vec(), recording, &plan.setup.folder)
    }

    pub fn keep(&mut self, run: Run) -> Result<(), Error> {
        self.unsaved.push(run);
        self.trials.kept += 1;
        Ok(())
    }

    /// What a helper needs to know of a run that is kept, and not yet saved.
    pub fn unsaved(&self, name: &str) -> Option<(Case, Behaviour)> {
        let (run, Lineage { recording, plan, .. }) =
            (self.unsaved.iter().find(|it| it.name == name)?, self.lineage);
        Some((
            stored_case((name, &run.provenance), run.input.clone(), recording, &plan.setup.folder)
                .ok()?,
            run.behaviour.clone(),
        ))
    }

    pub fn save(&mut self) -> Result<(), Error> {
        for run in std::mem::take(&mut self.unsaved) {
            if !self.lineage.has_rows() {
                let (folder, file) =
                    (self.lineage.store.join(MADE), self.lineage.store.join(&run.name));
                // A file of that name that holds something else has been edited by someone.
                let write = || if file.exists() { Ok(()) } else { fs::write(&file, &run.input) };
                fs::create_dir_all(folder).and_then(|()| write()).map_err(Error::writing(&file))?;
            }
            self.sink.receive(Recorded::Run(Box::new(run)), self.observer)?;
        }
        Ok(())
    }
}

impl Drop for Nursery<'_, '_> {
    fn drop(&mut self) {
        self.stopped.warn(self.observer);
    }
}
