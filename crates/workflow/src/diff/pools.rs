//! The facts of both versions' runs, which a diff's rules are made of.
//!
//! Reading all the facts of a run can take longer than making it. So that is done for the base,
//! whose facts are cached with its runs, and the new version adds only those that are quick to read.

use std::collections::BTreeSet;

use runsayer_analysis::pool::{RunPool, SAMPLE, shuffle_by_name};
use runsayer_execute::side_store::VersionRuns;
use runsayer_job::{Error, Observer};
use runsayer_learn::PriorKind;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Capture, Digest};

use super::Request;

pub(super) fn is_held_out(name: &str, request: &Request) -> bool {
    let draw = Digest::of_parts([name.as_bytes(), &request.seed.to_le_bytes()]);
    request.hold_out.is_some_and(|share| (draw.0 as f64) < share * u64::MAX as f64)
}

/// None if the base has no traces. It does not depend on which runs changed.
pub(super) fn before(
    base: &VersionRuns,
    request: &Request,
    observer: &dyn Observer,
) -> Result<Option<RunPool>, Error> {
    let capture = capture_of(&base.store, &base.runs)?;
    if capture.black_box {
        return Ok(None);
    }
    let (entries, sample) = sample_first(base.runs.clone(), request, [SAMPLE, 0], |_| false);
    let (choice, hints) = ((sample, PriorKind::ChangesBefore), request.hints.without_facts());
    RunPool::unlabelled(&base.store, entries, capture, choice, &hints, observer).map(Some)
}

pub(super) fn after(
    (store, entries): (&Store, Vec<Entry>),
    is_beside_the_base: bool,
    changed: &BTreeSet<&str>,
    request: &Request,
    observer: &dyn Observer,
) -> Result<RunPool, Error> {
    let capture = capture_of(store, &entries)?;
    let taste = if is_beside_the_base { PriorKind::ChangesInBrief } else { PriorKind::Changes };
    let (entries, sample) =
        sample_first(entries, request, [SAMPLE / 2; 2], |name| changed.contains(name));
    RunPool::unlabelled(store, entries, capture, (sample, taste), &request.hints, observer)
}

fn capture_of(store: &Store, entries: &[Entry]) -> Result<Capture, Error> {
    let recording = entries.first().map(|it| store.recording(it.recording)).transpose()?;
    Ok(recording.map(|it| it.capture).unwrap_or_default())
}

/// The sample has `room` for so many unchanged and changed runs. Also gives its size.
fn sample_first(
    mut entries: Vec<Entry>,
    request: &Request,
    mut room: [usize; 2],
    has_changed: impl Fn(&str) -> bool,
) -> (Vec<Entry>, usize) {
    shuffle_by_name(&mut entries);
    let (sample, rest): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| {
        let room = &mut room[usize::from(has_changed(&entry.name))];
        let is_taken = *room > 0 && !is_held_out(&entry.name, request);
        *room -= usize::from(is_taken);
        is_taken
    });
    let size = sample.len();
    ([sample, rest].concat(), size)
}
