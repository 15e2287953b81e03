//! How likely each run is to show a bug that no label has shown yet.
//!
//! Any one candidate might be that bug's cause. A run is suspect by the weight of those that hold
//! in it, and a candidate loses most of its weight with every passing run that it holds in.

use super::{Space, ones, rarity};

/// What is left of a candidate's weight, by the number of passing runs that it holds in.
const LEFT: [f64; 5] = [1.0, 2e-2, 4e-4, 8e-6, 1.6e-7];

pub(crate) struct Suspicion<'s> {
    space: &'s Space,
    /// By candidate: its weight before any label, and how many passing runs it holds in.
    causes: Vec<(f64, usize)>,
    /// By row.
    scores: Vec<f64>,
    total: f64,
    /// By row: what its score is multiplied by.
    scales: Vec<f64>,
}

fn left(passing: usize) -> f64 {
    LEFT.get(passing).copied().unwrap_or(0.0)
}

impl<'s> Suspicion<'s> {
    pub fn of_a_further_bug(space: &'s Space, passing: &[usize]) -> Self {
        Self::new(space, passing, |covered| rarity(covered, space.rows()))
    }

    /// A bug that nobody has met yet is rarer, and a run is not suspect just for doing a lot.
    pub fn of_a_first_bug(space: &'s Space, passing: &[usize]) -> Self {
        let rarity = |covered: usize| {
            rarity(covered, space.rows())
                * (covered as f64 / space.rows() as f64 + 0.001).powf(-0.8)
        };
        let unlabelled = Self::new(space, &[], rarity);
        let scales = unlabelled.scores.iter().map(|score| 1.0 / score.sqrt().max(1e-9)).collect();
        Self {
            scales,
            ..if passing.is_empty() { unlabelled } else { Self::new(space, passing, rarity) }
        }
    }

    fn new(space: &'s Space, passing: &[usize], rarity: impl Fn(usize) -> f64) -> Self {
        let priors = space.candidates.iter().map(|candidate| candidate.prior);
        let cause = |(prior, covered): (f64, u32)| (prior * rarity(covered as usize), 0);
        let mut causes: Vec<_> = priors.zip(space.counts()).map(cause).collect();
        for &row in passing {
            space.holding_in(row).for_each(|candidate| causes[candidate].1 += 1);
        }
        let weights: Vec<_> = causes.iter().map(|it| it.0 * left(it.1)).enumerate().collect();
        let (scores, scales) = (vec![0.0; space.rows()], vec![1.0; space.rows()]);
        let mut suspicion = Self { space, causes, scores, total: 0.0, scales };
        suspicion.add(weights);
        suspicion
    }

    /// Supposes that the run passes.
    pub fn clear(&mut self, row: usize) {
        let loss = |candidate: usize| {
            let (weight, passing) = &mut self.causes[candidate];
            *passing += 1;
            (candidate, *weight * (left(*passing) - left(*passing - 1)))
        };
        let losses = self.space.holding_in(row).map(loss).collect();
        self.add(losses);
    }

    fn add(&mut self, mut weights: Vec<(usize, f64)>) {
        weights.retain(|it| it.1 != 0.0);
        self.total += weights.iter().map(|it| it.1).sum::<f64>();
        for (index, scores) in self.scores.chunks_mut(64).enumerate() {
            let block = self.space.block(index);
            for &(candidate, weight) in &weights {
                ones(block[candidate]).for_each(|bit| scores[bit] += weight);
            }
        }
    }

    /// For a further bug, it is the chance that the run fails, supposing that there is one.
    pub fn of(&self, row: usize) -> f64 {
        // Below this, the total is what rounding left over.
        self.scales[row] * self.scores[row] / self.total.max(1e-12)
    }
}
