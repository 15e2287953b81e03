//! How likely each run is to show a bug that no label has shown yet.
//!
//! Any one candidate might be that bug's cause. A run is suspect by the weight of those that hold
//! in it, and a candidate loses most of its weight with every passing run that it holds in.

use super::Space;

/// What is left of a candidate's weight, by the number of passing runs that it holds in.
const LEFT: [f64; 3] = [1.0, 0.02, 0.0004];

pub(crate) struct Suspicion<'s> {
    space: &'s Space,
    /// By candidate: its weight before any label, and how many passing runs it holds in.
    causes: Vec<(f64, usize)>,
    /// By row.
    scores: Vec<f64>,
    total: f64,
}

fn left(passing: usize) -> f64 {
    LEFT.get(passing).copied().unwrap_or(0.0)
}

impl<'s> Suspicion<'s> {
    pub fn new(space: &'s Space, passing: impl IntoIterator<Item = usize>) -> Self {
        let cause = |(candidate, rows): (&super::Candidate, u32)| {
            (candidate.prior * super::rarity(rows as usize, space.rows()), 0)
        };
        let mut causes: Vec<_> = space.candidates.iter().zip(space.counts()).map(cause).collect();
        for row in passing {
            space.holding_in(row).for_each(|candidate| causes[candidate].1 += 1);
        }
        let weights: Vec<_> = causes.iter().map(|it| it.0 * left(it.1)).enumerate().collect();
        let mut suspicion = Self { space, causes, scores: vec![0.0; space.rows()], total: 0.0 };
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
                super::ones(block[candidate]).for_each(|bit| scores[bit] += weight);
            }
        }
    }

    /// From 0 to 1: the chance that the run fails, supposing that there is such a bug.
    pub fn of(&self, row: usize) -> f64 {
        // Below this, the total is what rounding left over.
        self.scores[row] / self.total.max(1e-12)
    }
}
