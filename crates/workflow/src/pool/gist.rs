//! All that is needed of a pool's runs, read from them once and then kept in the store.

use std::collections::{BTreeMap, BTreeSet};

use runsayer_job::crash::Crash;
use runsayer_job::each_run::each_run;
use runsayer_job::{Error, Observer};
use runsayer_learn::{Facts, Matrix, Placer, Space, Taste, VOCABULARY_VERSION};
use runsayer_oracle::Landmark;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Digest, FunctionRef, Run, UnitId};
use serde::{Deserialize, Serialize};

use super::Incidence;
use crate::hints::{FactReader, Hints};

/// Raise it when [`Gist`] changes.
const LAYOUT: &str = concat!(env!("CARGO_PKG_VERSION"), " 5");

#[derive(Serialize, Deserialize)]
pub(crate) struct Gist {
    pub space: Space,
    /// This many of the first rows chose the space's candidates.
    pub sample: usize,
    pub reach: Reach,
    /// The patterns to ignore that matched no fact of those rows.
    pub idle_patterns: Vec<String>,
}

/// By row. A damaged run has none.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Reach {
    pub names: Vec<String>,
    /// See [`Crash::cause`].
    pub crashes: Vec<Option<u64>>,
    pub landmarks: Incidence<Landmark>,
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
    landmarks: Vec<Landmark>,
    lines: Vec<(UnitId, u32)>,
    units: BTreeSet<UnitId>,
    functions: BTreeSet<FunctionRef>,
    user_facts: Vec<bool>,
}

impl Gist {
    /// The first `sample` of `entries` choose the candidates.
    pub fn of(
        store: &Store,
        entries: &[Entry],
        (sample, taste): (usize, Taste),
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let cache = &if taste.is_for_bugs() { "pool".to_owned() } else { format!("{taste:?}") };
        let versions = Digest::of_parts([LAYOUT, VOCABULARY_VERSION, &sample.to_string()]);
        let runs = entries.iter().map(|entry| entry.id.to_bytes());
        let key = Digest::of_parts(
            [versions, hints.digest()].map(Digest::to_bytes).into_iter().chain(runs),
        );
        if let Some(gist) = store.cached::<Self>(cache, key).filter(Self::is_consistent) {
            return Ok(gist);
        }
        let gist = Self::read(store, entries, (sample, taste), hints, observer)?;
        store.cache(cache, key, &gist);
        Ok(gist)
    }

    fn is_consistent(&self) -> bool {
        self.space.is_consistent()
            && [self.reach.names.len(), self.reach.crashes.len()] == [self.space.rows(); 2]
    }

    fn read(
        store: &Store,
        entries: &[Entry],
        (sample, taste): (usize, Taste),
        hints: &Hints,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let families = taste.families();
        let reader = FactReader::for_families(&families, store, entries, hints, observer)?;
        let (code, units, own) = (&reader.code, reader.code.units(), hints.ids());
        let route = |run: &Run, facts: &Facts| {
            let user_facts = own.iter().map(|&fact| facts.holds(fact)).collect();
            let route = Route { units: run.trace.units(), user_facts, ..Route::default() };
            if !taste.is_for_bugs() {
                return route;
            }
            Route {
                crash: Crash::of(run, units).map(|it| it.cause()),
                landmarks: Landmark::all_of(run, code),
                lines: (run.trace.statements(units).into_keys())
                    .map(|at| (at.unit, units.site(at).line))
                    .collect(),
                functions: run.trace.functions(units).collect(),
                ..route
            }
        };
        let paths = units.iter().map(|unit| (unit.id, unit.path.clone())).collect();
        let mut reach = Reach { paths, user_facts: vec![0; own.len()], ..Reach::default() };
        let (first, rest) = entries.split_at(sample);
        observer.start("reading runs", Some(entries.len()));

        let mut matrix = Matrix::default();
        let read = |entry: &Entry, run: &Run| {
            reader.read(entry, run, &families).map(|facts| (route(run, &facts), facts))
        };
        each_run(store, first, units, observer, read, |entry, read| {
            if let Some((route, facts)) = read {
                matrix.push(&facts);
                reach.push(entry, route);
            }
        })?;
        let sample = matrix.rows();
        let mut space = Space::with_taste(&matrix, &Vec::from_iter(0..sample), taste);
        drop(matrix);

        let placer = Placer::new(&space);
        let place = |entry: &Entry, run: &Run| {
            let facts = reader.read_selected(entry, run, &placer.selection)?;
            Ok((route(run, &facts), placer.row_of(&facts)))
        };
        each_run(store, rest, units, observer, place, |entry, placed| {
            if let Some((route, row)) = placed {
                space.push(&row);
                reach.push(entry, route);
            }
        })?;
        Ok(Self { space, sample, reach, idle_patterns: reader.idle_patterns() })
    }
}

impl Reach {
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
