//! The curves of the latest evaluation, which the store keeps for a report.

use runsayer_job::Error;
use runsayer_store::Store;
use runsayer_trace::Digest;
use serde::{Deserialize, Serialize};

const CACHE: &str = "eval";

/// How a learner and the baselines improve with more labels.
#[derive(Debug, Serialize, Deserialize)]
pub struct LearningCurves {
    pub learner: String,
    pub splits: usize,
    pub stages: Vec<CurvePoint>,
}

/// With so many labels: the MCC of the learner and of each baseline.
#[derive(Debug, Serialize, Deserialize)]
pub struct CurvePoint {
    pub labels: usize,
    pub learner: f64,
    pub tree: f64,
    pub crashed: f64,
    pub input_size: f64,
    /// The learner's: each a threshold, with the recall and the precision there.
    pub thresholds: Vec<[f64; 3]>,
}

impl LearningCurves {
    pub fn keep(&self, store: &Store) -> Result<(), Error> {
        store.cache(CACHE, key(store)?, self);
        Ok(())
    }

    /// None if there is none for the runs and labels as they are now.
    pub fn latest(store: &Store) -> Result<Option<Self>, Error> {
        Ok(store.cached(CACHE, key(store)?))
    }
}

fn key(store: &Store) -> Result<Digest, Error> {
    let entries = store.entries()?;
    Ok(Digest::of_parts(entries.iter().map(|entry| format!("{:?}", (entry.id, entry.verdict())))))
}
