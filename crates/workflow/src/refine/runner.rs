//! Runs the generated inputs, and saves those that are kept.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use rayon::prelude::*;
use runsayer_analysis::hints::FactReader;
use runsayer_execute::generated::Batches;
use runsayer_execute::inputs::case_of;
use runsayer_job::Error;
use runsayer_job::crash::{self, Crash};
use runsayer_learn::{CodeIndex, FactFamily, FactSelection, RunFacts};
use runsayer_record::Case;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Behaviour, Exit, Provenance, Run};

use super::seeds::SeedRuns;

/// What became of the generated inputs.
#[derive(Clone, Copy, Debug, Default)]
pub struct InputCounts {
    pub tried: usize,
    /// They timed out, or ended with an error that no failing run has.
    pub invalid: usize,
    pub kept: usize,
}

pub(super) struct TriedInput {
    pub run: Run,
    pub facts: RunFacts,
    pub crash: Option<u64>,
    pub is_valid: bool,
}

impl TriedInput {
    /// Notes the run whose input was edited to make this one's.
    pub fn made_from(mut self, parent: Option<&str>) -> Self {
        self.run.provenance = Provenance::Generated(parent.map(str::to_owned));
        self
    }
}

/// Runs generated inputs, reads their facts, and saves those that are kept.
pub(super) struct InputRunner<'n, 'b, 'r> {
    seeds: &'n SeedRuns,
    batches: &'n mut Batches<'b, 'r>,
    pub reader: FactReader<'n>,
    /// The causes of crashes that are no sign of a bad input.
    pub failures: HashSet<u64>,
    /// Kept, and not yet in the store.
    unsaved: Vec<Run>,
    pub trials: InputCounts,
}

impl<'n, 'b, 'r> InputRunner<'n, 'b, 'r> {
    pub fn new(
        seeds: &'n SeedRuns,
        batches: &'n mut Batches<'b, 'r>,
        reader: FactReader<'n>,
    ) -> Self {
        Self {
            seeds,
            batches,
            reader,
            failures: HashSet::new(),
            unsaved: Vec::new(),
            trials: InputCounts::default(),
        }
    }

    /// Runs a few stored inputs again, to see that the program still works and how long it takes.
    pub fn check_seeds(&mut self, entries: &[&Entry], store: &Store) -> Result<(), Error> {
        let SeedRuns { recordings, plan, .. } = self.seeds;
        let case = |entry: &&Entry| {
            case_of(store, entry, &recordings[&entry.recording], &plan.setup.folder)
        };
        let cases = entries.iter().map(case).collect::<Result<Vec<_>, Error>>()?;
        let runs = self.run(&mut cases.into_iter())?;
        if let Some(error) = self.batches.stopped.error().filter(|_| runs.is_empty()) {
            return Err(error);
        }
        let ends_as_before = |entry: &&Entry| {
            runs.get(&entry.name).is_some_and(|run| run.behaviour.exit == entry.exit)
        };
        match runs.values().min_by_key(|run| &run.name) {
            Some(run) if !entries.iter().any(ends_as_before) => Err(Error::usage(format!(
                "{} no longer ends as it did when it was recorded{}; run this in the same \
                 environment as `record`",
                run.name,
                crash::complaint(&run.stderr)
                    .map(|complaint| format!(" ({complaint})"))
                    .unwrap_or_default(),
            ))),
            _ => Ok(()),
        }
    }

    /// One for each of the inputs, which all differ. None for those that were stopped or that
    /// there was no time for. With a selection, only those facts are read.
    pub fn try_all(
        &mut self,
        inputs: &[&[u8]],
        selection: Option<&FactSelection>,
        deadline: Instant,
    ) -> Result<Vec<Option<TriedInput>>, Error> {
        let case = |input: &&[u8]| self.batches.case(input, self.seeds.example.case());
        let cases = inputs.iter().map(case).collect::<Result<Vec<_>, _>>()?;
        let names: Vec<_> = cases.iter().map(|case| case.name.clone()).collect();
        let mut runs =
            self.run(&mut cases.into_iter().take_while(|_| Instant::now() < deadline))?;
        // A generated input has no real secret, and no file of the user's to read one from.
        let as_made =
            |(name, input): (_, &&[u8])| Some(Run { input: input.to_vec(), ..runs.remove(name)? });
        let runs: Vec<_> = names.iter().zip(inputs).map(as_made).collect();
        let (reader, failures, example) = (&self.reader, &self.failures, &self.seeds.example);
        let trial = |run: Run| {
            let crash = Crash::of(&run, reader.code.units());
            let is_valid = crash.as_ref().is_none_or(|crash| match crash.exit {
                Exit::Code(_) => crash.complaint.is_none() || failures.contains(&crash.cause()),
                exit => exit != Exit::TimedOut,
            });
            let facts = match selection {
                _ if !is_valid => RunFacts::default(),
                Some(selection) => reader.read_selected(example, &run, selection)?,
                None => reader.read(example, &run, FactFamily::all())?,
            };
            Ok(TriedInput { run, facts, crash: crash.map(|crash| crash.cause()), is_valid })
        };
        let trials = runs.into_par_iter().map(|run| run.map(trial).transpose());
        let trials = trials.collect::<Result<Vec<_>, Error>>()?;
        self.trials.tried += trials.iter().flatten().count();
        self.trials.invalid += trials.iter().flatten().filter(|trial| !trial.is_valid).count();
        Ok(trials)
    }

    pub fn with_all_facts(&self, trial: TriedInput) -> Result<TriedInput, Error> {
        let facts = self.reader.read(&self.seeds.example, &trial.run, FactFamily::all())?;
        Ok(TriedInput { facts, ..trial })
    }

    fn run(
        &mut self,
        cases: &mut (dyn Iterator<Item = Case> + Send),
    ) -> Result<HashMap<String, Run>, Error> {
        let mut units = self.reader.code.units().clone();
        let runs = self.batches.run(cases, &mut units)?;
        if units.count() > self.reader.code.units().count() {
            self.reader.code = CodeIndex::new(&units);
        }
        Ok(runs)
    }

    pub fn keep(&mut self, run: Run) {
        self.unsaved.push(run);
        self.trials.kept += 1;
    }

    /// What a labeller needs to know of a run that is kept, and not yet saved.
    pub fn unsaved(&self, name: &str) -> Option<(Case, Behaviour)> {
        let run = self.unsaved.iter().find(|run| run.name == name)?;
        let case = self.batches.case(&run.input, self.seeds.example.case()).ok()?;
        Some((case, run.behaviour.clone()))
    }

    pub fn save(&mut self) -> Result<(), Error> {
        self.unsaved.drain(..).try_for_each(|run| self.batches.save(run))
    }
}
