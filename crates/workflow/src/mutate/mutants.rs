//! Mutants, and the store of their runs.

use std::collections::HashSet;
use std::path::Path;

use runsayer_execute::RecordingPlan;
use runsayer_job::{Error, runs};
use runsayer_store::{Entry, Label, Origin, RecordingId, Store};
use runsayer_trace::{Mutation, OperatorKind, Provenance, Run, Unit, UnitId, Verdict};

/// Takes the place of a mutant's name for the runs of the program as it is.
pub(super) const ORIGINAL: &str = "original";

/// The program with one seeded fault.
#[derive(Debug)]
pub struct Mutant {
    pub name: String,
    pub path: String,
    pub line: u32,
    pub function: String,
    pub code: String,
    pub kind: OperatorKind,
    /// None where a whole condition is negated.
    pub operator: Option<String>,
    pub mutation: Mutation,
    pub tally: MutantCounts,
}

/// With no runs, the program did not get as far as one.
#[derive(Clone, Copy, Debug, Default)]
pub struct MutantCounts {
    pub runs: usize,
    pub failing: usize,
    /// Of the failing ones.
    pub timed_out: usize,
}

impl Mutant {
    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }

    /// As in "`>` to `>=` in `qty > 10`".
    pub fn change(&self) -> String {
        match &self.operator {
            Some(old) => format!("`{old}` to `{}` in `{}`", self.mutation.replacement, self.code),
            None => format!("negated `{}`", self.code),
        }
    }
}

/// Writes to the mutants' store. All are runs of one recording, since a fault changes no unit.
pub(super) struct MutantStore {
    pub store: Store,
    recording: RecordingId,
    units: HashSet<UnitId>,
}

impl MutantStore {
    pub fn new(path: &Path, plan: &RecordingPlan) -> Result<Self, Error> {
        let store = Store::open_or_create(path)?;
        let recording = store.add_recording(&plan.recording()?)?;
        Ok(Self { store, recording, units: HashSet::new() })
    }

    /// The store is closed while it moves.
    pub fn moved(self, from: &Path, to: &Path) -> Result<Self, Error> {
        drop(self.store);
        Store::replace(to, from).map_err(Error::writing(to))?;
        Ok(Self { store: Store::open(to)?, recording: self.recording, units: self.units })
    }

    pub fn add_unit(&mut self, unit: &Unit) -> Result<(), Error> {
        if self.units.insert(unit.id) {
            self.store.add_unit(self.recording, unit)?;
        }
        Ok(())
    }

    pub fn add_run(&self, owner: &str, mut run: Run) -> Result<Entry, Error> {
        let parent = (owner != ORIGINAL).then(|| format!("{ORIGINAL}/{}", run.name));
        run.provenance = Provenance::Mutant { fault: owner.to_owned(), parent };
        run.name = format!("{owner}/{}", run.name);
        self.store.add_run(self.recording, &run, None)?;
        runs::find(&self.store, &run.name)
    }

    pub fn add_rerun(&self, owner: &str, mut run: Run) -> Result<(), Error> {
        run.name = format!("{owner}/{}", run.name);
        Ok(self.store.add_rerun(self.recording, &run)?)
    }

    /// A label says where the fault is, and what it is.
    pub fn label(
        &self,
        verdicts: &[(Entry, Verdict)],
        mutant: Option<&Mutant>,
    ) -> Result<(), Error> {
        let label = |(entry, verdict): &(Entry, Verdict)| Label {
            by: mutant.map(Mutant::place),
            note: mutant.map(Mutant::change),
            ..Label::new(entry.subject(), (*verdict).into(), Origin::Mutant)
        };
        let labels: Vec<_> = verdicts.iter().map(label).collect();
        let names = verdicts.iter().map(|(entry, _)| entry.name.as_str());
        Ok(self.store.add_labels(names.zip(&labels))?)
    }
}
