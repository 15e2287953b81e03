//! `next`: the unlabelled runs whose labels would teach most.

use runsayer_analysis::Hints;
use runsayer_analysis::labelling::SuggestedRun;
use runsayer_analysis::pool::RunPool;
use runsayer_job::{Error, Observer};
use runsayer_store::Store;

/// Each of them is picked supposing that the earlier ones get a label.
pub fn next(
    store: &Store,
    count: usize,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<SuggestedRun>, Error> {
    let pool = RunPool::new(store, store.entries()?, hints, observer)?;
    let questions = pool.questions(&pool.posterior(seed), count);
    questions.into_iter().map(|question| SuggestedRun::new(question, &pool, store)).collect()
}
