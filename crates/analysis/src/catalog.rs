//! Every run of a store, in its group, with the start of its input and output.

use runsayer_edits::edit_distance;
use runsayer_job::runs::RunDetails;
use runsayer_job::{Error, Observer};
use runsayer_learn::CandidateBits;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Behaviour, Units};

use crate::Hints;
use crate::pool::RunPool;
use crate::triage::{Triage, of_pool};

const PREVIEW_BYTES: usize = 240;
const LARGEST_CALL: usize = 4096;
/// Of so many runs that did most nearly the same, the nearest is the one whose input is most alike.
const SHORTLIST: usize = 12;

/// The runs that a page lists. A run is known by its position in the triage.
pub struct RunCatalog {
    pub triage: Triage,
    pub previews: Vec<RunPreview>,
    /// In the pool. A run that could not be read with the others has none.
    pub rows: Vec<Option<usize>>,
    /// By row of the pool.
    candidate_bits: Vec<CandidateBits>,
    units: Units,
}

/// The start of a run's input and output.
#[derive(Default)]
pub struct RunPreview {
    pub input: Vec<u8>,
    pub output: Vec<u8>,
    /// The whole input and behaviour, if it is small and has a result.
    pub call: Option<Box<(Vec<u8>, Behaviour)>>,
}

impl RunPreview {
    /// That of a damaged run is empty.
    pub fn all<'e>(
        entries: impl ExactSizeIterator<Item = &'e Entry>,
        store: &Store,
        observer: &dyn Observer,
    ) -> Vec<Self> {
        let start = |bytes: &[u8]| bytes[..bytes.len().min(PREVIEW_BYTES)].to_vec();
        let of = |entry| {
            let (whole, behaviour) = (store.input(entry).ok()?, store.behaviour(entry).ok()?);
            let (input, output) = (start(&whole), start(&behaviour.output().start));
            let size = whole.len() + behaviour.output().start.len() + behaviour.stdout.start.len();
            let is_small_call = behaviour.result.is_some() && size <= LARGEST_CALL;
            Some(Self { input, output, call: is_small_call.then(|| Box::new((whole, behaviour))) })
        };
        observer.start("listing runs", Some(entries.len()));
        entries.inspect(|_| observer.advance()).map(|entry| of(entry).unwrap_or_default()).collect()
    }
}

impl RunCatalog {
    pub fn new(
        pool: &RunPool,
        all: Vec<Entry>,
        store: &Store,
        hints: &Hints,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let (units, rows) = (store.units(&all)?, pool.rows());
        let triage = of_pool(pool, all, store, hints, seed)?;
        let entries = || triage.runs.iter().map(|(entry, _)| entry);
        let rows = entries().map(|entry| rows.get(entry.name.as_str()).copied()).collect();
        let previews = RunPreview::all(entries(), store, observer);
        let candidate_bits = pool.index.space.candidate_bits();
        Ok(Self { triage, previews, rows, candidate_bits, units })
    }

    pub fn entry(&self, run: usize) -> &Entry {
        &self.triage.runs[run].0
    }

    pub fn details(&self, run: usize, store: &Store) -> Result<RunDetails, Error> {
        RunDetails::of(self.entry(run).clone(), store, self.units.clone())
    }

    /// The one of `others` that is most like the run.
    pub fn nearest(&self, run: usize, others: &[usize]) -> Option<usize> {
        let own = &self.candidate_bits[self.rows[run]?];
        let apart =
            |&other: &usize| Some((own.distance(&self.candidate_bits[self.rows[other]?]), other));
        let mut near: Vec<_> =
            others.iter().filter(|&&other| other != run).filter_map(apart).collect();
        if near.len() > SHORTLIST {
            near.select_nth_unstable(SHORTLIST);
            near.truncate(SHORTLIST);
        }
        let input = |run: usize| &self.previews[run].input;
        near.into_iter()
            .min_by_key(|&(facts, other)| (edit_distance(input(run), input(other)), facts, other))
            .map(|(_, other)| other)
    }
}
