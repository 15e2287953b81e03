//! Recordings that are kept beside a store's own runs, in stores inside its folder.

use std::fs::File;
use std::path::{Path, PathBuf};

use runsayer_job::{CommandFailure, Error, Observer};
use runsayer_store::{Entry, Store};
use runsayer_trace::Digest;

use crate::{RecordedRuns, RecordingPlan, record, reuse};

const WHOLE: &str = "whole";

/// What one version of the program did.
pub struct VersionRuns {
    pub path: PathBuf,
    pub store: Store,
    /// In the order of their names.
    pub runs: Vec<Entry>,
    pub reused: usize,
    /// See [`RecordedRuns`] for these three.
    pub unbuilt: Option<String>,
    pub stopped: Vec<String>,
    pub failure: Option<CommandFailure>,
}

impl VersionRuns {
    fn reused(path: PathBuf, store: Store, runs: Vec<Entry>) -> Self {
        Self {
            path,
            store,
            reused: runs.len(),
            runs,
            unbuilt: None,
            stopped: Vec::new(),
            failure: None,
        }
    }
}

/// The stores inside the one at `path` are this command's alone until the file is closed.
pub fn take_turn(path: &Path, observer: &dyn Observer) -> Result<File, Error> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let warn = || observer.warn(&runsayer_job::Warning::StoreBusy);
    match runsayer_job::wait_for_lock(&file, observer.stop(), warn).map_err(Error::writing(path))? {
        true => Ok(file),
        false => Err(Error::Interrupted { kept: "nothing was changed".into() }),
    }
}

/// The store's own runs, if they are all that recording the plan would give.
pub fn as_stored(plan: &RecordingPlan, path: &Path) -> Result<Option<VersionRuns>, Error> {
    let Some(store) = Store::open_if_any(path)? else { return Ok(None) };
    let runs = reuse::of_plan(&store, &store.entries()?, plan, &plan.recording()?)?;
    let is_whole = plan.inputs.as_ref().is_some_and(|inputs| inputs.count() == runs.len());
    Ok(is_whole.then(|| VersionRuns::reused(path.to_owned(), store, runs)))
}

/// Reuses what the store at `path` has of the plan, and empties it if that is nothing.
pub fn aside(
    plan: &RecordingPlan,
    path: PathBuf,
    observer: &dyn Observer,
) -> Result<VersionRuns, Error> {
    if let Some(store) = Store::open_if_any(&path)?
        && reuse::of_plan(&store, &store.entries()?, plan, &plan.recording()?)?.is_empty()
    {
        drop(store);
        discard(&path)?;
    }
    let RecordedRuns { runs, reused, unbuilt, stopped, failure } = record(plan, &path, observer)?;
    Ok(VersionRuns {
        store: Store::open_or_create(&path)?,
        path,
        runs,
        reused,
        unbuilt,
        stopped,
        failure,
    })
}

/// Like [`aside`], for files that nobody edits: even a command without inputs runs only once.
pub fn once(
    plan: &RecordingPlan,
    path: PathBuf,
    observer: &dyn Observer,
) -> Result<VersionRuns, Error> {
    if plan.inputs.is_some() {
        return aside(plan, path, observer);
    }
    let mut plan = plan.clone();
    plan.setup.is_reusable = plan.setup.repeat == 1;
    let wanted = plan.recording()?;
    if let Some(store) = Store::open_if_any(&path)?
        && store.cached::<()>(WHOLE, Digest::default()).is_some()
        && let runs = store.entries()?
        && let Some(id) = runs.first().map(|first| first.recording)
        // A command that is no test gets our stdin, which may be another now.
        && runs.iter().all(|run| run.complete && matches!(run.exit, runsayer_trace::Exit::Test(_)))
        && reuse::is_current(&store, id, &store.recording(id)?, &wanted)?
    {
        return Ok(VersionRuns::reused(path, store, runs));
    }
    let version = aside(&plan, path, observer)?;
    version.store.cache(WHOLE, Digest::default(), &());
    Ok(version)
}

pub fn discard(path: &Path) -> Result<(), Error> {
    Store::delete(path).map_err(Error::writing(path))
}
