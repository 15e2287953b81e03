//! The latest diff, which the store keeps for `approve` and for a report.

use std::collections::BTreeMap;
use std::path::Path;

use runsayer_store::{Entry, Store};
use runsayer_trace::Digest;
use serde::{Deserialize, Serialize};

use super::{BASE, CHANGED, Diff};
use crate::Error;
use crate::record::aside::Version;

const CACHE: &str = "diff";
const LAYOUT: Digest = Digest(2);

#[derive(Serialize, Deserialize)]
pub(crate) struct Latest<D = Diff> {
    pub diff: D,
    /// The digests of the input and the new behaviour of every run, changed or not.
    shown: BTreeMap<String, [Digest; 2]>,
    /// Whether those runs are the store's own by now.
    pub(super) is_adopted: bool,
}

impl Latest {
    pub(super) fn keep(store: &Store, diff: &Diff, new: &Version, is_adopted: bool) {
        let shown = new.runs.iter().map(|it| (it.name.clone(), [it.input, it.behaviour])).collect();
        store.cache(CACHE, LAYOUT, &Latest { diff, shown, is_adopted });
    }

    pub(super) fn note_adoption(&mut self, store: &Store) {
        self.is_adopted = true;
        store.cache(CACHE, LAYOUT, self);
    }

    pub fn of(store: &Store) -> Option<Self> {
        store.cached(CACHE, LAYOUT)
    }

    /// The store of the new version's runs, and those of them that are still as the diff showed them.
    pub fn new_runs(&self, path: &Path) -> Result<(Store, Vec<Entry>), Error> {
        let store =
            Store::open(&if self.is_adopted { path.to_owned() } else { path.join(CHANGED) })?;
        let mut entries = store.entries()?;
        entries.retain(|it| self.shown.get(&it.name) == Some(&[it.input, it.behaviour]));
        Ok((store, entries))
    }

    pub fn base(path: &Path) -> Result<Option<Store>, Error> {
        Ok(Store::open_if_any(&path.join(BASE))?)
    }
}
