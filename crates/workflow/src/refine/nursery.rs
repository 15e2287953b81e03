//! Runs the inputs that were made, and saves those that are kept.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;
use runsayer_learn::{Code, Facts, Family, Selection};
use runsayer_record::{Case, RecordBatch, Recorded};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Behaviour, Digest, Exit, Repetition, Run};

use super::MADE;
use super::lineage::Lineage;
use crate::hints::FactReader;
use crate::inputs::{fields_of, stored_case};
use crate::pool::Crash;
use crate::record::Sink;
use crate::{Error, Observer, Warning, stderr};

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
    sink: Sink<'n>,
    /// The causes of crashes that are no sign of a bad input.
    pub failures: HashSet<u64>,
    /// Kept, and not yet in the store.
    unsaved: Vec<Run>,
    /// The names of the runs that are in the store, whose files stay.
    saved: HashSet<String>,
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
            sink: Sink::new(&lineage.store, None, lineage.recording.clone(), Default::default()),
            failures: HashSet::new(),
            unsaved: Vec::new(),
            saved: lineage.entries.iter().map(|entry| entry.name.clone()).collect(),
            trials: Trials::default(),
        }
    }

    /// Runs a few stored inputs again, to see that the program still works and how long it takes.
    pub fn rehearse(&mut self, entries: &[&Entry], store: &Store) -> Result<(), Error> {
        let Lineage { recordings, plan, .. } = self.lineage;
        let case = |it: &&Entry| {
            Ok(stored_case(
                &it.name,
                store.input(it)?,
                &recordings[&it.recording],
                &plan.setup.folder,
            ))
        };
        let cases = entries.iter().map(case).collect::<Result<Vec<_>, Error>>()?;
        let runs = self.run(&mut cases.into_iter())?;
        let ends_as_before =
            |it: &&Entry| runs.get(&it.name).is_some_and(|run| run.behaviour.exit == it.exit);
        match runs.values().min_by_key(|run| &run.name) {
            Some(run) if !entries.iter().any(ends_as_before) => Err(Error::usage(format!(
                "{} no longer ends as it did when it was recorded{}; run this in the same environment as `record`",
                run.name,
                stderr::complaint(&run.stderr).map(|it| format!(" ({it})")).unwrap_or_default(),
            ))),
            _ => Ok(()),
        }
    }

    /// One for each of the inputs, which all differ. None for those that there was no time for.
    /// With a selection, only those facts are read.
    pub fn try_all(
        &mut self,
        inputs: &[&[u8]],
        selection: Option<&Selection>,
        deadline: Instant,
    ) -> Result<Vec<Option<Trial>>, Error> {
        let cases = inputs.iter().map(|input| self.case(input)).collect::<Result<Vec<_>, _>>()?;
        let names: Vec<_> = cases.iter().map(|case| case.name.clone()).collect();
        let runs = self.run(&mut cases.into_iter().take_while(|_| Instant::now() < deadline));
        names.iter().for_each(|name| self.remove_unkept_file(name));
        let mut runs = runs?;
        let runs: Vec<_> = names.iter().map(|name| runs.remove(name)).collect();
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
            Recorded::CodeFile(_) => others.push(recorded),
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
        let (name, input) = (format!("{MADE}/{}", Digest::of(input)), input.to_vec());
        if self.lineage.has_rows() {
            return Ok(Case {
                name,
                fields: fields_of(&input).unwrap_or_default(),
                input,
                file: None,
            });
        }
        let model = &self.lineage.model.name;
        let ending = Path::new(Repetition::of(model).map_or(model.as_str(), |it| it.1)).extension();
        let ending =
            ending.and_then(|it| it.to_str()).filter(|it| it.chars().all(char::is_alphanumeric));
        let name = name + &ending.map(|it| format!(".{it}")).unwrap_or_default();
        let (folder, file) = (self.lineage.store.join(MADE), self.file(&name));
        fs::create_dir_all(&folder)
            .and_then(|()| fs::write(&file, &input))
            .map_err(Error::writing(&file))?;
        Ok(Case { name, input, file: Some(file), fields: Vec::new() })
    }

    fn file(&self, name: &str) -> PathBuf {
        self.lineage.store.join(name)
    }

    fn remove_unkept_file(&self, name: &str) {
        if !self.saved.contains(name) && self.unsaved.iter().all(|run| run.name != name) {
            // A row has none.
            let _ = fs::remove_file(self.file(name));
        }
    }

    pub fn keep(&mut self, run: Run) -> Result<(), Error> {
        self.case(&run.input)?;
        self.unsaved.push(run);
        self.trials.kept += 1;
        Ok(())
    }

    /// What a helper needs to know of a run that is kept, and not yet saved.
    pub fn unsaved(&self, name: &str) -> Option<(Case, Behaviour)> {
        let (run, Lineage { recording, plan, .. }) =
            (self.unsaved.iter().find(|it| it.name == name)?, self.lineage);
        Some((
            stored_case(name, run.input.clone(), recording, &plan.setup.folder),
            run.behaviour.clone(),
        ))
    }

    pub fn save(&mut self) -> Result<(), Error> {
        for run in std::mem::take(&mut self.unsaved) {
            self.saved.insert(run.name.clone());
            self.sink.receive(Recorded::Run(Box::new(run)), self.observer)?;
        }
        Ok(())
    }
}

impl Drop for Nursery<'_, '_> {
    fn drop(&mut self) {
        std::mem::take(&mut self.unsaved).iter().for_each(|run| self.remove_unkept_file(&run.name));
    }
}
