//! `status`: how far a store's labels have got.

use runsayer_analysis::Hints;
use runsayer_analysis::audit::{self, AuditBound};
use runsayer_analysis::labelling::LabelAssessment;
use runsayer_analysis::learner::FEWEST_FOR_NOVELTY;
use runsayer_analysis::pool::{ReplayCache, RunPool};
use runsayer_job::{Error, Observer};
use runsayer_learn::LabellingState;
use runsayer_oracle::Condition;
use runsayer_store::{Entry, Store};
use runsayer_trace::Verdict;

/// A store's runs, how far their labels have got, and what to do next.
#[derive(Debug)]
pub struct StoreStatus {
    pub entries: Vec<Entry>,
    pub assessment: LabelAssessment,
    pub next_step: NextStep,
    pub audit: Option<AuditBound>,
    /// What the runs have in common that the assessment has narrowed the failures down to.
    pub trigger: Option<Condition>,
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

pub fn status(
    store: &Store,
    hints: &Hints,
    seed: u64,
    observer: &dyn Observer,
) -> Result<StoreStatus, Error> {
    let entries = store.entries()?;
    let pool = RunPool::new(store, entries.clone(), hints, observer)?;
    let assessment =
        LabelAssessment::new(&pool, &pool.progress(seed, &mut ReplayCache::default()).1);
    let passing = pool.labelled(Verdict::Pass).len();
    let next_step = match assessment.state {
        _ if assessment.wants_labels() => NextStep::Label,
        LabellingState::OneSided if passing >= FEWEST_FOR_NOVELTY => NextStep::LearnNovelty,
        LabellingState::OneSided => NextStep::Record,
        _ => NextStep::Learn,
    };
    let literals = Vec::from_iter(assessment.narrowed.map(|narrowed| narrowed.literal));
    let trigger = pool.conditions(&literals, hints, store)?.pop();
    Ok(StoreStatus {
        audit: audit::bound(store, &entries)?,
        entries,
        assessment,
        next_step,
        trigger,
    })
}
