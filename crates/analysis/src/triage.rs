//! Grouping a store's runs, and putting them in the order in which to look at them.

use std::collections::{BTreeMap, HashSet};

use runsayer_job::crash::Crash;
use runsayer_job::{Error, runs};
use runsayer_learn::{DistinctiveToken, RunCluster, TriageContext};
use runsayer_oracle::Condition;
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

use crate::Hints;
use crate::pool::RunPool;

/// Runs in groups.
#[derive(Debug)]
pub struct Triage {
    /// In the order in which to look at them, each with a position in `groups`.
    pub runs: Vec<(Entry, usize)>,
    pub groups: Vec<TriageGroup>,
}

/// Runs that have something in common.
#[derive(Debug)]
pub struct TriageGroup {
    pub size: usize,
    /// The name of the run that is most like the others.
    pub typical: String,
    pub apart: GroupFeature,
    /// The positions of the groups that have much in common with it.
    pub related: Vec<usize>,
}

/// What sets a group apart.
#[derive(Debug)]
pub enum GroupFeature {
    Crash(Crash),
    Fact(Condition),
    Token(DistinctiveToken),
    Nothing,
    /// Its runs are damaged, or were recorded with other options than the rest.
    Unread,
}

impl Triage {
    /// Whether a group is of average size or less.
    pub fn is_small(&self, group: usize) -> bool {
        self.groups[group].size * self.groups.len() <= self.runs.len()
    }

    /// `members` has each group's rows, and `order` all of those, as positions in `entries`.
    pub fn new(
        entries: &[Entry],
        groups: Vec<TriageGroup>,
        members: &[Vec<usize>],
        order: &[usize],
    ) -> Self {
        let mut group_of = vec![0; entries.len()];
        for (group, rows) in members.iter().enumerate() {
            rows.iter().for_each(|&row| group_of[row] = group);
        }
        let runs = order.iter().map(|&row| (entries[row].clone(), group_of[row])).collect();
        Self { runs, groups }
    }

    /// Puts those of `all` that it lacks in a last group.
    pub fn completed(mut self, mut all: Vec<Entry>) -> Self {
        let present: HashSet<_> = self.runs.iter().map(|(entry, _)| entry.id).collect();
        all.retain(|entry| !present.contains(&entry.id));
        if let Some(first) = all.first() {
            let (size, typical) = (all.len(), first.name.clone());
            self.runs.extend(all.into_iter().map(|entry| (entry, self.groups.len())));
            let apart = GroupFeature::Unread;
            self.groups.push(TriageGroup { size, typical, apart, related: Vec::new() });
        }
        self
    }
}

/// Those of `all` that the pool lacks are a last group.
pub fn of_pool(
    pool: &RunPool,
    all: Vec<Entry>,
    store: &Store,
    hints: &Hints,
    seed: u64,
) -> Result<Triage, Error> {
    let (space, rows) = (&pool.index.space, Vec::from_iter(0..pool.entries.len()));
    let (crashed, normal) = by_crash(pool, &rows);
    let (clusters, order) = rayon::join(|| space.groups(&normal), || order(pool, seed));
    Ok(describe_groups(pool, crashed, clusters, &order, hints, store)?.completed(all))
}

fn order(pool: &RunPool, seed: u64) -> Vec<usize> {
    let posterior = (!pool.labelled(Verdict::Fail).is_empty()).then(|| pool.posterior(seed));
    let context = TriageContext {
        space: &pool.index.space,
        crashes: &pool.index.coverage.crashes,
        passing: pool.labelled(Verdict::Pass),
        p_fail: posterior.as_ref().map(|posterior| posterior.p_fail()),
        preference: &pool.preference(),
    };
    let open = pool.open();
    let mut closed = Vec::from_iter(0..pool.entries.len());
    closed.retain(|row| open.binary_search(row).is_err());
    closed.sort_by_key(|&row| pool.entries[row].verdict() != Some(Verdict::Fail));
    context.order(&open, open.len()).into_iter().chain(closed).collect()
}

/// Those of `rows` that crashed, by cause; and the others.
pub fn by_crash(pool: &RunPool, rows: &[usize]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    rows.iter()
        .for_each(|&row| by_cause.entry(pool.index.coverage.crashes[row]).or_default().push(row));
    let normal = by_cause.remove(&None).unwrap_or_default();
    let mut crashed: Vec<_> = by_cause.into_values().collect();
    crashed.sort();
    (crashed, normal)
}

/// Gives each group its words. `order` has all their rows.
pub fn describe_groups(
    pool: &RunPool,
    crashed: Vec<Vec<usize>>,
    clusters: Vec<RunCluster>,
    order: &[usize],
    hints: &Hints,
    store: &Store,
) -> Result<Triage, Error> {
    let typical = |rows: &[usize]| {
        pool.entries[pool.index.space.typical(rows).expect("no group is empty")].name.clone()
    };
    let mut groups = Vec::new();
    for rows in &crashed {
        let typical = typical(rows);
        let runs::RunDetails { run, units, .. } = runs::details(store, &typical)?;
        let apart = Crash::of(&run, &units).map_or(GroupFeature::Nothing, GroupFeature::Crash);
        groups.push(TriageGroup { size: rows.len(), typical, apart, related: Vec::new() });
    }
    let marks: Vec<_> = clusters.iter().filter_map(|cluster| cluster.mark).collect();
    let mut conditions = pool.conditions(&marks, hints, store)?.into_iter();
    groups.extend(clusters.iter().map(|RunCluster { rows, mark, related }| TriageGroup {
        size: rows.len(),
        typical: typical(rows),
        apart:
            mark.and_then(|_| conditions.next()).map_or(GroupFeature::Nothing, GroupFeature::Fact),
        related: related.iter().map(|cluster| crashed.len() + cluster).collect(),
    }));
    let members: Vec<_> =
        crashed.into_iter().chain(clusters.into_iter().map(|cluster| cluster.rows)).collect();
    Ok(Triage::new(&pool.entries, groups, &members, order))
}
