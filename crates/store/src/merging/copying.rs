//! Copying runs as they are stored, with the recordings and units that they need.

use std::cmp::Ordering;
use std::collections::HashMap;

use rusqlite::types::Value;
use rusqlite::{OptionalExtension, params, params_from_iter};

use crate::{Entry, Error, RecordingId, RunId, Store, Subject, blob};

pub(super) struct RunCopier<'s> {
    pub from: &'s Store,
    pub to: &'s Store,
    recordings: HashMap<RecordingId, RecordingId>,
}

impl<'s> RunCopier<'s> {
    pub fn new(from: &'s Store, to: &'s Store) -> Self {
        Self { from, to, recordings: HashMap::new() }
    }

    /// Greater if `theirs` was recorded later. Digests break a tie the same way in every store.
    pub fn compare(&self, theirs: &Entry, ours: Option<&Entry>) -> Result<Ordering, Error> {
        let Some(ours) = ours else { return Ok(Ordering::Greater) };
        let (their_start, our_start) =
            (self.from.started(theirs.recording)?, self.to.started(ours.recording)?);
        let digests = |entry: &Entry| (entry.input, entry.behaviour);
        Ok(their_start.total_cmp(&our_start).then(digests(theirs).cmp(&digests(ours))))
    }

    pub fn copy_as_latest(&mut self, theirs: &Entry) -> Result<RunId, Error> {
        self.copy(theirs, "SELECT max(0, coalesce(max(id), 0)) + 1 FROM runs")
    }

    /// The subject of a label of `name`, with a run of this store's that has the judged behaviour.
    pub fn subject(&mut self, name: &str, subject: Subject) -> Result<Subject, Error> {
        let Some(judged) = subject.run else { return Ok(subject) };
        let query =
            "SELECT id FROM runs WHERE name = ? AND input_digest = ? AND behaviour_digest = ?";
        let [input, behaviour] = [subject.input, subject.behaviour].map(blob::from_digest);
        let mut query = self.to.db.prepare_cached(query)?;
        let alike =
            query.query_row(params![name, input, behaviour], |row| row.get(0)).optional()?;
        // Below all others, it is never the latest of its name.
        let below = "SELECT min(0, min(id)) - 1 FROM runs";
        let run = match alike
            .map_or_else(|| self.copy(&self.from.entry_of(judged)?, below), |id| Ok(RunId(id)))
        {
            Err(Error::Damaged { .. }) => None,
            run => Some(run?),
        };
        Ok(Subject { run, ..subject })
    }

    fn copy(&mut self, theirs: &Entry, new_id: &str) -> Result<RunId, Error> {
        let [behaviour, stderr, input, trace] = self.from.packed(theirs)?.contents;
        let (db, recording) = (&self.to.db, self.recording(theirs.recording)?);
        let id: i64 = db.prepare_cached(new_id)?.query_row([], |row| row.get(0))?;
        db.prepare_cached("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)")?.execute(params![
            id,
            theirs.name,
            recording.0,
            blob::from_digest(theirs.input),
            blob::from_digest(theirs.behaviour),
            blob::encode(&theirs.exit)?,
            theirs.complete,
        ])?;
        let insert = "INSERT INTO contents VALUES (?, ?, ?, ?, ?)";
        db.prepare_cached(insert)?.execute(params![id, behaviour, stderr, input, trace])?;
        for (table, column) in [("reruns", "rerun"), ("whole_behaviours", "behaviour")] {
            let query = format!("SELECT {column} FROM {table} WHERE run = ?");
            self.copy_rows(
                &query,
                theirs.id.0,
                &format!("INSERT INTO {table} VALUES (?, ?)"),
                Some(id),
            )?;
        }
        self.to.set_provenance(RunId(id), &theirs.provenance)?;
        self.to.set_aliases(RunId(id), &theirs.aliases)?;
        if theirs.is_gone {
            db.execute("INSERT INTO gone VALUES (?)", [id])?;
        }
        if theirs.is_unreached {
            db.execute("INSERT INTO unreached VALUES (?)", [id])?;
        }
        Ok(RunId(id))
    }

    fn recording(&mut self, theirs: RecordingId) -> Result<RecordingId, Error> {
        if let Some(&ours) = self.recordings.get(&theirs) {
            return Ok(ours);
        }
        let ours = self.to.add_recording(&self.from.recording(theirs)?)?;
        let started = self.from.rows("SELECT started FROM recordings WHERE id = ?", theirs.0)?;
        self.to.db.execute(
            "UPDATE recordings SET started = ? WHERE id = ?",
            params![started[0][0], ours.0],
        )?;
        let (query, insert) = (
            "SELECT id, units.unit FROM recording_units JOIN units ON id = recording_units.unit \
             WHERE recording = ?",
            "INSERT OR IGNORE INTO units VALUES (?, ?)",
        );
        self.copy_rows(query, theirs.0, insert, None)?;
        let query = "SELECT unit FROM recording_units WHERE recording = ?";
        self.copy_rows(query, theirs.0, "INSERT INTO recording_units VALUES (?, ?)", Some(ours.0))?;
        let query = "SELECT path, digest FROM code_files WHERE recording = ?";
        self.copy_rows(query, theirs.0, "INSERT INTO code_files VALUES (?, ?, ?)", Some(ours.0))?;
        let query = "SELECT path, aspect, digest FROM dependencies WHERE recording = ?";
        self.copy_rows(
            query,
            theirs.0,
            "INSERT INTO dependencies VALUES (?, ?, ?, ?)",
            Some(ours.0),
        )?;
        self.recordings.insert(theirs, ours);
        Ok(ours)
    }

    /// Inserts each row that `query` finds for `key`, after `new_key` if there is one.
    fn copy_rows(
        &self,
        query: &str,
        key: i64,
        insert: &str,
        new_key: Option<i64>,
    ) -> Result<(), Error> {
        for row in self.from.rows(query, key)? {
            let columns = new_key.map(Value::Integer).into_iter().chain(row);
            self.to.db.prepare_cached(insert)?.execute(params_from_iter(columns))?;
        }
        Ok(())
    }
}

impl Store {
    fn rows(&self, query: &str, key: i64) -> Result<Vec<Vec<Value>>, Error> {
        let mut query = self.db.prepare_cached(query)?;
        let columns = query.column_count();
        let rows = query.query_map([key], |row| (0..columns).map(|at| row.get(at)).collect())?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
