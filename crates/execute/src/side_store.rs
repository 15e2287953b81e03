//! Recordings that are kept beside a store's own runs, in stores inside its folder.

use std::fs::File;
use std::path::{Path, PathBuf};

use runsayer_job::{Error, Observer};
use runsayer_store::{Entry, Store};
use runsayer_trace::Digest;

use crate::{RecordedRuns, RecordingPlan, reuse};

/// In the cache of a side store: that its command ran to the end.
const WHOLE: &str = "whole";

/// The stores that commands keep inside the user's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SideStore {
    /// The two versions of a diff.
    Base,
    Changed,
    /// The runs of `check-fix`, for each of the plans that rerun the store's.
    Fixed(usize),
    /// The inputs that its search found, until they get a label.
    Searched,
    Mutants,
    /// Until there is something to mutate, the earlier mutants stay.
    MutantsDraft,
}

impl SideStore {
    /// Its folder, inside that of the user's store.
    pub fn within(self, store: &Path) -> PathBuf {
        store.join(match self {
            Self::Base => "base".into(),
            Self::Changed => "changed".into(),
            Self::Fixed(0) => "fixed".into(),
            Self::Fixed(number) => format!("fixed-{number}"),
            Self::Searched => "searched".into(),
            Self::Mutants => "mutants".into(),
            Self::MutantsDraft => "mutants-draft".into(),
        })
    }

    /// A user may keep stores of their own there too, as for shards.
    pub fn is_at(folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let kind = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '-');
        [Self::Base, Self::Changed, Self::Fixed(0), Self::Searched, Self::Mutants]
            .iter()
            .any(|known| known.within(Path::new("")) == Path::new(kind))
    }
}

/// What one version of the program did.
pub struct VersionRuns {
    pub path: PathBuf,
    pub store: Store,
    pub recorded: RecordedRuns,
}

impl VersionRuns {
    /// Whatever was at `path` is discarded.
    pub(crate) fn empty(path: PathBuf) -> Result<Self, Error> {
        discard(&path)?;
        Ok(Self { store: Store::open_or_create(&path)?, path, recorded: RecordedRuns::default() })
    }

    fn reused(path: PathBuf, store: Store, runs: Vec<Entry>) -> Self {
        let recorded = RecordedRuns { reused: runs.len(), runs, ..Default::default() };
        Self { path, store, recorded }
    }
}

/// The stores inside the one at `path` are this command's alone until the file is closed.
pub fn lock(path: &Path, observer: &dyn Observer) -> Result<File, Error> {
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
pub fn record(
    plan: &RecordingPlan,
    path: PathBuf,
    observer: &dyn Observer,
) -> Result<VersionRuns, Error> {
    if let Some(store) = Store::open_if_any(&path)?
        && reuse::of_plan(&store, &store.entries()?, plan, &plan.recording()?)?.is_empty()
    {
        tracing::debug!(store = %path.display(), "emptying a side store, since none of it is up to date");
        drop(store);
        discard(&path)?;
    }
    let recorded = crate::record::record_runs(plan, &path, observer)?;
    Ok(VersionRuns { store: Store::open_or_create(&path)?, path, recorded })
}

/// Like [`record`], for files that nobody edits: even a command without inputs runs only once.
pub(crate) fn record_once(
    plan: &RecordingPlan,
    path: PathBuf,
    observer: &dyn Observer,
) -> Result<VersionRuns, Error> {
    if plan.inputs.is_some() {
        return record(plan, path, observer);
    }
    let mut plan = plan.clone();
    plan.setup.is_reusable = plan.setup.repeat == 1;
    let wanted = plan.recording()?;
    if let Some(store) = Store::open_if_any(&path)?
        && store.cached::<()>(WHOLE, Digest::default()).is_some()
        && let runs = store.entries()?
        && let Some(id) = runs.first().map(|first| first.recording)
        // A command that is no test gets our stdin, which may be another now.
        && runs.iter().all(|run| run.complete && run.is_test())
        && reuse::is_current(&store, id, &store.recording(id)?, &wanted)?
    {
        return Ok(VersionRuns::reused(path, store, runs));
    }
    let version = record(&plan, path, observer)?;
    version.store.cache(WHOLE, Digest::default(), &());
    Ok(version)
}

pub fn discard(path: &Path) -> Result<(), Error> {
    Store::delete(path).map_err(Error::writing(path))
}
