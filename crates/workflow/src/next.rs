//! The unlabelled runs whose labels would teach most.

pub use runsayer_learn::Reason;
use runsayer_store::{Entry, Store};
use runsayer_trace::Behaviour;

use crate::pool::Pool;
use crate::{Error, Hints, Observer};

#[derive(Debug)]
pub struct Suggestion {
    pub entry: Entry,
    pub reason: Reason,
    pub p_fail: f64,
    pub input: Vec<u8>,
    pub behaviour: Behaviour,
}

/// Each of them is picked supposing that the earlier ones get a label.
pub fn next(
    store: &Store,
    count: usize,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Vec<Suggestion>, Error> {
    let pool = Pool::new(store, store.entries()?, hints, observer)?;
    let mut suggestions = Vec::new();
    for question in pool.posterior(seed).questions(&pool.open(), count) {
        let entry = pool.entries[question.row].clone();
        let (input, behaviour) = (store.input(&entry)?, store.behaviour(&entry)?);
        let (reason, p_fail) = (question.reason, question.p_fail);
        suggestions.push(Suggestion { entry, reason, p_fail, input, behaviour });
    }
    Ok(suggestions)
}
