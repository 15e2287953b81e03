//! A space's candidates as the labels see them: those that agree on every labelled run form a group.

use rustc_hash::FxHashMap;

use runsayer_trace::Verdict;

use super::Label;
use super::formula::Formula;
use super::likelihood::Counts;
use crate::facts::mix;
use crate::{Random, Space};

/// The labels are in blocks of up to 32 that have one verdict, so that one popcount serves a block.
pub(super) struct Labelled {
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

impl Labelled {
    pub fn new(space: &Space, labels: &[Label]) -> Self {
        let count = space.candidates.len();
        let (mut candidates, mut blocks) = (Vec::new(), Vec::new());
        for verdict in [Verdict::Fail, Verdict::Pass] {
            let alike = labels.iter().filter(|label| label.verdict == verdict);
            for rows in alike.map(|label| label.row).collect::<Vec<_>>().chunks(32) {
                let mut words = vec![0u64; count];
                for (bit, row) in rows.iter().enumerate() {
                    for (word, all) in words.iter_mut().zip(space.block(row / 64)) {
                        *word |= (all >> (row % 64) & 1) << bit;
                    }
                }
                candidates.push(words);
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
            let sum = members[group].last().map_or(0.0, |last| last.1);
            members[group].push((index, sum + candidate.prior));
        }
        let of_groups = |words: &Vec<u64>| {
            members.iter().map(|it| words[usize::from(it[0].0)] as u32).collect()
        };
        let groups = candidates.iter().map(of_groups).collect();
        let weights = members.iter().map(|group| group[group.len() - 1].1).collect();
        Self { candidates, groups, blocks, weights, members }
    }

    pub fn covered_by(&self, formula: &Formula) -> Counts {
        self.counts(self.candidates.iter().map(|words| formula.word(words)))
    }

    pub fn counts(&self, words: impl Iterator<Item = u64>) -> Counts {
        words.zip(&self.blocks).fold((0, 0), |(failing, passing), (word, &(verdict, used))| {
            let count = (word & used).count_ones() as usize;
            if verdict == Verdict::Fail {
                (failing + count, passing)
            } else {
                (failing, passing + count)
            }
        })
    }

    /// One of a group's candidates, by its prior.
    pub fn draw_from(&self, group: usize, random: &mut Random) -> u16 {
        let (members, point) = (&self.members[group], random.share() * self.weights[group]);
        members[members.partition_point(|it| it.1 <= point).min(members.len() - 1)].0
    }
}
