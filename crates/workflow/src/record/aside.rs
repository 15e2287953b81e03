//! Recordings that are kept beside a store's own runs, in stores inside its folder.

use std::fs;
use std::path::{Path, PathBuf};

use runsayer_store::{Entry, Store};
use runsayer_trace::Digest;

use super::{Covered, Plan, describe, record, reuse};
use crate::{Error, Observer};

const WHOLE: &str = "whole";
const UNBUILT: &str = "unbuilt";

/// What one version of the program did.
pub(crate) struct Version {
    pub path: PathBuf,
    pub store: Store,
    /// In the order of their names.
    pub runs: Vec<Entry>,
    pub reused: usize,
    /// See [`super::Covered::unbuilt`].
    pub unbuilt: Option<String>,
}

/// The store's own runs, if they are all that recording the plan would give.
pub(crate) fn as_stored(plan: &Plan, path: &Path) -> Result<Option<Version>, Error> {
    let Some(store) = Store::open_if_any(path)? else { return Ok(None) };
    let names = reuse::of_plan(&store, plan, &describe(plan)?)?;
    if plan.inputs.as_ref().is_none_or(|inputs| inputs.count() != names.len()) {
        return Ok(None);
    }
    let mut runs = store.entries()?;
    runs.retain(|entry| names.binary_search(&entry.name).is_ok());
    Ok(Some(Version { path: path.to_owned(), store, reused: runs.len(), runs, unbuilt: None }))
}

/// Reuses what the store at `path` has of the plan, and empties it if that is nothing.
pub(crate) fn aside(plan: &Plan, path: PathBuf, observer: &dyn Observer) -> Result<Version, Error> {
    if let Some(store) = Store::open_if_any(&path)?
        && (store.cached::<()>(UNBUILT, Digest::default()).is_some()
            || reuse::of_plan(&store, plan, &describe(plan)?)?.is_empty())
    {
        drop(store);
        discard(&path)?;
    }
    let Covered { runs, reused, unbuilt } = record(plan, &path, observer)?;
    let store = Store::open(&path)?;
    if unbuilt.is_some() {
        // Only running them again finds out whether it has been built since.
        store.cache(UNBUILT, Digest::default(), &());
    }
    Ok(Version { store, path, runs, reused, unbuilt })
}

/// Like [`aside`], for files that nobody edits: even a command without inputs runs only once.
pub(crate) fn once(plan: &Plan, path: PathBuf, observer: &dyn Observer) -> Result<Version, Error> {
    if plan.inputs.is_some() {
        return aside(plan, path, observer);
    }
    let key = runsayer_record::fingerprint(&plan.setup)?;
    if let Some(store) =
        Store::open_if_any(&path)?.filter(|it| it.cached::<()>(WHOLE, key).is_some())
        && let runs = store.entries()?
        && let Some(first) = runs.first()
        && reuse::code_is_unchanged(&store, first.recording)?
    {
        return Ok(Version { path, store, reused: runs.len(), runs, unbuilt: None });
    }
    let version = aside(plan, path, observer)?;
    version.store.cache(WHOLE, key, &());
    Ok(version)
}

pub(crate) fn discard(path: &Path) -> Result<(), Error> {
    fs::remove_dir_all(path).map_err(Error::writing(path))
}
