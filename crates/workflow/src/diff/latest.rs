//! The latest diff, which the store keeps for `approve` and for a report.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use runsayer_execute::side_store::VersionRuns;
use runsayer_job::Error;
use runsayer_store::{Entry, Store};
use runsayer_trace::Digest;
use serde::{Deserialize, Serialize};

use super::{BASE, CHANGED, Diff};

const CACHE: &str = "diff";
const LAYOUT: Digest = Digest(3);

#[derive(Serialize, Deserialize)]
pub(crate) struct Latest<D = Diff> {
    pub diff: D,
    /// The digests of the input and the new behaviour of every run, changed or not.
    shown: BTreeMap<String, [Digest; 2]>,
    /// Whether those runs are the store's own by now.
    pub(super) is_adopted: bool,
    /// The names that some of them got there, since their own belonged to labelled runs.
    pub(super) new_names: HashMap<String, String>,
}

impl Latest {
    pub(super) fn keep(store: &Store, diff: &Diff, new: &VersionRuns, is_adopted: bool) {
        let shown = new.runs.iter().map(|it| (it.name.clone(), [it.input, it.behaviour])).collect();
        store.cache(CACHE, LAYOUT, &Latest { diff, shown, is_adopted, new_names: HashMap::new() });
    }

    /// If the next diff fails, nothing of an earlier one may stand for it.
    pub(super) fn forget(store: &Store) {
        store.cache(CACHE, Digest::default(), &());
    }

    pub(super) fn note_adoption(&mut self, store: &Store) {
        self.is_adopted = true;
        store.cache(CACHE, LAYOUT, self);
    }

    pub fn of(store: &Store) -> Option<Self> {
        store.cached(CACHE, LAYOUT)
    }

    /// The store of the new version's runs, and those of them that are still as the diff showed
    /// them.
    pub fn new_runs(&self, path: &Path) -> Result<(Store, Vec<Entry>), Error> {
        let store =
            Store::open(&if self.is_adopted { path.to_owned() } else { path.join(CHANGED) })?;
        let mut entries = store.entries()?;
        let own_names: HashMap<_, _> = self.new_names.iter().map(|(own, new)| (new, own)).collect();
        if !own_names.is_empty() {
            entries.retain(|entry| !self.new_names.contains_key(&entry.name));
            for entry in &mut entries {
                own_names.get(&entry.name).into_iter().for_each(|own| entry.name.clone_from(own));
            }
            entries.sort_by(|a, b| a.name.cmp(&b.name));
        }
        entries.retain(|it| self.shown.get(&it.name) == Some(&[it.input, it.behaviour]));
        Ok((store, entries))
    }

    pub fn base(path: &Path) -> Result<Option<Store>, Error> {
        Ok(Store::open_if_any(&path.join(BASE))?)
    }
}
