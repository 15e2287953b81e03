//! Adding units and runs, and the second recordings that show which values vary by chance.

use std::collections::HashMap;

use runsayer_trace::{Digest, Run, Unit, Units, Verdict};
use rusqlite::params;

use crate::{Entry, Error, Label, Origin, RecordingId, RunId, Store, Subject, blob};

impl Store {
    /// Adds a unit before the first run of the recording that refers to it.
    pub fn add_unit(&self, recording: RecordingId, unit: &Unit) -> Result<(), Error> {
        let (id, packed) = (blob::from_digest(unit.id.0), blob::pack(unit)?);
        self.write(|| {
            // Writing over a copy that differs lets a new recording mend a damaged unit.
            let upsert = "INSERT INTO units VALUES (?, ?) ON CONFLICT DO UPDATE \
                          SET unit = excluded.unit WHERE unit != excluded.unit";
            self.db.prepare_cached(upsert)?.execute(params![id, packed])?;
            let link = "INSERT OR IGNORE INTO recording_units VALUES (?, ?)";
            self.db.prepare_cached(link)?.execute([recording.0, id])?;
            Ok(())
        })
    }

    /// Makes `run` the latest of its name. A test framework's `outcome` becomes its label.
    pub fn add_run(
        &self,
        recording: RecordingId,
        run: &Run,
        outcome: Option<Verdict>,
    ) -> Result<RunId, Error> {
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
        self.write(|| {
            let insert = "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?)";
            let id = self.db.prepare_cached(insert)?.insert(params![
                run.name,
                recording.0,
                blob::from_digest(input),
                blob::from_digest(behaviour),
                exit,
                run.complete,
            ])?;
            let insert = "INSERT INTO contents VALUES (?, ?, ?, ?, ?)";
            let columns = params![id, contents[0], contents[1], contents[2], contents[3]];
            self.db.prepare_cached(insert)?.execute(columns)?;
            if let Some(whole) = &whole {
                self.db
                    .execute("INSERT INTO whole_behaviours VALUES (?, ?)", params![id, whole])?;
            }
            self.set_provenance(RunId(id), &run.provenance)?;
            self.set_aliases(RunId(id), &run.aliases)?;
            if let Some(verdict) = outcome {
                let subject = Subject { run: Some(RunId(id)), input, behaviour };
                self.append(&run.name, &Label::new(subject, verdict.into(), Origin::Framework))?;
            }
            Ok(RunId(id))
        })
    }
}

impl Store {
    /// Keeps `rerun` as the twin of the recording's run of that name, which must be stored by now.
    pub fn add_rerun(&self, recording: RecordingId, rerun: &Run) -> Result<(), Error> {
        let insert = "INSERT OR REPLACE INTO reruns \
                      SELECT id, ? FROM runs WHERE name = ? AND recording = ?";
        let abridged = Run { behaviour: rerun.behaviour.abridged(), ..rerun.clone() };
        self.db.execute(insert, params![blob::pack(&abridged)?, rerun.name, recording.0])?;
        Ok(())
    }

    /// Those of `entries` that were recorded twice, each with its twin. A damaged pair is left out.
    pub fn twins(&self, entries: &[Entry], units: &Units) -> Vec<[Run; 2]> {
        let read = || -> rusqlite::Result<HashMap<RunId, Vec<u8>>> {
            let mut query = self.db.prepare("SELECT run, rerun FROM reruns")?;
            query.query_map([], |row| Ok((RunId(row.get(0)?), row.get(1)?)))?.collect()
        };
        let reruns = read().unwrap_or_default();
        let pair = |entry: &Entry| {
            let rerun: Run = blob::unpack(reruns.get(&entry.id)?).ok()?;
            let run = self.packed(entry).and_then(|run| run.unpack(units)).ok()?;
            rerun.trace.is_consistent(units).then_some([run, rerun])
        };
        entries.iter().filter_map(pair).collect()
    }
}
