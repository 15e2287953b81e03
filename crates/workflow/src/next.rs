//! `next`: the unlabelled runs whose labels would teach most.

use runsayer_analysis::Hints;
use runsayer_analysis::audit::{Audit, AuditStart};
use runsayer_analysis::labelling::SuggestedRun;
use runsayer_analysis::pool::RunPool;
use runsayer_analysis::telling_values::telling_values;
use runsayer_job::{Error, Observer};
use runsayer_store::Store;

/// Each of them is picked supposing that the earlier ones get a label. Finding their values takes
/// longer.
pub fn next(
    store: &Store,
    count: usize,
    with_values: bool,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<SuggestedRun>, Error> {
    let pool = RunPool::new(store, store.entries()?, hints, observer)?;
    let posterior = pool.posterior(seed);
    let suggestion = |question| {
        let mut run = SuggestedRun::new(question, &pool, store)?;
        if with_values {
            run.values = telling_values(question, &posterior, &pool, hints, store)?;
        }
        Ok(run)
    };
    pool.questions(&posterior, count).into_iter().map(suggestion).collect()
}

/// The next runs of the audit, which were drawn at random from those that were judged passing.
pub fn next_of_audit(
    start: AuditStart,
    store: &Store,
    count: usize,
    learning: (&Hints, u64),
    observer: &dyn Observer,
) -> Result<Vec<SuggestedRun>, Error> {
    Audit::open(start, store, learning, observer)?.questions(count, store)
}
