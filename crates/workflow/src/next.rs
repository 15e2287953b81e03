//! The unlabelled runs whose labels would teach most.

use runsayer_learn::Question;
pub use runsayer_learn::Reason;
use runsayer_store::{Entry, Store};
use runsayer_trace::Behaviour;

use crate::pool::Pool;
use crate::{Error, Hints, Observer, text};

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
        let Question { row, p_fail, reason } = question;
        let entry = pool.entries[row].clone();
        let (input, behaviour) = (store.input(&entry)?, store.behaviour(&entry)?);
        let stderr = pool.gist.reach.crashes[row].map(|_| store.stderr(&entry)).transpose()?;
        let complaint = stderr.as_ref().and_then(text::complaint);
        Ok(Self { entry, reason, p_fail, input, behaviour, complaint })
    }
}
