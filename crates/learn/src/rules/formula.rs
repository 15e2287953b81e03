//! A rule in disjunctive normal form, and the labelled runs that it covers.

use runsayer_trace::Verdict;
use rustc_hash::FxHashMap;

use crate::metrics::VerdictCounts;
use crate::random::mix;
use crate::{CandidateSpace, RowLabel, SeededRng};

pub(super) const TERMS: usize = 3;
pub(super) const WIDTH: usize = 3;

pub(super) type LiteralSlot = Option<u16>;

/// A rule during the search: an OR of a few ANDs of a few candidates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct DnfFormula(pub [[LiteralSlot; WIDTH]; TERMS]);

impl DnfFormula {
    /// Where it holds among 64 runs, given where each candidate does.
    #[inline]
    pub fn word(&self, candidates: &[u64]) -> u64 {
        self.terms().fold(0, |any, term| any | all_of(term, candidates))
    }

    /// Among 64 runs: those that the other terms cover, and those that this slot decides.
    #[inline]
    pub fn around(&self, (term, slot): (usize, usize), candidates: &[u64]) -> (u64, u64) {
        let mut rest = *self;
        let mut own = std::mem::take(&mut rest.0[term]);
        own[slot] = None;
        let covered = rest.word(candidates);
        (covered, all_of(&own, candidates) & !covered)
    }

    pub fn terms(&self) -> impl Iterator<Item = &[LiteralSlot; WIDTH]> {
        self.0.iter().filter(|term| term.iter().any(Option::is_some))
    }

    pub fn size(&self) -> usize {
        self.0.iter().flatten().flatten().count()
    }

    /// The slots worth a change: each one in use, and one spare in each term and in a new term.
    pub fn open_slots(&self) -> Vec<(usize, usize)> {
        let spare_term = self.0.iter().position(|term| term.iter().all(Option::is_none));
        let mut slots = Vec::new();
        for (index, term) in self.0.iter().enumerate() {
            if term.iter().any(Option::is_some) || spare_term == Some(index) {
                let spare = term.iter().position(Option::is_none);
                let open = (0..WIDTH).filter(|&slot| term[slot].is_some() || spare == Some(slot));
                slots.extend(open.map(|slot| (index, slot)));
            }
        }
        slots
    }

    /// The same for formulas that differ only in the order of their parts.
    pub fn sorted(mut self) -> Self {
        let empty_last = |slot: LiteralSlot| slot.unwrap_or(u16::MAX);
        self.0.iter_mut().for_each(|term| term.sort_unstable_by_key(|&slot| empty_last(slot)));
        self.0.sort_unstable_by_key(|term| term.map(empty_last));
        self
    }
}

#[inline]
fn all_of(term: &[LiteralSlot; WIDTH], candidates: &[u64]) -> u64 {
    term.iter().flatten().fold(u64::MAX, |all, &candidate| all & candidates[usize::from(candidate)])
}

/// The candidates on the labelled runs. Those that agree on all of these form a group.
///
/// The labels are in blocks of up to 32 that have one verdict, so that one popcount serves a block.
pub(super) struct LabelledCandidates {
    /// For each block, a word of each candidate.
    pub candidates: Vec<Vec<u64>>,
    /// Likewise, of each group.
    pub groups: Vec<Vec<u32>>,
    /// For each block, its verdict and the bits that are in use.
    pub blocks: Vec<(Verdict, u64)>,
    pub weights: Vec<f64>,
    /// Each group's candidates, with the running sum of their priors.
    members: Vec<Vec<(u16, f64)>>,
}

impl LabelledCandidates {
    pub fn new(space: &CandidateSpace, labels: &[RowLabel]) -> Self {
        let count = space.candidates.len();
        let (mut candidates, mut blocks) = (Vec::new(), Vec::new());
        for verdict in [Verdict::Fail, Verdict::Pass] {
            let alike = labels.iter().filter(|label| label.verdict == verdict);
            for rows in alike.map(|label| label.row).collect::<Vec<_>>().chunks(32) {
                candidates.push(space.gather(rows.iter().copied().map(Some)));
                blocks.push((verdict, (1 << rows.len()) - 1));
            }
        }

        let mut identities = vec![0; count];
        for words in &candidates {
            identities.iter_mut().zip(words).for_each(|(hash, &word)| *hash = mix(*hash, word));
        }
        let (mut indexes, mut members) = (FxHashMap::default(), Vec::<Vec<(u16, f64)>>::new());
        for ((index, identity), candidate) in (0..).zip(identities).zip(&space.candidates) {
            let group = *indexes.entry(identity).or_insert_with(|| {
                members.push(Vec::new());
                members.len() - 1
            });
            let sum = members[group].last().map_or(0.0, |&(_, sum)| sum);
            members[group].push((index, sum + candidate.prior));
        }
        let of_groups = |words: &Vec<u64>| {
            members.iter().map(|group| words[usize::from(group[0].0)] as u32).collect()
        };
        let groups = candidates.iter().map(of_groups).collect();
        let weights = members.iter().map(|group| group[group.len() - 1].1).collect();
        Self { candidates, groups, blocks, weights, members }
    }

    pub fn covered_by(&self, formula: &DnfFormula) -> VerdictCounts {
        self.counts(self.candidates.iter().map(|words| formula.word(words)))
    }

    pub fn counts(&self, words: impl Iterator<Item = u64>) -> VerdictCounts {
        let blocks = words.zip(&self.blocks);
        blocks.fold(VerdictCounts::default(), |counts, (word, &(verdict, used))| {
            counts.with(verdict, (word & used).count_ones() as usize)
        })
    }

    /// One of a group's candidates, by its prior.
    pub fn draw_from(&self, group: usize, random: &mut SeededRng) -> u16 {
        let (members, point) = (&self.members[group], random.fraction() * self.weights[group]);
        members[members.partition_point(|&(_, sum)| sum <= point).min(members.len() - 1)].0
    }
}
