//! How alike runs are, by the facts that they share.

use crate::Space;
use crate::space::{RowSet, ones};

/// How many of the most plausible candidates decide what is typical.
const COMPARED: usize = 512;

const SKETCH_WORDS: usize = 16;

#[derive(Clone, Copy, Default)]
pub struct Sketch([u64; SKETCH_WORDS]);

impl Sketch {
    /// How many of the facts only one of them has.
    pub fn distance(&self, other: &Self) -> u32 {
        self.0.iter().zip(other.0).map(|(ours, theirs)| (ours ^ theirs).count_ones()).sum()
    }
}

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

    /// By row: a bit for each of the most plausible candidates, for quick comparisons.
    pub fn sketches(&self) -> Vec<Sketch> {
        let mut sketches = vec![Sketch::default(); self.rows()];
        for (index, sketches) in sketches.chunks_mut(64).enumerate() {
            for (candidate, &word) in self.block(index).iter().take(64 * SKETCH_WORDS).enumerate() {
                ones(word).for_each(|bit| sketches[bit].0[candidate / 64] |= 1 << (candidate % 64));
            }
        }
        sketches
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
