//! The default triage: by the cause of a crash, and else by a fact of the trace, input or output.

use std::collections::BTreeMap;

use runsayer_job::crash::Crash;
use runsayer_job::{Error, Observer, runs};
use runsayer_learn::{Cluster, Lookout};
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

use super::{Apart, Group, Triage};
use crate::Hints;
use crate::pool::Pool;

/// Labels change the order, and never the groups. Runs that have a label come last.
pub fn by_facts(
    store: &Store,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Triage, Error> {
    let all = store.entries()?;
    let pool = Pool::new(store, all.clone(), hints, observer)?;
    of_pool(&pool, all, store, hints, seed)
}

/// Those of `all` that the pool lacks are a last group.
pub(crate) fn of_pool(
    pool: &Pool,
    all: Vec<Entry>,
    store: &Store,
    hints: &Hints,
    seed: u64,
) -> Result<Triage, Error> {
    let (space, rows) = (&pool.gist.space, Vec::from_iter(0..pool.entries.len()));
    let (crashed, normal) = by_crash(pool, &rows);
    let (clusters, order) = rayon::join(|| space.groups(&normal), || order(pool, seed));
    Ok(portray(pool, crashed, clusters, &order, hints, store)?.completed(all))
}

fn order(pool: &Pool, seed: u64) -> Vec<usize> {
    let posterior = (!pool.labelled(Verdict::Fail).is_empty()).then(|| pool.posterior(seed));
    let lookout = Lookout {
        space: &pool.gist.space,
        crashes: &pool.gist.reach.crashes,
        passing: pool.labelled(Verdict::Pass),
        p_fail: posterior.as_ref().map(|it| it.p_fail()),
    };
    let open = pool.open();
    let mut closed = Vec::from_iter(0..pool.entries.len());
    closed.retain(|row| open.binary_search(row).is_err());
    closed.sort_by_key(|&row| pool.entries[row].verdict() != Some(Verdict::Fail));
    lookout.order(&open, open.len()).into_iter().chain(closed).collect()
}

/// Those of `rows` that crashed, by cause; and the others.
pub(super) fn by_crash(pool: &Pool, rows: &[usize]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    rows.iter()
        .for_each(|&row| by_cause.entry(pool.gist.reach.crashes[row]).or_default().push(row));
    let normal = by_cause.remove(&None).unwrap_or_default();
    let mut crashed: Vec<_> = by_cause.into_values().collect();
    crashed.sort();
    (crashed, normal)
}

/// Gives each group its words. `order` has all their rows.
pub(super) fn portray(
    pool: &Pool,
    crashed: Vec<Vec<usize>>,
    clusters: Vec<Cluster>,
    order: &[usize],
    hints: &Hints,
    store: &Store,
) -> Result<Triage, Error> {
    let typical = |rows: &[usize]| {
        pool.entries[pool.gist.space.typical(rows).expect("no group is empty")].name.clone()
    };
    let mut groups = Vec::new();
    for rows in &crashed {
        let typical = typical(rows);
        let runs::RunDetails { run, units, .. } = runs::details(store, &typical)?;
        let apart = Crash::of(&run, &units).map_or(Apart::Nothing, Apart::Crash);
        groups.push(Group { size: rows.len(), typical, apart, related: Vec::new() });
    }
    let marks: Vec<_> = clusters.iter().filter_map(|cluster| cluster.mark).collect();
    let mut conditions = pool.conditions(&marks, hints, store)?.into_iter();
    groups.extend(clusters.iter().map(|Cluster { rows, mark, related }| Group {
        size: rows.len(),
        typical: typical(rows),
        apart: mark.and_then(|_| conditions.next()).map_or(Apart::Nothing, Apart::Fact),
        related: related.iter().map(|cluster| crashed.len() + cluster).collect(),
    }));
    let members: Vec<_> =
        crashed.into_iter().chain(clusters.into_iter().map(|it| it.rows)).collect();
    Ok(Triage::new(&pool.entries, groups, &members, order))
}
