//! Where each run came from, and whether its input is still there.

use runsayer_trace::{Provenance, Repetition};
use rusqlite::params;

use crate::{Error, RunId, Store};

impl Store {
    pub(crate) fn set_provenance(&self, run: RunId, provenance: &Provenance) -> Result<(), Error> {
        let (kind, parent) = match provenance {
            Provenance::Given => return Ok(()),
            Provenance::Generated => ("generated", ""),
            Provenance::Renamed(name) => ("renamed", name.as_str()),
            Provenance::Repeated(Repetition::Attempt, name) => ("attempt", name.as_str()),
            Provenance::Repeated(Repetition::Example, name) => ("example", name.as_str()),
            Provenance::Mutant(name) => ("mutant", name.as_str()),
        };
        let mut insert = self.db.prepare_cached("INSERT INTO provenance VALUES (?, ?, ?)")?;
        Ok(insert.execute(params![run.0, kind, parent]).map(drop)?)
    }

    /// Notes that a later recording of their command failed before it came to these runs.
    pub fn set_unreached(&self, runs: &[RunId]) -> Result<(), Error> {
        self.write(|| {
            let mut insert = self.db.prepare("INSERT OR IGNORE INTO unreached VALUES (?)")?;
            Ok(runs.iter().try_for_each(|run| insert.execute([run.0]).map(drop))?)
        })
    }

    /// Notes which runs' inputs or tests are no longer there, and which are back.
    pub fn set_gone(&self, runs: &[(RunId, bool)]) -> Result<(), Error> {
        if runs.is_empty() {
            return Ok(());
        }
        self.write(|| {
            for (run, is_gone) in runs {
                let change = match is_gone {
                    true => "INSERT OR IGNORE INTO gone VALUES (?)",
                    false => "DELETE FROM gone WHERE run = ?",
                };
                self.db.prepare_cached(change)?.execute([run.0])?;
            }
            Ok(())
        })
    }
}

pub(crate) fn read(kind: Option<&str>, parent: Option<String>) -> Provenance {
    let parent = parent.unwrap_or_default();
    match kind {
        Some("generated") => Provenance::Generated,
        Some("renamed") => Provenance::Renamed(parent),
        Some("attempt") => Provenance::Repeated(Repetition::Attempt, parent),
        Some("example") => Provenance::Repeated(Repetition::Example, parent),
        Some("mutant") => Provenance::Mutant(parent),
        _ => Provenance::Given,
    }
}
