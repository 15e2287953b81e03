//! The literals that rules are made of, for one pool of runs. Labels play no part in it.
//!
//! Facts that agree on every run of the pool are one candidate: no label could tell them apart.

mod candidates;
mod crowding;
mod cuts;
mod merged;
mod placing;
mod prior;
mod row_set;
mod suspicion;
mod taste;

use serde::{Deserialize, Serialize};

use crate::{Literal, Matrix};
pub(crate) use candidates::{NEGATION, clarity};
pub(crate) use cuts::between;
pub use placing::{Placer, Row};
pub(crate) use prior::{edge_factor, plausibility, rarity};
pub(crate) use row_set::{RowSet, rows_in};
pub(crate) use suspicion::Suspicion;
pub use taste::Taste;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Space {
    rows: usize,
    pub(crate) taste: Taste,
    pub(crate) candidates: Vec<Candidate>,
    /// For each 64 rows, a word of each candidate.
    bits: Vec<Vec<u64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Candidate {
    /// They add up to 1.
    pub prior: f64,
    /// The most plausible of the literals that it stands for. The bits are this one's.
    pub likeliest: Literal,
    /// The one that a person would rather read. It holds in the same rows.
    pub clearest: Literal,
    /// The two most plausible that different sites observe, each with a hash of its site.
    pub by_site: [Option<(u32, Literal)>; 2],
}

impl Space {
    /// Its rows are those of `pool`, in that order.
    pub fn new(matrix: &Matrix, pool: &[usize]) -> Self {
        Self::with_taste(matrix, pool, Taste::Bugs)
    }

    pub fn with_taste(matrix: &Matrix, pool: &[usize], taste: Taste) -> Self {
        let (candidates, bits) = candidates::choose(matrix, pool, taste);
        Self { rows: pool.len(), taste, candidates, bits }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Up to `most` candidates that deny nothing, each as a literal and whether it holds in each
    /// row: those that stand for the `wanted` literals, and then the most plausible.
    pub fn columns(&self, wanted: &[Literal], most: usize) -> Vec<(Literal, Vec<bool>)> {
        let is_wanted =
            |it: &Candidate| wanted.contains(&it.likeliest) || wanted.contains(&it.clearest);
        let mut chosen: Vec<_> = self.candidates.iter().enumerate().collect();
        chosen.retain(|(_, it)| !it.likeliest.negated || is_wanted(it));
        chosen.sort_by_key(|(_, it)| !is_wanted(it));
        let column = |(index, it): (usize, &Candidate)| {
            (it.likeliest, (0..self.rows).map(|row| self.holds(index, row)).collect())
        };
        chosen.into_iter().take(most).map(column).collect()
    }

    /// Whether no fact differs between its runs.
    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// Whether it can be used. Check it after reading one.
    pub fn is_consistent(&self) -> bool {
        self.bits.len() == self.words()
            && self.bits.iter().all(|it| it.len() == self.candidates.len())
    }

    pub(crate) fn words(&self) -> usize {
        self.rows.div_ceil(64)
    }

    /// Rows `64 * index` and up, of each candidate.
    #[inline]
    pub(crate) fn block(&self, index: usize) -> &[u64] {
        &self.bits[index]
    }

    #[inline]
    pub(crate) fn holds(&self, candidate: usize, row: usize) -> bool {
        self.block(row / 64)[candidate] >> (row % 64) & 1 == 1
    }

    /// The candidates that hold in a row.
    pub(crate) fn holding_in(&self, row: usize) -> impl Iterator<Item = usize> {
        let words = self.block(row / 64).iter().enumerate();
        words.filter(move |(_, word)| *word >> (row % 64) & 1 == 1).map(|it| it.0)
    }

    /// The bits of a word that stand for a row.
    pub(crate) fn mask(&self, index: usize) -> u64 {
        u64::MAX >> (64 - (self.rows - 64 * index).min(64))
    }
}

/// The positions of the bits that are set.
#[inline]
pub(crate) fn ones(word: u64) -> impl Iterator<Item = usize> {
    let remaining = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
    remaining.take_while(|&word| word != 0).map(|word| word.trailing_zeros() as usize)
}
