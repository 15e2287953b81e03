//! Puts runs into the mutants' store.

use std::collections::HashSet;
use std::path::Path;

use runsayer_execute::RecordingPlan;
use runsayer_job::{Error, runs};
use runsayer_store::{Entry, Label, Origin, RecordingId, Store};
use runsayer_trace::{Provenance, Run, Unit, UnitId, Verdict};

use super::Mutant;

/// All are runs of one recording, since a fault changes no unit.
pub(super) struct Keeper {
    pub store: Store,
    recording: RecordingId,
    units: HashSet<UnitId>,
}

impl Keeper {
    pub fn new(path: &Path, plan: &RecordingPlan) -> Result<Self, Error> {
        let store = Store::open_or_create(path)?;
        Ok(Self {
            recording: store.add_recording(&plan.recording()?)?,
            store,
            units: HashSet::new(),
        })
    }

    /// The store is closed while `shift` takes it to `path`.
    pub fn moved(
        self,
        path: &Path,
        shift: impl FnOnce() -> Result<(), Error>,
    ) -> Result<Self, Error> {
        drop(self.store);
        shift()?;
        Ok(Self { store: Store::open(path)?, recording: self.recording, units: self.units })
    }

    pub fn add_unit(&mut self, unit: &Unit) -> Result<(), Error> {
        if self.units.insert(unit.id) {
            self.store.add_unit(self.recording, unit)?;
        }
        Ok(())
    }

    pub fn add_run(&self, owner: &str, mut run: Run) -> Result<Entry, Error> {
        run.name = format!("{owner}/{}", run.name);
        run.provenance = Provenance::Mutant(owner.to_owned());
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
        Ok(self.store.add_labels(verdicts.iter().map(|it| it.0.name.as_str()).zip(&labels))?)
    }
}
