//! Runs a store's inputs again, each with the command that it had.

use std::path::Path;

use runsayer_execute::RecordingPlan;
use runsayer_execute::side_store::{VersionRuns, aside};
use runsayer_job::{Error, Observer, runs};
use runsayer_store::{Entry, Store};
use runsayer_trace::Provenance;

use super::FOLDER;

pub(super) fn all(
    plans: &[RecordingPlan],
    path: &Path,
    observer: &dyn Observer,
) -> Result<Vec<VersionRuns>, Error> {
    let folder = |at| path.join(if at == 0 { FOLDER.to_owned() } else { format!("{FOLDER}-{at}") });
    plans.iter().enumerate().map(|(at, plan)| aside(plan, folder(at), observer)).collect()
}

/// A test that passes is not run again, so its first attempt may have to stand for a later one.
pub(super) fn of<'v>(versions: &'v [VersionRuns], entry: &Entry) -> Option<(&'v Store, &'v Entry)> {
    let named =
        |name: &str| versions.iter().find_map(|it| Some((&it.store, runs::named(&it.runs, name)?)));
    match &entry.provenance {
        Provenance::Repeated(_, original) => named(&entry.name).or_else(|| named(original)),
        _ => named(&entry.name),
    }
}
