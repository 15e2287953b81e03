//! Results that are slow to work out again. Losing one costs only time, so nothing here fails.

use runsayer_trace::Digest;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Store, blob};

/// It is no part of the store's format, and may be dropped at any time.
const TABLE: &str =
    "CREATE TABLE IF NOT EXISTS cache (name TEXT PRIMARY KEY, key INTEGER NOT NULL, value BLOB)";

impl Store {
    /// What was last kept under `name`, if that was for the same `key`.
    pub fn cached<T: DeserializeOwned>(&self, name: &str, key: Digest) -> Option<T> {
        let query = "SELECT value FROM cache WHERE name = ? AND key = ?";
        let packed = self.db.query_row(query, params![name, blob::from_digest(key)], |row| {
            row.get::<_, Vec<u8>>(0)
        });
        tracing::debug!(name, found = packed.is_ok(), "looked in the cache");
        blob::unpack(&packed.ok()?).ok()
    }

    pub fn cache(&self, name: &str, key: Digest, value: &impl Serialize) {
        let _: Result<_, Error> = blob::pack(value).and_then(|packed| {
            self.write(|| {
                self.db.execute(TABLE, [])?;
                let insert = "INSERT OR REPLACE INTO cache VALUES (?, ?, ?)";
                Ok(self.db.execute(insert, params![name, blob::from_digest(key), packed])?)
            })
        });
    }
}
