//! Dropping the runs that nothing needs any more.

use std::collections::HashSet;
use std::time::Duration;

use crate::database::RUN_TABLES;
use crate::{Error, Store, blob};

/// How many runs were dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DroppedRuns {
    /// A later recording of their names had taken their place.
    pub replaced: usize,
    /// They were the latest of their names, and too old.
    pub aged: usize,
}

const LEFTOVERS: &str = "
    DELETE FROM emptied WHERE recording IN (SELECT recording FROM runs);
    DELETE FROM code_files WHERE recording IN emptied;
    DELETE FROM dependencies WHERE recording IN emptied;
    DELETE FROM merged WHERE recording IN emptied;
    DELETE FROM row_files WHERE recording IN emptied;
    DELETE FROM split_commands WHERE recording IN emptied;
    DELETE FROM recording_units WHERE recording IN emptied;
    DELETE FROM recordings WHERE id IN emptied;
    DELETE FROM units WHERE id NOT IN (SELECT unit FROM recording_units);";

impl Store {
    /// What [`Self::sweep`] would drop.
    pub fn sweepable(&self, most_age: Option<Duration>) -> Result<DroppedRuns, Error> {
        Ok(self.runs_to_drop(most_age)?.1)
    }

    /// Drops the runs that were replaced, and those past `most_age`. A run that was judged stays,
    /// and so does the latest of a name that ever had a label.
    pub fn sweep(&self, most_age: Option<Duration>) -> Result<DroppedRuns, Error> {
        // For each run, SQLite would search all the labels again.
        self.db.pragma_update(None, "foreign_keys", false)?;
        let swept = self.write_durably(|| {
            let (runs, swept) = self.runs_to_drop(most_age)?;
            self.drop_runs(&runs).map(|()| swept)
        });
        self.db.pragma_update(None, "foreign_keys", true)?;
        let swept = swept?;
        // Until the file is written anew, it is no smaller and still has the dropped bytes.
        self.db.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")?;
        Ok(swept)
    }

    fn runs_to_drop(&self, most_age: Option<Duration>) -> Result<(Vec<i64>, DroppedRuns), Error> {
        let latest: HashSet<_> = self.entries()?.iter().map(|entry| entry.id.0).collect();
        let oldest = most_age.map_or(f64::MIN, |age| blob::now() - age.as_secs_f64());
        let mut query = self.db.prepare(
            "SELECT runs.id, started, name IN (SELECT name FROM labels) \
                 AND runs.id = (SELECT max(id) FROM runs AS same WHERE same.name = runs.name) \
             FROM runs JOIN recordings ON recording = recordings.id \
             WHERE runs.id NOT IN (SELECT run FROM labels WHERE run IS NOT NULL)",
        )?;
        let (mut runs, mut swept) = (Vec::new(), DroppedRuns::default());
        for row in query.query_map([], |row| <(i64, f64, bool)>::try_from(row))? {
            match row? {
                (_, _, true) => {}
                (id, _, _) if !latest.contains(&id) => {
                    runs.push(id);
                    swept.replaced += 1;
                }
                (id, started, _) if started < oldest => {
                    runs.push(id);
                    swept.aged += 1;
                }
                _ => {}
            }
        }
        Ok((runs, swept))
    }

    fn drop_runs(&self, runs: &[i64]) -> Result<(), Error> {
        // Any other recording without a run may be about to get its first.
        self.db.execute("CREATE TEMP TABLE emptied AS SELECT DISTINCT recording FROM runs", [])?;
        let tables = RUN_TABLES.into_iter().chain(["contents"]).map(|table| (table, "run"));
        for (table, key) in tables.chain([("runs", "id")]) {
            let delete = format!("DELETE FROM {table} WHERE {key} = ?");
            runs.iter().try_for_each(|run| self.execute(&delete, [run]))?;
        }
        self.db.execute_batch(LEFTOVERS)?;
        // The cache knows runs by their ids, which new runs may now get again.
        Ok(self.db.execute_batch("DROP TABLE emptied; DROP TABLE IF EXISTS cache")?)
    }
}
