//! `triage`: groups a store's runs, or finds those that are like one.

use runsayer_analysis::pool::RunPool;
use runsayer_analysis::triage::{
    GroupFeature, Triage, TriageGroup, by_crash, describe_groups, of_pool,
};
use runsayer_analysis::{Hints, judge};
use runsayer_job::{Error, Observer, Warning, runs};
use runsayer_learn::{Linkage, TokenBags};
use runsayer_oracle::Oracle;
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

/// There are `share` times as many clusters as runs, and the smallest come first.
pub fn by_tokens(
    store: &Store,
    linkage: Linkage,
    share: f64,
    observer: &dyn Observer,
) -> Result<Triage, Error> {
    let (all, most) = (store.entries()?, TokenBags::MOST_RUNS);
    if all.len() > most {
        return Err(Error::usage(format!(
            "this method compares every pair of runs, so it takes at most {most}, and there are \
             {}; drop --method, --linkage and --clusters",
            all.len()
        )));
    }
    let (mut bags, mut entries) = (TokenBags::default(), Vec::new());
    observer.start("reading runs", Some(all.len()));
    for entry in &all {
        match store.input(entry).and_then(|input| Ok((input, store.behaviour(entry)?))) {
            Ok((input, behaviour)) => {
                bags.push(&input, &behaviour.output().start);
                entries.push(entry.clone());
            }
            Err(cause) => observer.warn(&Warning::DamagedRun { cause: cause.to_string() }),
        }
        observer.advance();
    }
    let clusters = bags.clusters(linkage, ((share * entries.len() as f64).round() as usize).max(2));
    let group = |(rows, (typical, mark)): (&Vec<usize>, (usize, Option<_>))| TriageGroup {
        size: rows.len(),
        typical: entries[typical].name.clone(),
        apart: mark.map_or(GroupFeature::Nothing, GroupFeature::Token),
        related: Vec::new(),
    };
    let groups = clusters.iter().zip(bags.summaries(&clusters)).map(group).collect();
    Ok(Triage::new(&entries, groups, &clusters, &clusters.concat()).completed(all))
}

/// A run fails by its label, or without one by the oracle's verdict.
pub fn failing(
    store: &Store,
    oracle: Option<&Oracle>,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Triage, Error> {
    let pool = RunPool::new(store, store.entries()?, hints, observer)?;
    // By row: its verdict, and its chance of failing.
    let mut guesses: Vec<_> = match oracle {
        Some(oracle) => {
            let judged = judge::judge(oracle, store, &pool.entries, hints, observer)?;
            judged.iter().map(|run| (run.verdict(), run.judgement.p_fail)).collect()
        }
        None => pool.posterior(seed).p_fail().iter().map(|&p_fail| (None, p_fail)).collect(),
    };
    for label in &pool.labels {
        guesses[label.row] = (Some(label.verdict), f64::from(label.verdict == Verdict::Fail));
    }
    if oracle.is_none() && pool.labelled(Verdict::Fail).is_empty() {
        let remedy = match pool.open().is_empty() {
            true => "no run is left to label, so record more tests or inputs",
            false => "find one with `runsayer review`",
        };
        return Err(Error::usage(format!(
            "no run is labelled as failing, and there is no oracle; {remedy}"
        )));
    }

    // Runs that only lean to fail are not listed, but help to show what the others have in common.
    let (suspects, others): (Vec<_>, Vec<_>) =
        (0..guesses.len()).partition(|&row| guesses[row].1 >= 0.5);
    let fails = |row: &usize| guesses[*row].0 == Some(Verdict::Fail);
    let (mut crashed, silent) = by_crash(&pool, &suspects);
    crashed.iter_mut().for_each(|rows| rows.retain(fails));
    crashed.retain(|rows| !rows.is_empty());
    let clusters = pool.index.space.causes(&silent, &others, fails);
    let groups = crashed.iter().chain(clusters.iter().map(|cluster| &cluster.rows));
    let order: Vec<_> = groups.flatten().copied().collect();
    describe_groups(&pool, crashed, clusters, &order, hints, store)
}

/// A run, with how like another it is.
#[derive(Debug)]
pub struct SimilarRun {
    pub entry: Entry,
    /// From 0 to 1, which is a run with the same facts.
    pub likeness: f64,
}

/// The `count` runs that are most like the one with this name.
pub fn like(
    store: &Store,
    name: &str,
    count: usize,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<Vec<SimilarRun>, Error> {
    let wanted = runs::find(store, name)?;
    let pool = RunPool::new(store, store.entries()?, hints, observer)?;
    let Some(row) = pool.entries.iter().position(|entry| entry.id == wanted.id) else {
        return Err(Error::usage(format!(
            "{name:?} cannot be compared with the others; record it again"
        )));
    };
    let all = pool.entries.into_iter().zip(pool.index.space.similarity_to(row));
    let others = all.filter(|(entry, _)| entry.id != wanted.id);
    let mut others: Vec<_> =
        others.map(|(entry, likeness)| SimilarRun { entry, likeness }).collect();
    others.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
    others.truncate(count);
    Ok(others)
}

/// Labels change the order, and never the groups. Runs that have a label come last.
pub fn by_facts(
    store: &Store,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Triage, Error> {
    let all = store.entries()?;
    let pool = RunPool::new(store, all.clone(), hints, observer)?;
    of_pool(&pool, all, store, hints, seed)
}
