//! What the first so many labels said of every run, kept so that nothing is learned twice.

use std::collections::BTreeMap;

use rayon::prelude::*;
use runsayer_learn::{Label, Posterior, Progress, Space};

/// By the number of labels. Each call's labels must begin with those of the calls before it.
#[derive(Default)]
pub(crate) struct Replays(BTreeMap<usize, Vec<f64>>);

impl Replays {
    pub fn keep(&mut self, labels: &[Label], posterior: &Posterior) {
        self.0.insert(labels.len(), posterior.p_fail().to_vec());
    }

    /// For each number of labels: the share of the runs whose verdict those settled.
    pub fn decided(&self) -> impl Iterator<Item = (usize, f64)> {
        let decided = |p_fail: &[f64]| {
            p_fail.iter().filter_map(|&it| runsayer_oracle::verdict_at(it)).count()
        };
        self.0.iter().map(move |(&count, p_fail)| {
            (count, decided(p_fail) as f64 / p_fail.len().max(1) as f64)
        })
    }

    /// For when the labels past the first `count` are withdrawn.
    pub fn forget_past(&mut self, count: usize) {
        self.0.split_off(&(count + 1));
    }

    /// The `p_fail` that [`Progress::new`] needs.
    pub fn of(&mut self, space: &Space, labels: &[Label], seed: u64) -> Vec<Vec<f64>> {
        let counts = Progress::replays(labels);
        let missing = counts.par_iter().filter(|count| !self.0.contains_key(count));
        let learn = |&count: &usize| {
            (count, Posterior::new(space, &labels[..count], seed).p_fail().to_vec())
        };
        let learned: Vec<_> = missing.map(learn).collect();
        self.0.extend(learned);
        counts.iter().map(|count| self.0[count].clone()).collect()
    }
}
