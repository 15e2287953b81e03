//! Working through many stored runs on every core, in bounded memory.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::iter;
use std::sync::mpsc;

use runsayer_store::{Entry, PackedRun, Recording, RecordingId, Store};
use runsayer_trace::{Run, Units};

use crate::{Error, Observer, Warning};

/// A thread is handed up to so many runs at once, or as many as reach so many stored bytes.
const BATCH_RUNS: usize = 32;
const BATCH_BYTES: usize = 64 << 10;
/// How many batches may be under way for each thread.
const AHEAD: usize = 4;

/// `take` gets each result of `work` in the order of `entries`; for a damaged run, None.
/// Only this thread can read the store, so it does that and `take` while the pool's threads work.
pub fn each_run<'e, T: Send>(
    store: &Store,
    entries: &'e [Entry],
    units: &Units,
    observer: &dyn Observer,
    work: impl Fn(&Entry, &Run) -> Result<T, Error> + Sync,
    mut take: impl FnMut(&'e Entry, Option<T>),
) -> Result<(), Error> {
    let window = AHEAD * rayon::current_num_threads();
    tracing::debug!(runs = entries.len(), "reading stored runs");
    let mut batches = batches(store, entries, (entries.len() / window).clamp(1, BATCH_RUNS));
    let work_on = &|(entry, packed): Fetched<'e>| {
        (entry, packed.and_then(|packed| packed.unpack(units)).map(|run| work(entry, &run)))
    };
    rayon::in_place_scope_fifo(|scope| {
        let mut under_way = VecDeque::new();
        loop {
            for batch in batches.by_ref().take(window - under_way.len()) {
                let (sender, receiver) = mpsc::sync_channel(1);
                scope.spawn_fifo(move |_| {
                    // After an error, nobody waits for it.
                    let _ = sender.send(Vec::from_iter(batch.into_iter().map(work_on)));
                });
                under_way.push_back(receiver);
            }
            // If a thread has panicked, the scope passes that on.
            let Some(Ok(results)) = under_way.pop_front().map(|receiver| receiver.recv()) else {
                return Ok(());
            };
            for (entry, result) in results {
                if let Err(cause) = &result {
                    observer.warn(&Warning::DamagedRun { cause: cause.to_string() });
                }
                take(entry, result.ok().transpose()?);
                observer.advance();
            }
            if observer.is_stopped() {
                let kept = "the store's runs and labels are kept".into();
                return Err(Error::Interrupted { kept });
            }
        }
    })
}

type Fetched<'e> = (&'e Entry, Result<PackedRun, runsayer_store::Error>);

fn batches<'e>(
    store: &Store,
    entries: &'e [Entry],
    most_runs: usize,
) -> impl Iterator<Item = Vec<Fetched<'e>>> {
    let mut fetched = entries.iter().map(|entry| (entry, store.packed(entry)));
    iter::from_fn(move || {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while batch.len() < most_runs
            && bytes < BATCH_BYTES
            && let Some(run) = fetched.next()
        {
            bytes += run.1.as_ref().map_or(0, PackedRun::size);
            batch.push(run);
        }
        Some(batch).filter(|batch| !batch.is_empty())
    })
}

pub fn recordings(
    store: &Store,
    entries: &[Entry],
) -> Result<BTreeMap<RecordingId, Recording>, Error> {
    let ids: BTreeSet<_> = entries.iter().map(|entry| entry.recording).collect();
    ids.into_iter().map(|id| Ok((id, store.recording(id)?))).collect()
}
