//! Which stored runs would come out the same if they were recorded again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use runsayer_record::CodeFile;
use runsayer_store::{Entry, Recording, RecordingId, Store};
use runsayer_trace::{Digest, Exit};

use super::Plan;
use crate::inputs::Inputs;
use crate::{Error, runs};

/// The sorted names of the cases that need no new run.
pub(super) fn of_plan(
    store: &Store,
    plan: &Plan,
    wanted: &Recording,
) -> Result<Vec<String>, Error> {
    match &plan.inputs {
        // Nothing tells whether the code of a black box has changed.
        Some(inputs) if !plan.force && !plan.setup.capture.black_box => {
            let mut entries = store.entries()?;
            entries.retain(|entry| plan.covers(&entry.name));
            up_to_date(store, entries, wanted, inputs)
        }
        _ => Ok(Vec::new()),
    }
}

fn up_to_date(
    store: &Store,
    mut entries: Vec<Entry>,
    wanted: &Recording,
    inputs: &Inputs,
) -> Result<Vec<String>, Error> {
    let mut timeouts = BTreeMap::new();
    for id in entries.iter().map(|entry| entry.recording).collect::<BTreeSet<_>>() {
        let earlier = store.recording(id)?;
        if has_same_settings(&earlier, wanted) && code_is_unchanged(store, id)? {
            timeouts.insert(id, earlier.timeout);
        }
    }
    let limit = |timeout: Option<Duration>| timeout.unwrap_or(Duration::MAX);
    entries.retain(|entry| match (timeouts.get(&entry.recording), entry.exit) {
        (None, _) | (_, Exit::Interrupted) => false,
        (Some(&earlier), Exit::TimedOut) => limit(earlier) >= limit(wanted.timeout),
        _ => true,
    });
    let mut names = Vec::new();
    if !entries.is_empty() {
        for case in inputs.cases(&|name| runs::named(&entries, name).is_some())? {
            let case = case?;
            if runs::named(&entries, &case.name)
                .is_some_and(|it| it.input == Digest::of(&case.input))
            {
                names.push(case.name);
            }
        }
    }
    names.sort_unstable();
    Ok(names)
}

/// A run's labels are read with its recording's comparison, so a new one needs new runs too.
fn has_same_settings(a: &Recording, b: &Recording) -> bool {
    a.fingerprint == b.fingerprint && a.scrub == b.scrub && a.tolerance == b.tolerance
}

pub(super) fn code_is_unchanged(store: &Store, id: RecordingId) -> Result<bool, Error> {
    code_is_unchanged_at(store, id, |path| path)
}

/// `place` says where a recorded file is now.
pub(super) fn code_is_unchanged_at(
    store: &Store,
    id: RecordingId,
    place: impl Fn(PathBuf) -> PathBuf,
) -> Result<bool, Error> {
    let mut files = store.code_files(id)?.into_iter();
    Ok(files.all(|(path, digest)| CodeFile { path: place(path), digest }.is_unchanged()))
}
