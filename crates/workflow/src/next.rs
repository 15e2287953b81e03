//! The unlabelled runs whose labels would teach most.

use runsayer_job::{Error, Observer, crash};
use runsayer_learn::Question;
use runsayer_store::{Entry, Store};
use runsayer_trace::{Behaviour, Exit};

use crate::Hints;
use crate::pool::Pool;
pub use runsayer_learn::Reason;

#[derive(Debug)]
pub struct Suggestion {
    pub entry: Entry,
    pub reason: Reason,
    pub p_fail: f64,
    pub input: Vec<u8>,
    pub behaviour: Behaviour,
    /// The last thing on its stderr, if it crashed.
    pub complaint: Option<String>,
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
    let questions = pool.posterior(seed).questions(&pool.open(), count, &pool.gist.reach.crashes);
    questions.into_iter().map(|question| Suggestion::new(question, &pool, store)).collect()
}

impl Suggestion {
    pub(crate) fn new(question: Question, pool: &Pool, store: &Store) -> Result<Self, Error> {
        Self::about(pool.entries[question.row].clone(), question, store)
    }

    pub(crate) fn about(entry: Entry, question: Question, store: &Store) -> Result<Self, Error> {
        let Question { p_fail, reason, .. } = question;
        let (input, behaviour) = (store.input(&entry)?, store.behaviour(&entry)?);
        let has_crashed = matches!(entry.exit, Exit::Code(1..) | Exit::Signal(_) | Exit::TimedOut);
        let stderr = has_crashed.then(|| store.stderr(&entry)).transpose()?;
        let complaint = stderr.as_ref().and_then(crash::complaint);
        Ok(Self { entry, reason, p_fail, input, behaviour, complaint })
    }
}
