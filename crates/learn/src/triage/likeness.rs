//! How alike runs are, by the facts that they share.

use crate::Space;
use crate::space::{RowSet, ones};

/// How many of the most plausible candidates decide what is typical.
const COMPARED: usize = 512;

impl Space {
    /// By row, from 0 to 1: Jaccard's measure, with rare and plausible facts weighing most.
    pub fn likeness_to(&self, row: usize) -> Vec<f64> {
        let weights: Vec<_> = (self.candidates.iter().zip(self.counts()))
            .map(|(it, count)| it.prior * (self.rows() as f64 / f64::from(count.max(1))).ln())
            .collect();
        let own: f64 = self.holding_in(row).map(|candidate| weights[candidate]).sum();
        // By row: the weight of its facts that the given one lacks, and that it has too.
        let mut sums = vec![[0.0; 2]; self.rows()];
        for (index, sums) in sums.chunks_mut(64).enumerate() {
            for (candidate, &word) in self.block(index).iter().enumerate() {
                let side = usize::from(self.holds(candidate, row));
                ones(word).for_each(|bit| sums[bit][side] += weights[candidate]);
            }
        }
        let likeness = |[apart, shared]: [f64; 2]| {
            if own + apart > 0.0 { (shared / (own + apart)).min(1.0) } else { 1.0 }
        };
        sums.into_iter().map(likeness).collect()
    }

    /// The one of `rows` that agrees most with the others.
    pub fn typical(&self, rows: &[usize]) -> Option<usize> {
        let counts = self.counts_within(&RowSet::of(self, rows), COMPARED);
        let agreement = |row: usize| {
            let holding = self.holding_in(row).take_while(|&candidate| candidate < COMPARED);
            let lead = |it: usize| 2.0 * f64::from(counts[it]) - rows.len() as f64;
            holding.map(|it| self.candidates[it].prior * lead(it)).sum::<f64>()
        };
        let scored = rows.iter().map(|&row| (agreement(row), row));
        scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|it| it.1)
    }
}
