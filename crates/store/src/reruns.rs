//! Second recordings of a few inputs, which show what chance decides. They are never listed as
//! runs.

use std::collections::HashMap;

use runsayer_trace::{Run, Units};
use rusqlite::params;

use crate::{Entry, Error, RecordingId, RunId, Store, blob};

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
