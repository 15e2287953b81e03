//! Copying runs as they are stored, with the recordings and units that they need.

use std::cmp::Ordering;
use std::collections::HashMap;

use rusqlite::types::Value;
use rusqlite::{OptionalExtension, params, params_from_iter};

use crate::database::RUN_TABLES;
use crate::{Entry, Error, LabelSubject, RecordingId, RunId, Store, blob};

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
    pub fn subject(&mut self, name: &str, subject: LabelSubject) -> Result<LabelSubject, Error> {
        let Some(judged) = subject.run else { return Ok(subject) };
        let query =
            "SELECT id FROM runs WHERE name = ? AND input_digest = ? AND behaviour_digest = ?";
        let [input, behaviour] = [subject.input, subject.behaviour].map(blob::from_digest);
        let mut query = self.to.db.prepare_cached(query)?;
        let alike =
            query.query_row(params![name, input, behaviour], |row| row.get(0)).optional()?;
        // Below all others, it is never the latest of its name.
        let below = "SELECT min(0, min(id)) - 1 FROM runs";
        let copy = || self.copy(&self.from.entry_of(judged)?, below);
        let run = match alike.map(RunId).map(Ok).unwrap_or_else(copy) {
            Err(Error::Damaged { .. }) => None,
            run => Some(run?),
        };
        Ok(LabelSubject { run, ..subject })
    }

    fn copy(&mut self, theirs: &Entry, new_id: &str) -> Result<RunId, Error> {
        let [behaviour, stderr, input, trace] = self.from.packed(theirs)?.contents;
        let recording = self.recording(theirs.recording)?;
        let id: i64 = self.to.db.prepare_cached(new_id)?.query_row([], |row| row.get(0))?;
        let digests = [theirs.input, theirs.behaviour].map(blob::from_digest);
        let (name, exit) = (&theirs.name, blob::encode(&theirs.exit)?);
        let row = params![id, name, recording.0, digests[0], digests[1], exit, theirs.complete];
        self.to.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
        let row = params![id, behaviour, stderr, input, trace];
        self.to.execute("INSERT INTO contents VALUES (?, ?, ?, ?, ?)", row)?;
        for table in RUN_TABLES {
            self.copy_rows(table, "run", theirs.id.0, id)?;
        }
        Ok(RunId(id))
    }

    fn recording(&mut self, theirs: RecordingId) -> Result<RecordingId, Error> {
        if let Some(&ours) = self.recordings.get(&theirs) {
            return Ok(ours);
        }
        let ours = self.to.add_recording(&self.from.recording(theirs)?)?;
        let row = params![self.from.started(theirs)?, ours.0];
        self.to.execute("UPDATE recordings SET started = ? WHERE id = ?", row)?;
        let units = "SELECT id, units.unit FROM recording_units JOIN units \
                     ON id = recording_units.unit WHERE recording = ?";
        for row in self.rows(units, theirs.0)? {
            self.to.execute("INSERT OR IGNORE INTO units VALUES (?, ?)", params_from_iter(row))?;
        }
        for table in ["recording_units", "code_files", "dependencies", "split_commands"] {
            self.copy_rows(table, "recording", theirs.0, ours.0)?;
        }
        self.recordings.insert(theirs, ours);
        Ok(ours)
    }

    /// Copies the rows whose first column, `key`, is `theirs`, and gives them `ours` there.
    fn copy_rows(&self, table: &str, key: &str, theirs: i64, ours: i64) -> Result<(), Error> {
        for mut row in self.rows(&format!("SELECT * FROM {table} WHERE {key} = ?"), theirs)? {
            row[0] = ours.into();
            let insert = format!("INSERT INTO {table} VALUES ({})", vec!["?"; row.len()].join(","));
            self.to.execute(&insert, params_from_iter(row))?;
        }
        Ok(())
    }

    fn rows(&self, query: &str, key: i64) -> Result<Vec<Vec<Value>>, Error> {
        self.from.select(query, [key], |row| {
            (0..row.as_ref().column_count()).map(|at| Ok(row.get(at)?)).collect()
        })
    }
}
