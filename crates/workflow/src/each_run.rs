//! Working through many stored runs on every core, in bounded memory.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;

use rayon::prelude::*;
use runsayer_store::{Entry, Recording, RecordingId, Store};
use runsayer_trace::{Run, Units};

use crate::{Error, Observer, Warning};

/// How many runs each thread gets before the results are handed over.
const BATCH: usize = 32;

/// `take` gets each result of `work` in the order of `entries`; for a damaged run, None.
pub(crate) fn each_run<'e, T: Send>(
    store: &Store,
    entries: &'e [Entry],
    units: &Units,
    observer: &dyn Observer,
    work: impl Fn(&Entry, &Run) -> Result<T, Error> + Sync,
    mut take: impl FnMut(&'e Entry, Option<T>),
) -> Result<(), Error> {
    let read = |batch: &&[Entry]| Vec::from_iter(batch.iter().map(|entry| store.packed(entry)));
    let mut batches = entries.chunks(BATCH * rayon::current_num_threads()).peekable();
    let mut upcoming = batches.peek().map(read);
    while let Some((batch, packed)) = batches.next().zip(upcoming.take()) {
        let mut results: Vec<Result<Result<T, Error>, runsayer_store::Error>> = Vec::new();
        // Only this thread can read the store, so it does that while the others work.
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                (batch.par_iter().zip(packed))
                    .map(|(entry, packed)| Ok(work(entry, &packed?.unpack(units)?)))
                    .collect_into_vec(&mut results);
            });
            upcoming = batches.peek().map(read);
        });
        for (entry, result) in batch.iter().zip(results) {
            if let Err(cause) = &result {
                observer.warn(&Warning::DamagedRun { cause: cause.to_string() });
            }
            take(entry, result.ok().transpose()?);
            observer.advance();
        }
        if observer.stop().load(Ordering::Relaxed) {
            return Err(Error::Interrupted { kept: "the store's runs and labels are kept".into() });
        }
    }
    Ok(())
}

pub(crate) fn recordings(
    store: &Store,
    entries: &[Entry],
) -> Result<BTreeMap<RecordingId, Recording>, Error> {
    let ids: BTreeSet<_> = entries.iter().map(|entry| entry.recording).collect();
    ids.into_iter().map(|id| Ok((id, store.recording(id)?))).collect()
}
