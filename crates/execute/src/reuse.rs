//! Which stored runs would come out the same if they were recorded again.

use std::collections::BTreeMap;
use std::time::Duration;

use runsayer_job::each_run::recordings;
use runsayer_job::{Error, runs};
use runsayer_record::{CodeFile, is_unchanged};
use runsayer_store::{Entry, Recording, RecordingId, Store};
use runsayer_trace::Exit;
use tracing::debug;

use crate::RecordingPlan;
use crate::inputs::is_input_of;

/// Those of `entries` that stand for a case of the plan, in the order of their names.
pub(super) fn of_plan(
    store: &Store,
    entries: &[Entry],
    plan: &RecordingPlan,
    wanted: &Recording,
) -> Result<Vec<Entry>, Error> {
    // A store cannot tell whether it has all the parts of an input.
    // After parts, it takes a new recording to make whole runs those that are learned from.
    let latest =
        entries.iter().filter(|entry| !entry.is_generated()).max_by_key(|entry| entry.recording);
    let follows_parts = latest.is_some_and(|entry| entry.provenance.part().is_some());
    let may_reuse = !plan.force && wanted.capture.split.is_none() && !follows_parts;
    let Some(inputs) = plan.inputs.as_ref().filter(|_| may_reuse) else { return Ok(Vec::new()) };
    let mut timeouts = BTreeMap::new();
    for (id, earlier) in recordings(store, entries)? {
        if is_current(store, id, &earlier, wanted)? {
            timeouts.insert(id, earlier.timeout);
        }
    }
    let limit = |timeout: Option<Duration>| timeout.unwrap_or(Duration::MAX);
    let would_end_alike = |entry: &&Entry| match (timeouts.get(&entry.recording), entry.exit) {
        (None, _) | (_, Exit::Interrupted) => false,
        (Some(&earlier), Exit::TimedOut) => limit(earlier) >= limit(wanted.timeout),
        (Some(&earlier), _) => limit(earlier) <= limit(wanted.timeout),
    };
    let candidate = |stored_name: &str| runs::named(entries, stored_name).filter(would_end_alike);
    let mut reused = Vec::new();
    let is_wanted = |name: &str| plan.covers(name) && candidate(inputs.stored_name(name)).is_some();
    if !timeouts.is_empty() {
        for case in inputs.cases(&is_wanted)? {
            let case = case?;
            match candidate(&case.name).filter(|entry| is_input_of(store, entry, &case.input)) {
                Some(entry) => reused.push(entry.clone()),
                None => debug!(file = ?case.file, "not reused: its input has changed"),
            }
        }
    }
    reused.sort_unstable_by(|a, b| a.name.cmp(&b.name));
    Ok(reused)
}

/// Whether nothing has changed that the recording's runs depend on, apart from their inputs.
/// A run's labels are read with its recording's comparison, so a new one needs new runs too.
pub(super) fn is_current(
    store: &Store,
    id: RecordingId,
    earlier: &Recording,
    wanted: &Recording,
) -> Result<bool, Error> {
    let settings = |recording: &Recording| {
        let Recording { fingerprint, scrub, tolerance, inputs, .. } = recording.clone();
        (fingerprint, scrub, tolerance, inputs)
    };
    if settings(earlier) != settings(wanted) {
        debug!(recording = ?id, "not reused: its command, options or environment differ");
        return Ok(false);
    }
    let changed_file = || -> Result<_, Error> {
        if let Some(read) = store.dependencies(id)?.into_iter().find(|read| !is_unchanged(read)) {
            return Ok(Some(read.path));
        }
        let mut code =
            store.code_files(id)?.into_iter().map(|(path, digest)| CodeFile { path, digest });
        Ok(code.find(|file| !file.is_unchanged()).map(|file| file.path))
    };
    let Some(path) = changed_file()? else { return Ok(true) };
    debug!(recording = ?id, file = %path.display(), "not reused: a file that it read may have changed");
    Ok(false)
}
