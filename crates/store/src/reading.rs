//! Listing runs, and reading as much of one as is needed.

use std::collections::BTreeSet;
use std::sync::Arc;

use runsayer_trace::{
    Behaviour, Digest, Exit, Output, Provenance, Repetition, Run, TestAlias, Trace, Unit, UnitId,
    Units, Verdict,
};
use rusqlite::{OptionalExtension, Row};
use serde::de::DeserializeOwned;

use crate::{EffectiveLabel, Error, LabelSubject, RecordingId, Store, blob, provenance};

/// What follows the id in a query for entries.
const COLUMNS: &str = "name, recording, input_digest, behaviour_digest, exit, complete, kind, \
                       parent, id IN gone, id IN unreached, aliases, detail FROM runs LEFT JOIN provenance \
                       ON provenance.run = id LEFT JOIN aliases ON aliases.run = id";

/// A run within one store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RunId(pub(crate) i64);

impl RunId {
    pub fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }
}

/// The latest run of a name, without its contents.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub id: RunId,
    pub name: String,
    pub recording: RecordingId,
    pub input: Digest,
    pub behaviour: Digest,
    pub exit: Exit,
    pub complete: bool,
    pub provenance: Provenance,
    /// What reports may call its test.
    pub aliases: Vec<TestAlias>,
    /// Its input or test is no longer there. It is listed for the sake of its label.
    pub is_gone: bool,
    /// A later recording of its command failed before it came to this test.
    pub is_unreached: bool,
    pub label: EffectiveLabel,
}

impl Entry {
    /// The verdict to learn from: none for a run that is unlabelled, skipped or stale.
    pub fn verdict(&self) -> Option<Verdict> {
        self.label.current()?.mark.verdict()
    }

    /// The run that this is a further attempt or an example of. `entries` are sorted by name.
    pub fn repeats<'e>(&self, entries: &'e [Self]) -> Option<(Repetition, &'e Self)> {
        let Provenance::Repeated(kind, name) = &self.provenance else { return None };
        Some((*kind, &entries[entries.binary_search_by(|entry| entry.name.cmp(name)).ok()?]))
    }

    pub fn is_test(&self) -> bool {
        matches!(self.exit, Exit::Test(_))
    }

    pub fn is_generated(&self) -> bool {
        self.provenance.is_generated()
    }

    /// The name of the user's input or test that it is a run of.
    pub fn case(&self) -> &str {
        self.provenance.case().unwrap_or(&self.name)
    }

    /// What a label given to this run is about.
    pub fn subject(&self) -> LabelSubject {
        LabelSubject { run: Some(self.id), input: self.input, behaviour: self.behaviour }
    }
}

/// A run as it is stored. Fetching one is quick; unpacking is the work, and any thread can do it.
#[derive(Debug)]
pub struct PackedRun {
    name: String,
    complete: bool,
    provenance: Provenance,
    aliases: Vec<TestAlias>,
    is_split: bool,
    pub(crate) contents: [Vec<u8>; 4],
}

impl PackedRun {
    /// In bytes.
    pub fn size(&self) -> usize {
        self.contents.iter().map(Vec::len).sum()
    }

    /// Fails with [`Error::Damaged`], which says nothing about other runs.
    pub fn unpack(&self, units: &Units) -> Result<Run, Error> {
        let [behaviour, stderr, input, trace] = &self.contents;
        let trace: Trace = unpack(&self.name, trace)?;
        if !trace.is_consistent(units) {
            return Err(damaged(&self.name, "its trace refers to code that cannot be read"));
        }
        Ok(Run {
            name: self.name.clone(),
            input: unpack(&self.name, input)?,
            behaviour: unpack(&self.name, behaviour)?,
            stderr: unpack(&self.name, stderr)?,
            complete: self.complete,
            trace,
            provenance: self.provenance.clone(),
            aliases: self.aliases.clone(),
            is_split: self.is_split,
        })
    }
}

