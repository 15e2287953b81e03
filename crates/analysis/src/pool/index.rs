//! All that is needed of a pool's runs, read from them once and then kept in the store.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;

use runsayer_job::crash::Crash;
use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{CandidateSpace, FACTS_VERSION, FactMatrix, PriorKind, RowEncoder, RunFacts};
use runsayer_oracle::CoveragePoint;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Digest, FunctionRef, Run, UnitId};
use serde::{Deserialize, Serialize};

use crate::hints::{FactReader, Hints};

/// Raise it when [`PoolIndex`] changes.
const LAYOUT: &str = concat!(env!("CARGO_PKG_VERSION"), " 5");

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
    pub landmarks: Incidence<CoveragePoint>,
    pub lines: Incidence<(UnitId, u32)>,
    pub units: Incidence<UnitId>,
    /// By any run.
    pub entered: BTreeSet<FunctionRef>,
    pub paths: BTreeMap<UnitId, String>,
    /// For each of the user's facts, how many runs have it.
    pub user_facts: Vec<usize>,
}

/// Where one run went. A diff needs only its units and the user's facts.
#[derive(Default)]
struct Route {
    crash: Option<u64>,
    landmarks: Vec<CoveragePoint>,
    lines: Vec<(UnitId, u32)>,
    units: BTreeSet<UnitId>,
    functions: BTreeSet<FunctionRef>,
    user_facts: Vec<bool>,
}

impl PoolIndex {
    /// The first `sample` of `entries` choose the candidates.
    pub fn of(
        store: &Store,
        entries: &[Entry],
        (sample, taste): (usize, PriorKind),
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let cache = &if taste.is_for_failures() { "pool".to_owned() } else { format!("{taste:?}") };
        let versions = Digest::of_parts([LAYOUT, FACTS_VERSION, &sample.to_string()]);
        let runs = entries.iter().map(|entry| entry.id.to_bytes());
        let key = Digest::of_parts(
            [versions, hints.digest()].map(Digest::to_bytes).into_iter().chain(runs),
        );
        if let Some(index) = store.cached::<Self>(cache, key).filter(Self::is_consistent) {
            return Ok(index);
        }
        let index = Self::read(store, entries, (sample, taste), hints, observer)?;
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
        (sample, taste): (usize, PriorKind),
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let families = taste.families();
        let reader = FactReader::for_families(&families, store, entries, hints, observer)?;
        let (code, units, own) = (&reader.code, reader.code.units(), hints.ids());
        let route = |run: &Run, facts: &RunFacts| {
            let user_facts = own.iter().map(|&fact| facts.holds(fact)).collect();
            let route = Route { units: run.trace.units(), user_facts, ..Route::default() };
            if !taste.is_for_failures() {
                return route;
            }
            Route {
                crash: Crash::of(run, units).map(|it| it.cause()),
                landmarks: CoveragePoint::all_of(run, code),
                lines: (run.trace.statements(units).into_keys())
                    .map(|at| (at.unit, units.site(at).line))
                    .collect(),
                functions: run.trace.functions(units).collect(),
                ..route
            }
        };
        let paths = units.iter().map(|unit| (unit.id, unit.path.clone())).collect();
        let mut coverage =
            PoolCoverage { paths, user_facts: vec![0; own.len()], ..PoolCoverage::default() };
        let (first, rest) = entries.split_at(sample);
        observer.start("reading runs", Some(entries.len()));

        let mut matrix = FactMatrix::default();
        let read = |entry: &Entry, run: &Run| {
            reader.read(entry, run, &families).map(|facts| (route(run, &facts), facts))
        };
        each_run(store, first, units, observer, read, |entry, read| {
            if let Some((route, facts)) = read {
                matrix.push(&facts);
                coverage.push(entry, route);
            }
        })?;
        let sample = matrix.rows();
        let mut space = CandidateSpace::with_prior(&matrix, &Vec::from_iter(0..sample), taste);
        drop(matrix);

        let placer = RowEncoder::new(&space);
        let place = |entry: &Entry, run: &Run| {
            let facts = reader.read_selected(entry, run, &placer.selection)?;
            Ok((route(run, &facts), placer.row_of(&facts)))
        };
        each_run(store, rest, units, observer, place, |entry, placed| {
            if let Some((route, row)) = placed {
                space.push(&row);
                coverage.push(entry, route);
            }
        })?;
        Ok(Self { space, sample, coverage, idle_patterns: reader.idle_patterns() })
    }
}

impl PoolCoverage {
    fn push(&mut self, entry: &Entry, route: Route) {
        self.names.push(entry.name.clone());
        self.crashes.push(route.crash);
        self.landmarks.push(route.landmarks);
        self.lines.push(route.lines);
        self.units.push(route.units);
        self.entered.extend(route.functions);
        for (count, holds) in self.user_facts.iter_mut().zip(route.user_facts) {
            *count += usize::from(holds);
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Incidence<T> {
    things: Vec<T>,
    rows: Vec<Vec<u8>>,
    /// Needed only while rows are added.
    #[serde(skip, default = "HashMap::new")]
    positions: HashMap<T, usize>,
}

impl<T> Default for Incidence<T> {
    fn default() -> Self {
        Self { things: Vec::new(), rows: Vec::new(), positions: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Incidence<T> {
    pub fn push(&mut self, things: impl IntoIterator<Item = T>) {
        let mut row = Vec::new();
        for thing in things {
            let position = *self.positions.entry(thing).or_insert_with(|| {
                self.things.push(thing);
                self.things.len() - 1
            });
            row.resize(row.len().max(position / 8 + 1), 0);
            row[position / 8] |= 1 << (position % 8);
        }
        self.rows.push(row);
    }

    /// Each thing that some of these rows have, with how many of them do.
    pub fn counts(&self, rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = (T, u32)> {
        let mut counts = vec![0; self.things.len()];
        for row in rows {
            for (counts, byte) in counts.chunks_mut(8).zip(&self.rows[row]) {
                for (bit, count) in counts.iter_mut().enumerate() {
                    *count += u32::from(byte >> bit & 1);
                }
            }
        }
        self.all().zip(counts).filter(|&(_, count)| count > 0)
    }

    pub fn in_any(&self, rows: impl IntoIterator<Item = usize>) -> impl Iterator<Item = T> {
        self.counts(rows).map(|(thing, _)| thing)
    }

    pub fn all(&self) -> impl Iterator<Item = T> {
        self.things.iter().copied()
    }
}
