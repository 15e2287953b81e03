//! A store's verdicts and facts, for tables.

use runsayer_analysis::Hints;
use runsayer_analysis::judge::{self, JudgedRun};
use runsayer_analysis::pool::RunPool;
use runsayer_job::{Error, Observer};
use runsayer_oracle::{Condition, Oracle};
use runsayer_store::Store;

/// A table of facts, with a row for each run.
pub struct FactColumns {
    pub runs: Vec<String>,
    /// Each with whether it holds in each of the runs.
    pub columns: Vec<(Condition, Vec<bool>)>,
}

/// Those of the oracle's rule come first, and then the most plausible. The runs are in the order of their names.
pub fn facts(
    store: &Store,
    oracle: Option<&Oracle>,
    most: usize,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<FactColumns, Error> {
    let pool = RunPool::new(store, store.entries()?, hints, observer)?;
    let explanation = oracle.map(Oracle::explain);
    let wanted = explanation
        .iter()
        .flat_map(|explanation| explanation.terms())
        .flatten()
        .map(|condition| condition.literal);
    let (literals, columns): (Vec<_>, Vec<_>) =
        pool.index.space.columns(&Vec::from_iter(wanted), most).into_iter().unzip();
    let mut rows = Vec::from_iter(0..pool.entries.len());
    rows.sort_by_key(|&row| &pool.entries[row].name);
    let columns = columns.into_iter().map(|column| rows.iter().map(|&row| column[row]).collect());
    Ok(FactColumns {
        runs: rows.iter().map(|&row| pool.entries[row].name.clone()).collect(),
        columns: pool.conditions(&literals, hints, store)?.into_iter().zip(columns).collect(),
    })
}

/// Each run with its verdict, its input and its output. A damaged run has neither of those.
pub fn verdicts<'s>(
    store: &'s Store,
    oracle: &Oracle,
    hints: &Hints,
    observer: &dyn Observer,
) -> Result<impl Iterator<Item = (JudgedRun, [Vec<u8>; 2])> + use<'s>, Error> {
    Ok(judge::stored(oracle, store, hints, observer)?.into_iter().map(|run| {
        let output = store.behaviour(&run.entry).map(|behaviour| behaviour.output().start.clone());
        let texts = [store.input(&run.entry).unwrap_or_default(), output.unwrap_or_default()];
        (run, texts)
    }))
}
