//! Adding units and runs, and the second recordings that show which values vary by chance.

use std::collections::HashMap;

use runsayer_trace::{Digest, Run, Unit, Units, Verdict};
use rusqlite::{Row, params};

use crate::{Entry, Error, Label, LabelSubject, Origin, RecordingId, RunId, Store, blob};

impl Store {
    /// Adds a unit before the first run of the recording that refers to it.
    pub fn add_unit(&self, recording: RecordingId, unit: &Unit) -> Result<(), Error> {
        let (id, packed) = (blob::from_digest(unit.id.0), blob::pack(unit)?);
        self.write(|| {
            // Writing over a copy that differs lets a new recording mend a damaged unit.
            let upsert = "INSERT INTO units VALUES (?, ?) ON CONFLICT DO UPDATE \
                          SET unit = excluded.unit WHERE unit != excluded.unit";
            self.execute(upsert, params![id, packed])?;
            self.execute("INSERT OR IGNORE INTO recording_units VALUES (?, ?)", [recording.0, id])
        })
    }

    /// Makes `run` the latest of its name. A test framework's `outcome` becomes its label.
    pub fn add_run(
        &self,
        recording: RecordingId,
        run: &Run,
        outcome: Option<Verdict>,
    ) -> Result<RunId, Error> {
        self.write(self.insertion(recording, run, outcome)?)
    }

    /// Adds all or none, which is several times as quick for small runs.
    pub fn add_runs(&self, recording: RecordingId, runs: &[Run]) -> Result<Vec<RunId>, Error> {
        let insertions = runs.iter().map(|run| self.insertion(recording, run, None));
        let insertions = insertions.collect::<Result<Vec<_>, _>>()?;
        self.write(|| insertions.into_iter().map(|insert| insert()).collect())
    }

    /// Packs the run at once, so that other writers need not wait for that.
    fn insertion(
        &self,
        recording: RecordingId,
        run: &Run,
        outcome: Option<Verdict>,
    ) -> Result<impl FnOnce() -> Result<RunId, Error>, Error> {
        let (input, behaviour) = (Digest::of(&run.input), run.behaviour.digest());
        let exit = blob::encode(&run.behaviour.exit)?;
        let abridged = run.behaviour.abridged();
        let whole = (abridged != run.behaviour).then(|| blob::pack(&run.behaviour)).transpose()?;
        let contents = [
            blob::pack(&abridged)?,
            blob::pack(&run.stderr.abridged())?,
            blob::pack(&run.input)?,
            blob::pack(&run.trace)?,
        ];
        Ok(move || {
            let insert = "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)";
            let digests = [input, behaviour].map(blob::from_digest);
            let row = params![run.name, recording.0, digests[0], digests[1], exit, run.complete];
            let id = self.db.prepare_cached(insert)?.insert(row)?;
            let row = params![id, contents[0], contents[1], contents[2], contents[3]];
            self.execute("INSERT INTO contents VALUES (?, ?, ?, ?, ?)", row)?;
            if let Some(whole) = &whole {
                self.execute("INSERT INTO whole_behaviours VALUES (?, ?)", params![id, whole])?;
            }
            self.set_provenance(RunId(id), &run.provenance)?;
            self.set_aliases(RunId(id), &run.aliases)?;
            if let Some(verdict) = outcome {
                let subject = LabelSubject { run: Some(RunId(id)), input, behaviour };
                self.append(&run.name, &Label::new(subject, verdict.into(), Origin::Framework))?;
            }
            Ok(RunId(id))
        })
    }

    /// Keeps `rerun` as the twin of the recording's run of that name, which must be stored by now.
    pub fn add_rerun(&self, recording: RecordingId, rerun: &Run) -> Result<(), Error> {
        let insert = "INSERT OR REPLACE INTO reruns \
                      SELECT id, ? FROM runs WHERE name = ? AND recording = ?";
        let abridged = Run { behaviour: rerun.behaviour.abridged(), ..rerun.clone() };
        self.execute(insert, params![blob::pack(&abridged)?, rerun.name, recording.0])
    }

    /// Those of `entries` that were recorded twice, each with its twin. A damaged pair is left out.
    pub fn twins(&self, entries: &[Entry], units: &Units) -> Vec<[Run; 2]> {
        let read = |row: &Row| Ok((RunId(row.get(0)?), row.get(1)?));
        let reruns: HashMap<RunId, Vec<u8>> =
            self.select("SELECT run, rerun FROM reruns", [], read).unwrap_or_default();
        let pair = |entry: &Entry| {
            let rerun: Run = blob::unpack(reruns.get(&entry.id)?).ok()?;
            let run = self.run(entry, units).ok()?;
            let rerun = Run { is_split: run.is_part(), ..rerun };
            rerun.trace.is_consistent(units).then_some([run, rerun])
        };
        entries.iter().filter_map(pair).collect()
    }
}
