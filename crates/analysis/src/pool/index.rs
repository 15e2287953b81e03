//! All that is needed of a pool's runs, read from them once and then kept in the store.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

use fixedbitset::FixedBitSet;
use runsayer_job::crash::Crash;
use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{
    CandidateSpace, FACTS_VERSION, FactMatrix, PriorKind, RowEncoder, RunFacts, SiteWeights,
};
use runsayer_store::{Entry, Store};
use runsayer_trace::{Digest, FunctionRef, Run, UnitId};
use serde::{Deserialize, Serialize};

use crate::coverage::CoveragePoint;
use crate::hints::{FactReader, Hints};

/// Raise it when [`PoolIndex`] changes.
const LAYOUT: &str = concat!(env!("CARGO_PKG_VERSION"), " 7");

/// The candidate facts of a pool, and where its runs went.
#[derive(Serialize, Deserialize)]
pub struct PoolIndex {
    pub space: CandidateSpace,
    /// This many of the first rows chose the space's candidates.
    pub sample: usize,
    pub coverage: PoolCoverage,
    /// The patterns to ignore that matched no fact of those rows.
    pub idle_patterns: Vec<String>,
}

/// By row. A damaged run has none.
#[derive(Default, Serialize, Deserialize)]
pub struct PoolCoverage {
    pub names: Vec<String>,
    /// See [`Crash::cause`].
    pub crashes: Vec<Option<u64>>,
    /// See [`Run::shown_length`].
    pub lengths: Vec<usize>,
    pub points: SetsByRow<CoveragePoint>,
    pub lines: SetsByRow<(UnitId, u32)>,
    pub units: SetsByRow<UnitId>,
    /// By any run.
    pub entered: BTreeSet<FunctionRef>,
    pub paths: BTreeMap<UnitId, String>,
    /// For each of the user's facts, how many runs have it.
    pub user_facts: Vec<usize>,
}

/// Where one run went. A diff needs only its units and the user's facts.
#[derive(Default)]
struct RunCoverage {
    crash: Option<u64>,
    length: usize,
    points: Vec<CoveragePoint>,
    lines: Vec<(UnitId, u32)>,
    units: BTreeSet<UnitId>,
    functions: BTreeSet<FunctionRef>,
    user_facts: Vec<bool>,
}

impl PoolIndex {
    /// The first `sample` of `entries` choose the candidates.
    pub(super) fn of(
        store: &Store,
        entries: &[Entry],
        sample: usize,
        (prior, sites): (PriorKind, &SiteWeights),
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let cache = &if prior.is_for_failures() { "pool".to_owned() } else { format!("{prior:?}") };
        let versions = Digest::of_parts([LAYOUT, FACTS_VERSION, &sample.to_string()]);
        let runs = entries.iter().map(|entry| entry.id.to_bytes());
        let key = Digest::of_parts(
            [versions, hints.digest(), sites.digest()]
                .map(Digest::to_bytes)
                .into_iter()
                .chain(runs),
        );
        if let Some(index) = store.cached::<Self>(cache, key).filter(Self::is_consistent) {
            return Ok(index);
        }
        tracing::debug!(runs = entries.len(), sample, ?prior, "indexing the pool");
        let index = Self::read(store, entries, sample, (prior, sites), hints, observer)?;
        store.cache(cache, key, &index);
        Ok(index)
    }

    fn is_consistent(&self) -> bool {
        self.space.is_consistent()
            && [self.coverage.names.len(), self.coverage.crashes.len()] == [self.space.rows(); 2]
    }

