//! Taking over the runs of another store.

use std::collections::BTreeSet;

use crate::{Entry, Error, Origin, Store};

impl Store {
    /// Makes these runs of `other` the latest of the names that `entries` give them, as if they had
    /// been recorded here.
    pub fn adopt(&self, other: &Store, entries: &[Entry]) -> Result<(), Error> {
        for theirs in BTreeSet::from_iter(entries.iter().map(|entry| entry.recording)) {
            let mut entries = entries.to_vec();
            entries.retain(|entry| entry.recording == theirs);
            let (ours, units) =
                (self.add_recording(&other.recording(theirs)?)?, other.units(&entries)?);
            units.iter().try_for_each(|unit| self.add_unit(ours, unit))?;
            for (path, digest) in other.code_files(theirs)? {
                self.add_code_file(ours, &path, digest)?;
            }
            self.add_dependencies(ours, &other.dependencies(theirs)?)?;
            for entry in &entries {
                let outcome = entry.label.current().filter(|it| it.origin == Origin::Framework);
                let mut run = other.packed(entry)?.unpack(&units)?;
                run.behaviour = other.behaviour(entry)?;
                self.add_run(ours, &run, outcome.and_then(|label| label.mark.verdict()))?;
            }
            for [_, rerun] in other.twins(&entries, &units) {
                self.add_rerun(ours, &rerun)?;
            }
        }
        Ok(())
    }
}