impl Store {
    /// The latest run of every name, in the order of the names. Recording a test or a case again
    /// takes the place of its earlier attempts and examples too.
    pub fn entries(&self) -> Result<Vec<Entry>, Error> {
        let _snapshot =
            self.db.is_autocommit().then(|| self.db.unchecked_transaction()).transpose()?;
        // With `max`, SQLite takes the other columns from the row that has the maximum.
        let query = format!("SELECT max(id), {COLUMNS} GROUP BY name ORDER BY name");
        let entries: Vec<_> = self.select(&query, [], |row| self.read_entry(row))?;
        let is_current = |entry: &Entry| {
            let original = entry.repeats(&entries).map(|(_, original)| original);
            original.is_none_or(|original| original.recording <= entry.recording)
                && (!entry.is_gone || entry.label.current().is_some())
        };
        let current: Vec<_> = entries.iter().map(is_current).collect();
        let entries = entries.into_iter().zip(current);
        Ok(entries.filter_map(|(entry, is_current)| is_current.then_some(entry)).collect())
    }

    pub fn entry(&self, name: &str) -> Result<Option<Entry>, Error> {
        let query = format!("SELECT id, {COLUMNS} WHERE name = ? ORDER BY id DESC LIMIT 1");
        let mut query = self.db.prepare_cached(&query)?;
        query.query_row([name], |row| Ok(self.read_entry(row))).optional()?.transpose()
    }

