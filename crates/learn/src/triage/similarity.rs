//! How alike runs are, by the facts that they share.

use fixedbitset::FixedBitSet;

use crate::space::{CandidateSpace, ones};

/// How many of the most plausible candidates decide what is typical.
const COMPARED: usize = 512;

/// How many of them a quick comparison uses.
const QUICKLY_COMPARED: usize = 1024;

/// Which of the most plausible candidates hold in one run.
#[derive(Clone)]
pub struct CandidateBits(FixedBitSet);

impl CandidateBits {
    /// The Hamming distance: how many of the facts only one of them has.
    pub fn distance(&self, other: &Self) -> u32 {
        self.0.symmetric_difference_count(&other.0) as u32
    }
}

impl CandidateSpace {
    /// Adds each candidate's weight to the scores of the rows that it holds in.
    pub(super) fn add_to_rows(&self, weights: &[(usize, f64)], scores: &mut [f64]) {
        for (index, scores) in scores.chunks_mut(64).enumerate() {
            let block = self.block(index);
            for &(candidate, weight) in weights {
                ones(block[candidate]).for_each(|bit| scores[bit] += weight);
            }
        }
    }

    /// By row, from 0 to 1: the weighted Jaccard index, with rare and plausible facts weighing most.
    pub fn similarity_to(&self, row: usize) -> Vec<f64> {
        let rarity = |count: u32| (self.rows() as f64 / f64::from(count.max(1))).ln();
        let weights = self.priors().zip(self.counts()).map(|(prior, count)| prior * rarity(count));
        let weights: Vec<_> = weights.collect();
        let own: f64 = self.holding_in(row).map(|candidate| weights[candidate]).sum();
        // By row: the weight of its facts that the given one lacks, and that it has too.
        let mut sums = vec![[0.0; 2]; self.rows()];
        for (index, sums) in sums.chunks_mut(64).enumerate() {
            for (candidate, &word) in self.block(index).iter().enumerate() {
                let side = usize::from(self.holds(candidate, row));
                ones(word).for_each(|bit| sums[bit][side] += weights[candidate]);
            }
        }
        let similarity = |[apart, shared]: [f64; 2]| {
            if own + apart > 0.0 { (shared / (own + apart)).min(1.0) } else { 1.0 }
        };
        sums.into_iter().map(similarity).collect()
    }

    /// By row: a bit for each of the most plausible candidates, for quick comparisons.
    pub fn candidate_bits(&self) -> Vec<CandidateBits> {
        let mut all =
            vec![CandidateBits(FixedBitSet::with_capacity(QUICKLY_COMPARED)); self.rows()];
        for (index, rows) in all.chunks_mut(64).enumerate() {
            for (candidate, &word) in self.block(index).iter().take(QUICKLY_COMPARED).enumerate() {
                ones(word).for_each(|bit| rows[bit].0.insert(candidate));
            }
        }
        all
    }

    /// The medoid: the one of `rows` that agrees most with the others.
    pub fn typical(&self, rows: &[usize]) -> Option<usize> {
        let counts = self.counts_within(&self.row_set(rows.iter().copied()), COMPARED);
        let agreement = |row: usize| {
            let holding = self.holding_in(row).take_while(|&candidate| candidate < COMPARED);
            let lead = |candidate: usize| 2.0 * f64::from(counts[candidate]) - rows.len() as f64;
            holding.map(|candidate| self.candidates[candidate].prior * lead(candidate)).sum::<f64>()
        };
        let scored = rows.iter().map(|&row| (agreement(row), row));
        scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, row)| row)
    }
}
