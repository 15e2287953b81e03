//! The candidates of one pool of runs, as a matrix of bits.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::candidates::{CandidateLiteral, choose};
use super::prior::PriorKind;
use super::site_weights::SiteWeights;
use crate::{FactFamily, FactId, FactMatrix, FactSelection, Literal, RunFacts};

// The blocks of a `FixedBitSet` of rows must line up with the candidates' words.
const _: () = assert!(usize::BITS == u64::BITS);

/// The literals that rules are made of, and where each holds in one pool of runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CandidateSpace {
    rows: usize,
    pub(crate) prior_kind: PriorKind,
    pub(crate) candidates: Vec<CandidateLiteral>,
    /// For each 64 rows, a word of each candidate: one mask of rows then serves all candidates.
    bits: Vec<Vec<u64>>,
}

impl CandidateSpace {
    /// Its rows are those of `pool`, in that order.
    pub fn new(matrix: &FactMatrix, pool: &[usize]) -> Self {
        Self::with_prior(matrix, pool, PriorKind::Failures)
    }

    pub fn with_prior(matrix: &FactMatrix, pool: &[usize], prior_kind: PriorKind) -> Self {
        Self::with_weights(matrix, pool, prior_kind, &SiteWeights::default())
    }

    pub fn with_weights(
        matrix: &FactMatrix,
        pool: &[usize],
        prior_kind: PriorKind,
        sites: &SiteWeights,
    ) -> Self {
        let (candidates, bits) = choose(matrix, pool, prior_kind, sites);
        let (runs, facts) = (pool.len(), matrix.facts.len());
        tracing::trace!(runs, facts, kept = candidates.len(), ?prior_kind, "chose the candidates");
        Self { rows: pool.len(), prior_kind, candidates, bits }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Up to `most` candidates that are not negated, each as a literal and whether it holds in each
    /// row: those that stand for the `wanted` literals, and then the most plausible.
    pub fn columns(&self, wanted: &[Literal], most: usize) -> Vec<(Literal, Vec<bool>)> {
        let is_wanted = |candidate: &CandidateLiteral| {
            wanted.contains(&candidate.likeliest) || wanted.contains(&candidate.most_readable)
        };
        let mut chosen: Vec<_> = self.candidates.iter().enumerate().collect();
        chosen.retain(|(_, candidate)| !candidate.likeliest.negated || is_wanted(candidate));
        chosen.sort_by_key(|(_, candidate)| !is_wanted(candidate));
        let column = |(index, candidate): (usize, &CandidateLiteral)| {
            (candidate.likeliest, (0..self.rows).map(|row| self.holds(index, row)).collect())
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
            && self.bits.iter().all(|block| block.len() == self.candidates.len())
    }

    pub(crate) fn priors(&self) -> impl Iterator<Item = f64> {
        self.candidates.iter().map(|candidate| candidate.prior)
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
        words.filter(move |(_, word)| *word >> (row % 64) & 1 == 1).map(|(candidate, _)| candidate)
    }

    /// The bits of a word that stand for a row.
    pub(crate) fn mask(&self, index: usize) -> u64 {
        u64::MAX >> (64 - (self.rows - 64 * index).min(64))
    }

    /// For each candidate, a word with a bit for each of up to 64 rows. None gives a 0.
    pub(crate) fn gather(&self, rows: impl Iterator<Item = Option<usize>>) -> Vec<u64> {
        let mut words = vec![0; self.candidates.len()];
        for (bit, row) in rows.enumerate().filter_map(|(bit, row)| Some((bit, row?))) {
            for (word, all) in words.iter_mut().zip(self.block(row / 64)) {
                *word |= (all >> (row % 64) & 1) << bit;
            }
        }
        words
    }

    pub(crate) fn row_set(&self, rows: impl IntoIterator<Item = usize>) -> FixedBitSet {
        let mut set = FixedBitSet::with_capacity(self.rows);
        set.extend(rows);
        set
    }

    /// Those of the rows that all of these candidates hold in.
    pub(crate) fn matching(&self, rows: &FixedBitSet, term: &[usize]) -> FixedBitSet {
        let mut rows = rows.clone();
        for (word, block) in rows.as_mut_slice().iter_mut().zip(&self.bits) {
            term.iter().for_each(|&candidate| *word &= block[candidate] as usize);
        }
        rows
    }

    /// Removes the rows that the candidate holds in, and returns them.
    pub(crate) fn take_rows(&self, rows: &mut FixedBitSet, candidate: usize) -> Vec<usize> {
        let taken = self.matching(rows, &[candidate]);
        rows.difference_with(&taken);
        taken.ones().collect()
    }

    /// For each of the first `most` candidates: how many of these rows it holds in.
    pub(crate) fn counts_within(&self, rows: &FixedBitSet, most: usize) -> Vec<u32> {
        let mut counts = vec![0; self.candidates.len().min(most)];
        for (block, &mask) in self.bits.iter().zip(rows.as_slice()).filter(|(_, mask)| **mask != 0)
        {
            // With the processor's own instructions, this is several times as fast.
            pulp::Arch::new().dispatch(
                #[inline(always)]
                || {
                    for (count, word) in counts.iter_mut().zip(block) {
                        *count += (word & mask as u64).count_ones();
                    }
                },
            );
        }
        counts
    }

    /// By candidate: how many rows it holds in.
    pub(crate) fn counts(&self) -> Vec<u32> {
        self.counts_within(&self.row_set(0..self.rows), usize::MAX)
    }

    /// Its candidates and then the other's, which get a `share` of the prior. `rows` has the
    /// other's row for each of its own.
    pub(crate) fn concatenated(&self, other: &Self, rows: &[Option<usize>], share: f64) -> Self {
        let mut both = self.clone();
        both.candidates.extend(other.candidates.iter().cloned());
        let (own, others) = both.candidates.split_at_mut(self.candidates.len());
        own.iter_mut().for_each(|candidate| candidate.prior *= 1.0 - share);
        others.iter_mut().for_each(|candidate| candidate.prior *= share);
        for (block, rows) in both.bits.iter_mut().zip(rows.chunks(64)) {
            block.extend(other.gather(rows.iter().copied()));
        }
        both
    }

    /// Adds a run that is not in the sample.
    pub fn push(&mut self, row: &EncodedRow) {
        let (index, bit) = (self.rows / 64, self.rows % 64);
        self.bits.resize_with(index + 1, || vec![0; self.candidates.len()]);
        for position in row.0.ones() {
            let candidate = position / 2;
            self.bits[index][candidate] |= u64::from(position % 2 == 0) << bit;
            // The two agreed on the sample only, and the one that is shown must be true of all.
            if !row.0.contains(position ^ 1) {
                self.candidates[candidate].most_readable = self.candidates[candidate].likeliest;
            }
        }
        self.rows += 1;
    }

    /// A greedy set cover: a few runs that between them have the facts, to take their words from.
    ///
    /// Rows below `sample`, each with the facts of `literals` to describe from it. The facts of
    /// `foremost` are taken from a `preferred` row where one has them, and so are ties.
    pub fn covering_rows<'l>(
        &self,
        literals: impl Iterator<Item = &'l Literal>,
        foremost: &[FactId],
        sample: usize,
        preferred: &[usize],
    ) -> BTreeMap<usize, Vec<FactId>> {
        let mut wanted: FxHashMap<_, _> =
            literals.map(|literal| (literal.fact, *literal)).collect();
        let mut missing = Vec::new();
        for (index, candidate) in self.candidates.iter().enumerate() {
            let others = candidate.by_site.iter().flatten().map(|&(_, literal)| literal);
            for literal in [candidate.likeliest, candidate.most_readable].into_iter().chain(others)
            {
                if wanted.get(&literal.fact) == Some(&literal) {
                    wanted.remove(&literal.fact);
                    missing.push((literal.fact, self.rows_with_fact(index, &literal, sample)));
                }
            }
        }
        let mut chosen = BTreeMap::<_, Vec<_>>::new();
        while !missing.is_empty() {
            let mut merits = vec![0; sample];
            for (fact, rows) in &missing {
                rows.iter().for_each(|&row| merits[row] += 2);
                if foremost.contains(fact) {
                    let having = preferred.iter().filter(|row| rows.binary_search(row).is_ok());
                    having.for_each(|&row| merits[row] += 2 * missing.len());
                }
            }
            preferred.iter().filter(|&&row| row < sample).for_each(|&row| merits[row] += 1);
            let best = (0..sample).rev().max_by_key(|&row| merits[row]);
            let Some(row) = best.filter(|&row| merits[row] > 1) else { break };
            let found = missing.extract_if(.., |(_, rows)| rows.binary_search(&row).is_ok());
            chosen.entry(row).or_default().extend(found.map(|(fact, _)| fact));
        }
        chosen
    }

    fn rows_with_fact(&self, candidate: usize, literal: &Literal, sample: usize) -> Vec<usize> {
        // A cut that admits the runs without the measure is false only in runs that have it.
        let unobserved = FactFamily::default_measure(literal.fact);
        let bit = literal.negated == literal.cut.is_some_and(|cut| cut.admits(unobserved));
        (0..sample).filter(|&row| self.holds(candidate, row) == bit).collect()
    }
}

/// The positions of the bits that are set.
#[inline]
pub(crate) fn ones(word: u64) -> impl Iterator<Item = usize> {
    let remaining = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
    remaining.take_while(|&word| word != 0).map(|word| word.trailing_zeros() as usize)
}

/// A large pool has its candidates chosen from a sample. This evaluates them on the other runs.
pub struct RowEncoder {
    /// The facts that [`Self::row_of`] needs.
    pub selection: FactSelection,
    /// The literals about each fact, with their bits in a row.
    by_fact: FxHashMap<FactId, Vec<(usize, Literal)>>,
    /// That of a run without any fact.
    blank: FixedBitSet,
}

/// Two bits for each candidate: that of its likeliest literal, and then of its most readable.
#[derive(Clone)]
pub struct EncodedRow(FixedBitSet);

impl RowEncoder {
    pub fn new(space: &CandidateSpace) -> Self {
        let both = |candidate: &CandidateLiteral| [candidate.likeliest, candidate.most_readable];
        let literals = space.candidates.iter().flat_map(both);
        let (mut by_fact, nothing) = (FxHashMap::<_, Vec<_>>::default(), RunFacts::default());
        let mut blank = FixedBitSet::with_capacity(2 * space.candidates.len());
        for (position, literal) in literals.clone().enumerate() {
            by_fact.entry(literal.fact).or_default().push((position, literal));
            blank.set(position, literal.holds(&nothing));
        }
        Self { selection: FactSelection::new(literals.map(|literal| literal.fact)), by_fact, blank }
    }

    pub fn row_of(&self, facts: &RunFacts) -> EncodedRow {
        let mut row = self.blank.clone();
        let claims = facts.holding().map(|fact| (fact, None));
        let measures = facts.measures().map(|(fact, number)| (fact, Some(number)));
        for (fact, measure) in claims.chain(measures) {
            for (position, literal) in self.by_fact.get(&fact).into_iter().flatten() {
                let observed = literal.cut.is_none_or(|cut| cut.admits(measure));
                row.set(*position, observed != literal.negated);
            }
        }
        EncodedRow(row)
    }
}
