//! Some of a space's rows, laid out as its candidates' bits are.

use super::{Space, ones};

#[derive(Clone, PartialEq)]
pub(crate) struct RowSet(Vec<u64>);

impl RowSet {
    pub fn of(space: &Space, rows: &[usize]) -> Self {
        let mut words = vec![0; space.words()];
        rows.iter().for_each(|row| words[row / 64] |= 1 << (row % 64));
        Self(words)
    }

    pub fn has(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    pub fn rows(&self) -> impl Iterator<Item = usize> {
        rows_in(&self.0)
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// How many rows both have.
    pub fn shared(&self, other: &Self) -> u32 {
        self.0.iter().zip(&other.0).map(|(a, b)| (a & b).count_ones()).sum()
    }

    pub fn remove(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(a, b)| *a &= !b);
    }

    /// The rows that all of these candidates hold in, or else the others.
    pub fn filtered(&self, space: &Space, term: &[usize], holding: bool) -> Self {
        let word = |(index, word): (usize, &u64)| {
            let met = term.iter().fold(u64::MAX, |met, &it| met & space.block(index)[it]);
            word & if holding { met } else { !met }
        };
        Self(self.0.iter().enumerate().map(word).collect())
    }

    /// Removes the rows that the candidate holds in, and returns them.
    pub fn take(&mut self, space: &Space, candidate: usize) -> Vec<usize> {
        let taken: Vec<_> = self.rows().filter(|&row| space.holds(candidate, row)).collect();
        taken.iter().for_each(|row| self.0[row / 64] ^= 1 << (row % 64));
        taken
    }
}

pub(crate) fn rows_in(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| ones(word).map(move |bit| 64 * index + bit))
}

impl Space {
    /// For each of the first `most` candidates: how many of these rows it holds in.
    pub(crate) fn counts_within(&self, rows: &RowSet, most: usize) -> Vec<u32> {
        let mut counts = vec![0; self.candidates.len().min(most)];
        for (block, mask) in self.bits.iter().zip(&rows.0).filter(|it| *it.1 != 0) {
            // With the processor's own instructions, this is several times as fast.
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (count, word) in counts.iter_mut().zip(block) {
                        *count += (word & mask).count_ones();
                    }
                },
            );
        }
        counts
    }

    /// By candidate: how many rows it holds in.
    pub(crate) fn counts(&self) -> Vec<u32> {
        self.counts_within(&RowSet(vec![u64::MAX; self.words()]), usize::MAX)
    }
}
