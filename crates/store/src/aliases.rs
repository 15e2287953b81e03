//! What reports may call a test.

use runsayer_trace::TestAlias;
use rusqlite::params;

use crate::{Error, RunId, Store, blob};

impl Store {
    pub(crate) fn set_aliases(&self, run: RunId, aliases: &[TestAlias]) -> Result<(), Error> {
        if aliases.is_empty() {
            return Ok(());
        }
        let pairs = Vec::from_iter(aliases.iter().map(|alias| (&alias.class, &alias.name)));
        let mut insert = self.db.prepare_cached("INSERT INTO aliases VALUES (?, ?)")?;
        Ok(insert.execute(params![run.0, blob::encode(&pairs)?]).map(drop)?)
    }
}

/// Damaged ones are left out, since the run is still known by its name.
pub(crate) fn read(stored: Option<&[u8]>) -> Vec<TestAlias> {
    let pairs: Option<Vec<(String, String)>> = stored.and_then(|bytes| blob::decode(bytes).ok());
    pairs.into_iter().flatten().map(|(class, name)| TestAlias { class, name }).collect()
}
