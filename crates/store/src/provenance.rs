//! Where each run came from, what reports call it, and whether its input is still there.

use runsayer_trace::{Part, Provenance, Repetition, TestAlias};
use rusqlite::params;

use crate::{Error, RunId, Store, blob};

impl Store {
    pub(crate) fn set_provenance(&self, run: RunId, provenance: &Provenance) -> Result<(), Error> {
        let count = provenance.part().map(|part| part.count.to_string());
        let (kind, detail) = match provenance {
            Provenance::Given => return Ok(()),
            Provenance::Generated(_) => ("generated", None),
            Provenance::Renamed(name) => ("renamed", Some(name)),
            Provenance::Repeated(Repetition::Attempt, _) => ("attempt", None),
            Provenance::Repeated(Repetition::Example, _) => ("example", None),
            Provenance::Mutant { fault, .. } => ("mutant", Some(fault)),
            Provenance::Part(Part { is_repeatable: false, .. }) => ("part", count.as_ref()),
            Provenance::Part(_) => ("repeatable part", count.as_ref()),
        };
        let parent = provenance.part().map_or(provenance.parent(), |part| part.source.as_deref());
        let row = params![run.0, kind, parent, detail];
        self.execute("INSERT OR REPLACE INTO provenance VALUES (?, ?, ?, ?)", row)
    }

    /// Notes what became known of some calls, requests or rows after they were stored.
    pub fn update_parts(
        &self,
        parts: impl IntoIterator<Item = (RunId, Part)>,
    ) -> Result<(), Error> {
        let update = |(run, part)| self.set_provenance(run, &Provenance::Part(part));
        self.write(|| parts.into_iter().try_for_each(update))
    }

    pub(crate) fn set_aliases(&self, run: RunId, aliases: &[TestAlias]) -> Result<(), Error> {
        if aliases.is_empty() {
            return Ok(());
        }
        let pairs = Vec::from_iter(aliases.iter().map(|alias| (&alias.class, &alias.name)));
        self.execute("INSERT INTO aliases VALUES (?, ?)", params![run.0, blob::encode(&pairs)?])
    }

    /// Notes that a later recording of their command failed before it came to these runs.
    pub fn set_unreached(&self, runs: &[RunId]) -> Result<(), Error> {
        let insert = "INSERT OR IGNORE INTO unreached VALUES (?)";
        self.write(|| runs.iter().try_for_each(|run| self.execute(insert, [run.0])))
    }

    /// Notes which runs' inputs or tests are no longer there, and which are back.
    pub fn set_gone(&self, runs: &[(RunId, bool)]) -> Result<(), Error> {
        if runs.is_empty() {
            return Ok(());
        }
        let note = |(run, is_gone): &(RunId, bool)| match is_gone {
            true => self.execute("INSERT OR IGNORE INTO gone VALUES (?)", [run.0]),
            false => self.execute("DELETE FROM gone WHERE run = ?", [run.0]),
        };
        self.write(|| runs.iter().try_for_each(note))
    }
}

pub(crate) fn read(
    kind: Option<&str>,
    parent: Option<String>,
    detail: Option<String>,
) -> Provenance {
    match (kind, parent, detail) {
        (Some("generated"), parent, _) => Provenance::Generated(parent),
        (Some("renamed"), _, Some(name)) => Provenance::Renamed(name),
        (Some("attempt"), Some(parent), _) => Provenance::Repeated(Repetition::Attempt, parent),
        (Some("example"), Some(parent), _) => Provenance::Repeated(Repetition::Example, parent),
        (Some("mutant"), parent, Some(fault)) => Provenance::Mutant { fault, parent },
        (Some(kind @ ("part" | "repeatable part")), source, count) => Provenance::Part(Part {
            source,
            count: count.and_then(|count| count.parse().ok()).unwrap_or(1),
            is_repeatable: kind != "part",
        }),
        _ => Provenance::Given,
    }
}

/// Damaged ones are left out, since the run is still known by its name.
pub(crate) fn read_aliases(stored: Option<&[u8]>) -> Vec<TestAlias> {
    let pairs: Option<Vec<(String, String)>> = stored.and_then(|bytes| blob::decode(bytes).ok());
    pairs.into_iter().flatten().map(|(class, name)| TestAlias { class, name }).collect()
}
