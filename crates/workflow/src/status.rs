//! How far a store's labels have got.

pub use runsayer_learn::State;
use runsayer_learn::{Confusion, Progress};
use runsayer_store::{Entry, Origin, Store};

use crate::pool::{Pool, Replays};
use crate::{Error, Hints, Observer};

/// This many of the last answers are reported apart, as the ones that say most about the oracle.
const RECENT: usize = 5;

#[derive(Debug)]
pub struct Status {
    pub entries: Vec<Entry>,
    pub assessment: Assessment,
}

#[derive(Debug)]
pub struct Assessment {
    pub state: State,
    /// How each answer was predicted from the labels before it.
    pub foreseen: Confusion,
    pub recently_foreseen: Confusion,
    /// The F1 that the rules expect of their own verdicts.
    pub expected_f1: f64,
    /// The runs whose labels most rules go against, the most doubtful first.
    pub doubted: Vec<Entry>,
    /// How many runs could still be labelled.
    pub open: usize,
}

pub fn status(
    store: &Store,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Status, Error> {
    let entries = store.entries()?;
    let pool = Pool::new(store, entries.clone(), hints, observer)?;
    Ok(Status {
        entries,
        assessment: Assessment::new(&pool, &pool.progress(seed, &mut Replays::default()).1),
    })
}

impl Assessment {
    pub(crate) fn new(pool: &Pool, progress: &Progress) -> Self {
        // Rules that explain nothing are no ground for doubting a label.
        let has_rules = matches!(progress.state, State::Learning | State::Enough);
        let doubted = progress.doubted.iter().filter(|_| has_rules).map(|it| &pool.entries[it.row]);
        // A mutant's label is measured, and nobody's slip.
        let doubted =
            doubted.filter(|it| it.label.current().is_none_or(|it| it.origin != Origin::Mutant));
        Self {
            state: progress.state,
            foreseen: progress.foreseen(usize::MAX),
            recently_foreseen: progress.foreseen(RECENT),
            expected_f1: progress.expected_f1,
            doubted: doubted.cloned().collect(),
            open: pool.open().len(),
        }
    }
}
