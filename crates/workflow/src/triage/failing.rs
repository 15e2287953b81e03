//! The failing runs, split into what are likely to be distinct bugs.

use runsayer_job::{Error, Observer};
use runsayer_oracle::Oracle;
use runsayer_store::Store;
use runsayer_trace::Verdict;

use super::Triage;
use super::by_facts::{by_crash, portray};
use crate::pool::Pool;
use crate::{Hints, judge};

/// A run fails by its label, or without one by the oracle's verdict.
pub fn failing(
    store: &Store,
    oracle: Option<&Oracle>,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Triage, Error> {
    let pool = Pool::new(store, store.entries()?, hints, observer)?;
    // By row: its verdict, and its chance of failing.
    let mut guesses: Vec<_> = match oracle {
        Some(oracle) => {
            let judged = judge::judge(oracle, store, &pool.entries, hints, observer)?;
            judged.iter().map(|it| (it.verdict(), it.judgement.p_fail)).collect()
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
        (0..guesses.len()).partition(|&it| guesses[it].1 >= 0.5);
    let fails = |row: &usize| guesses[*row].0 == Some(Verdict::Fail);
    let (mut crashed, silent) = by_crash(&pool, &suspects);
    crashed.iter_mut().for_each(|rows| rows.retain(fails));
    crashed.retain(|rows| !rows.is_empty());
    let clusters = pool.gist.space.causes(&silent, &others, fails);
    let groups = crashed.iter().chain(clusters.iter().map(|cluster| &cluster.rows));
    let order: Vec<_> = groups.flatten().copied().collect();
    portray(&pool, crashed, clusters, &order, hints, store)
}