    /// These very runs, in the order of their names.
    pub fn entries_of(&self, runs: &[RunId]) -> Result<Vec<Entry>, Error> {
        let _snapshot = self.db.unchecked_transaction()?;
        let mut entries =
            runs.iter().map(|&run| self.entry_of(run)).collect::<Result<Vec<_>, _>>()?;
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name).then(b.id.cmp(&a.id)));
        entries.dedup_by(|earlier, latest| earlier.name == latest.name);
        Ok(entries)
    }

    /// All of a recording's runs in their order, also those that later ones have replaced.
    pub fn entries_in(&self, recording: RecordingId) -> Result<Vec<Entry>, Error> {
        let query = format!("SELECT id, {COLUMNS} WHERE recording = ? ORDER BY id");
        self.select(&query, [recording.0], |row| self.read_entry(row))
    }

    /// Any run, and not only the latest of its name.
    pub(crate) fn entry_of(&self, run: RunId) -> Result<Entry, Error> {
        let query = format!("SELECT id, {COLUMNS} WHERE id = ?");
        self.db.prepare_cached(&query)?.query_row([run.0], |row| Ok(self.read_entry(row)))?
    }

    /// The units that these runs need. A damaged one is left out, so only its own runs fail.
    pub fn units<'e>(&self, entries: impl IntoIterator<Item = &'e Entry>) -> Result<Units, Error> {
        let recordings: BTreeSet<_> = entries.into_iter().map(|entry| entry.recording).collect();
        let mut ids = BTreeSet::new();
        for recording in recordings {
            ids.extend(self.unit_ids(recording)?);
        }
        self.units_by_id(ids)
    }

    /// The same for one recording. Those that were read before are not read again.
    pub(crate) fn units_of(&self, recording: RecordingId) -> Result<Units, Error> {
        let (ids, known) = (self.unit_ids(recording)?, &mut *self.known_units.borrow_mut());
        let new =
            self.units_by_id(ids.iter().copied().filter(|&id| known.get(id).is_none()).collect())?;
        new.iter().for_each(|unit| known.insert(Arc::clone(unit)));
        Ok(known.only(&ids))
    }

    /// The units that the recording's program loaded.
    pub fn unit_ids(&self, recording: RecordingId) -> Result<BTreeSet<UnitId>, Error> {
        let query = "SELECT unit FROM recording_units WHERE recording = ?";
        self.select(query, [recording.0], |row| Ok(UnitId(blob::to_digest(row.get(0)?))))
    }

    /// A damaged one is left out.
    pub fn units_by_id(&self, ids: BTreeSet<UnitId>) -> Result<Units, Error> {
        let mut units = Units::default();
        let mut query = self.db.prepare("SELECT unit FROM units WHERE id = ?")?;
        for id in ids.into_iter().map(|id| blob::from_digest(id.0)) {
            let packed: Option<Vec<u8>> = query.query_row([id], |row| row.get(0)).optional()?;
            let unit = packed.and_then(|packed| blob::unpack::<Unit>(&packed).ok());
            if let Some(unit) = unit.filter(Unit::is_consistent) {
                units.insert(Arc::new(unit));
            }
        }
        Ok(units)
    }

    /// Its outputs are cut to [`Output::LIMIT`].
    pub fn packed(&self, entry: &Entry) -> Result<PackedRun, Error> {
        let query = "SELECT behaviour, stderr, input, trace FROM contents WHERE run = ?";
        let read = |row: &Row| Ok([row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?]);
        let contents = self.db.prepare_cached(query)?.query_row([entry.id.0], read);
        let contents = contents.map_err(|cause| damaged(&entry.name, cause))?;
        let Entry { name, complete, provenance, aliases, .. } = entry.clone();
        let is_split = match provenance {
            Provenance::Part(_) => true,
            Provenance::Generated(_) | Provenance::Mutant { .. } => {
                self.recording(entry.recording)?.capture.split.is_some()
            }
            _ => false,
        };
        Ok(PackedRun { name, complete, provenance, aliases, is_split, contents })
    }

    /// [`Self::packed`], unpacked.
    pub fn run(&self, entry: &Entry, units: &Units) -> Result<Run, Error> {
        self.packed(entry)?.unpack(units)
    }

    pub fn input(&self, entry: &Entry) -> Result<Vec<u8>, Error> {
        self.content("SELECT input FROM contents WHERE run = ?", entry.id, &entry.name)
    }

    pub fn stderr(&self, entry: &Entry) -> Result<Output, Error> {
        self.content("SELECT stderr FROM contents WHERE run = ?", entry.id, &entry.name)
    }

    /// Whole, to be compared.
    pub fn behaviour(&self, entry: &Entry) -> Result<Behaviour, Error> {
        self.behaviour_of(entry.id, &entry.name)
    }

    pub(crate) fn behaviour_of(&self, run: RunId, name: &str) -> Result<Behaviour, Error> {
        let query = "SELECT coalesce((SELECT behaviour FROM whole_behaviours WHERE run = ?1), \
                     behaviour) FROM contents WHERE run = ?1";
        self.content(query, run, name)
    }

    pub(crate) fn content<T: DeserializeOwned>(
        &self,
        query: &str,
        run: RunId,
        name: &str,
    ) -> Result<T, Error> {
        let packed = self.db.prepare_cached(query)?.query_row([run.0], |row| row.get(0));
        let packed: Vec<u8> = packed.map_err(|cause| damaged(name, cause))?;
        unpack(name, &packed)
    }

    fn read_entry(&self, row: &Row) -> Result<Entry, Error> {
        // A run whose row is damaged is listed as unfinished, so the next `record` replaces it.
        let exit = row.get::<_, Vec<u8>>(5).ok().and_then(|exit| blob::decode(&exit).ok());
        let mut entry = Entry {
            id: RunId(row.get(0)?),
            name: row.get(1)?,
            recording: RecordingId(row.get(2)?),
            input: blob::to_digest(row.get(3)?),
            behaviour: blob::to_digest(row.get(4)?),
            exit: exit.unwrap_or(Exit::Interrupted),
            complete: exit.is_some() && row.get(6)?,
            provenance: provenance::read(row.get_ref(7)?.as_str().ok(), row.get(8)?, row.get(12)?),
            aliases: provenance::read_aliases(row.get_ref(11)?.as_blob().ok()),
            is_gone: row.get(9)?,
            is_unreached: row.get(10)?,
            label: EffectiveLabel::Unlabelled,
        };
        entry.label = self.effective_label(&entry)?;
        Ok(entry)
    }
}

fn unpack<T: DeserializeOwned>(name: &str, packed: &[u8]) -> Result<T, Error> {
    blob::unpack(packed).map_err(|cause| damaged(name, cause))
}

fn damaged(name: &str, cause: impl ToString) -> Error {
    Error::damaged(format!("the run {name:?}"), cause)
}
