//! Results that are slow to work out again. Losing one costs only time, so nothing here fails.

use runsayer_trace::Digest;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Store, blob};

/// It is no part of the store's format, and may be dropped at any time.
const TABLE: &str =
    "CREATE TABLE IF NOT EXISTS cache (name TEXT PRIMARY KEY, key INTEGER NOT NULL, value BLOB)";

impl Store {
    /// What was last kept under `name`, if that was for the same `key`.
    pub fn cached<T: DeserializeOwned>(&self, name: &str, key: Digest) -> Option<T> {
        let query = "SELECT value FROM cache WHERE name = ? AND key = ?";
        let key = params![name, blob::from_digest(key)];
        let packed: Result<Vec<u8>, _> = self.db.query_row(query, key, |row| row.get(0));
        tracing::debug!(name, found = packed.is_ok(), "looked in the cache");
        blob::unpack(&packed.ok()?).ok()
    }

    pub fn cache(&self, name: &str, key: Digest, value: &impl Serialize) {
        let Ok(packed) = blob::pack(value) else { return };
        let _ = self.write(|| {
            self.db.execute(TABLE, [])?;
            let row = params![name, blob::from_digest(key), packed];
            self.execute("INSERT OR REPLACE INTO cache VALUES (?, ?, ?)", row)
        });
    }
}
