//! The curves of the latest evaluation, which the store keeps for a report.

use runsayer_job::Error;
use runsayer_store::Store;
use runsayer_trace::Digest;
use serde::{Deserialize, Serialize};

use super::Evaluation;

const CACHE: &str = "eval";

#[derive(Debug, Serialize, Deserialize)]
pub struct Curves {
    pub learner: String,
    pub splits: usize,
    pub stages: Vec<Stage>,
}

/// With so many labels: the MCC of the learner and of each baseline.
#[derive(Debug, Serialize, Deserialize)]
pub struct Stage {
    pub labels: usize,
    pub learner: f64,
    pub tree: f64,
    pub crashed: f64,
    pub input_size: f64,
    /// The learner's: each a threshold, with the recall and the precision there.
    pub thresholds: Vec<[f64; 3]>,
}

impl Curves {
    pub(super) fn keep(evaluation: &Evaluation, store: &Store) -> Result<(), Error> {
        let protocol = &evaluation.protocol;
        let stage = |(at, &labels): (usize, &usize)| {
            let (mean, curve) = (evaluation.mean(at), evaluation.curve(at).into_iter());
            let thresholds =
                curve.filter(|it| it.1.recall > 0.0).map(|(at, it)| [at, it.recall, it.precision]);
            Stage {
                labels,
                learner: mean.learner.mcc,
                tree: mean.tree.mcc,
                crashed: mean.crashed.mcc,
                input_size: mean.input_size.mcc,
                thresholds: thresholds.collect(),
            }
        };
        // An experiment with false labels says nothing of this store's oracle.
        if protocol.wrong_labels == 0 && !protocol.shuffle_labels {
            let stages = protocol.budgets.iter().enumerate().map(stage).collect();
            store.cache(
                CACHE,
                key(store)?,
                &Self { learner: protocol.learner.name().into(), splits: protocol.splits, stages },
            );
        }
        Ok(())
    }

    /// None if there is none for the runs and labels as they are now.
    pub(crate) fn latest(store: &Store) -> Result<Option<Self>, Error> {
        Ok(store.cached(CACHE, key(store)?))
    }
}

fn key(store: &Store) -> Result<Digest, Error> {
    let entries = store.entries()?;
    Ok(Digest::of_parts(entries.iter().map(|it| format!("{:?}", (it.id, it.verdict())))))
}