    fn read(
        store: &Store,
        entries: &[Entry],
        sample: usize,
        (prior, sites): (PriorKind, &SiteWeights),
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let families = prior.families();
        let reader = FactReader::for_families(&families, store, entries, hints, observer)?;
        let (code, units, own) = (&reader.code, reader.code.units(), hints.ids());
        let covered = |run: &Run, facts: &RunFacts| {
            let user_facts = own.iter().map(|&fact| facts.holds(fact)).collect();
            let covered =
                RunCoverage { units: run.trace.units(), user_facts, ..RunCoverage::default() };
            if !prior.is_for_failures() {
                return covered;
            }
            RunCoverage {
                crash: Crash::of(run, units).map(|crash| crash.cause()),
                length: run.shown_length(),
                points: CoveragePoint::all_of(run, code),
                lines: (run.trace.statements(units).into_keys())
                    .map(|at| (at.unit, units.site(at).line))
                    .collect(),
                functions: run.trace.functions(units).collect(),
                ..covered
            }
        };
        let paths = units.iter().map(|unit| (unit.id, unit.path.clone())).collect();
        let mut coverage =
            PoolCoverage { paths, user_facts: vec![0; own.len()], ..PoolCoverage::default() };
        let (first, rest) = entries.split_at(sample);
        observer.start("reading runs", Some(entries.len()));

        let mut matrix = FactMatrix::default();
        let read = |entry: &Entry, run: &Run| {
            reader.read(entry, run, &families).map(|facts| (covered(run, &facts), facts))
        };
        each_run(store, first, units, observer, read, |entry, read| {
            if let Some((covered, facts)) = read {
                matrix.push(&facts);
                coverage.push(entry, covered);
            }
        })?;
        let sample = matrix.rows();
        let mut space =
            CandidateSpace::with_weights(&matrix, &Vec::from_iter(0..sample), prior, sites);
        drop(matrix);

        let encoder = RowEncoder::new(&space);
        let encode = |entry: &Entry, run: &Run| {
            let facts = reader.read_selected(entry, run, &encoder.selection)?;
            Ok((covered(run, &facts), encoder.row_of(&facts)))
        };
        each_run(store, rest, units, observer, encode, |entry, encoded| {
            if let Some((covered, row)) = encoded {
                space.push(&row);
                coverage.push(entry, covered);
            }
        })?;
        Ok(Self { space, sample, coverage, idle_patterns: reader.idle_patterns() })
    }
}

impl PoolCoverage {
    fn push(&mut self, entry: &Entry, covered: RunCoverage) {
        self.names.push(entry.name.clone());
        self.crashes.push(covered.crash);
        self.lengths.push(covered.length);
        self.points.push(covered.points);
        self.lines.push(covered.lines);
        self.units.push(covered.units);
        self.entered.extend(covered.functions);
        for (count, holds) in self.user_facts.iter_mut().zip(covered.user_facts) {
            *count += usize::from(holds);
        }
    }
}

/// Which items each row has, at one bit an item.
#[derive(Serialize, Deserialize)]
pub struct SetsByRow<T> {
    items: Vec<T>,
    rows: Vec<FixedBitSet>,
    /// Needed only while rows are added.
    #[serde(skip, default = "HashMap::new")]
    positions: HashMap<T, usize>,
}

impl<T> Default for SetsByRow<T> {
    fn default() -> Self {
        Self { items: Vec::new(), rows: Vec::new(), positions: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> SetsByRow<T> {
    pub fn push(&mut self, items: impl IntoIterator<Item = T>) {
        let mut row = FixedBitSet::new();
        for item in items {
            let position = *self.positions.entry(item).or_insert_with(|| {
                self.items.push(item);
                self.items.len() - 1
            });
            row.grow_and_insert(position);
        }
        self.rows.push(row);
    }

    /// Each item that some of these rows have, with how many of them do.
    pub fn counts(&self, rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (T, u32)> {
        let mut counts = vec![0; self.items.len()];
        for row in rows {
            self.rows[row].ones().for_each(|position| counts[position] += 1);
        }
        self.all().zip(counts).filter(|&(_, count)| count > 0)
    }

    pub fn in_any(&self, rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = T> {
        self.counts(rows).map(|(item, _)| item)
    }

    pub fn all(&self) -> impl Iterator<Item = T> {
        self.items.iter().copied()
    }
}
