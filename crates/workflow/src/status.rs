//! How far a store's labels have got.

use runsayer_job::{Error, Observer};
use runsayer_learn::{Confusion, Label, Progress};
use runsayer_store::{Entry, Origin, Store};
use runsayer_trace::Verdict;

use crate::Hints;
use crate::pool::{Pool, Replays};
pub use runsayer_learn::State;

/// This many of the last answers are reported apart, as the ones that say most about the oracle.
const RECENT: usize = 5;
const MOST_FORECASTS: usize = 200;
/// The passing labels that the learner `novelty` needs.
pub const FEWEST_FOR_NOVELTY: usize = 10;

#[derive(Debug)]
pub struct Status {
    pub entries: Vec<Entry>,
    pub assessment: Assessment,
    pub next_step: NextStep,
}

/// What can be done with the runs and labels as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NextStep {
    Label,
    Learn,
    /// Every label passes, and no run is left that could fail.
    LearnNovelty,
    /// No run is left to label, and no learner can use the labels.
    Record,
}

impl NextStep {
    fn new(pool: &Pool, assessment: &Assessment) -> Self {
        match assessment.state {
            _ if assessment.wants_labels() => Self::Label,
            State::OneSided if pool.labelled(Verdict::Pass).len() >= FEWEST_FOR_NOVELTY => {
                Self::LearnNovelty
            }
            State::OneSided => Self::Record,
            _ => Self::Learn,
        }
    }
}

#[derive(Debug)]
pub struct Assessment {
    pub state: State,
    /// See [`Progress::is_tested`].
    pub is_tested: bool,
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

/// How the rules came on, label by label.
#[derive(Debug, Default)]
pub struct Course {
    pub forecasts: Vec<Forecast>,
    /// For some numbers of labels: the share of the runs whose verdict those settled.
    pub decided: Vec<(usize, f64)>,
}

/// What earlier labels said of a run that was labelled next.
#[derive(Debug)]
pub struct Forecast {
    /// Of its label, counted from 1.
    pub number: usize,
    pub run: String,
    pub verdict: Verdict,
    pub p_fail: f64,
}

impl Course {
    pub(crate) fn new(pool: &Pool, progress: &Progress, replays: &Replays) -> Self {
        let first = pool.labels.len() - progress.predictions.len() + 1;
        let forecast = |(number, (label, p_fail)): (usize, &(Label, f64))| Forecast {
            number,
            run: pool.entries[label.row].name.clone(),
            verdict: label.verdict,
            p_fail: *p_fail,
        };
        let every = progress.predictions.len().div_ceil(MOST_FORECASTS).max(1);
        Self {
            forecasts: (first..).zip(&progress.predictions).step_by(every).map(forecast).collect(),
            // One-sided labels settle nothing, however sure the rules sound.
            decided: replays
                .decided()
                .filter(|it| progress.state != State::OneSided && it.0 + 1 >= first)
                .collect(),
        }
    }
}

pub fn status(
    store: &Store,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Status, Error> {
    let entries = store.entries()?;
    let pool = Pool::new(store, entries.clone(), hints, observer)?;
    let assessment = Assessment::new(&pool, &pool.progress(seed, &mut Replays::default()).1);
    Ok(Status { entries, next_step: NextStep::new(&pool, &assessment), assessment })
}

impl Assessment {
    /// Whether more labels are needed, and can be had.
    pub fn wants_labels(&self) -> bool {
        self.state != State::Enough && self.open > 0
    }

    pub(crate) fn new(pool: &Pool, progress: &Progress) -> Self {
        // Rules that explain nothing are no ground for doubting a label.
        let has_rules = matches!(progress.state, State::Learning | State::Enough);
        let doubted = progress.doubted.iter().filter(|_| has_rules).map(|it| &pool.entries[it.row]);
        // A mutant's label is measured, and nobody's slip.
        let doubted =
            doubted.filter(|it| it.label.current().is_none_or(|it| it.origin != Origin::Mutant));
        Self {
            state: progress.state,
            is_tested: progress.is_tested,
            foreseen: progress.foreseen(usize::MAX),
            recently_foreseen: progress.foreseen(RECENT),
            expected_f1: progress.expected_f1,
            doubted: doubted.cloned().collect(),
            open: pool.open().len(),
        }
    }
}
