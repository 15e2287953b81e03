//! A space's candidates as the labels see them: those that agree on every labelled run form a group.

use rustc_hash::FxHashMap;

use runsayer_trace::Verdict;

use super::Label;
use super::formula::Formula;
use super::likelihood::Counts;
use crate::facts::mix;
use crate::{Random, Space};

pub(super) struct Labelled {
    /// For each 64 labels, a word of each candidate.
    pub candidates: Vec<Vec<u64>>,
    /// Likewise, of each group.
    pub groups: Vec<Vec<u64>>,
    /// For each 64 labels: the failing ones, and the passing ones.
    pub verdicts: Vec<[u64; 2]>,
    pub weights: Vec<f64>,
    /// Each group's candidates, with the running sum of their priors.
    members: Vec<Vec<(u16, f64)>>,
}

impl Labelled {
    pub fn new(space: &Space, labels: &[Label]) -> Self {
        let count = space.candidates.len();
        let (mut candidates, mut verdicts) = (Vec::new(), Vec::new());
        for chunk in labels.chunks(64) {
            let (mut words, mut sides) = (vec![0u64; count], [0; 2]);
            for (bit, label) in chunk.iter().enumerate() {
                sides[usize::from(label.verdict == Verdict::Pass)] |= 1 << bit;
                for (word, all) in words.iter_mut().zip(space.block(label.row / 64)) {
                    *word |= (all >> (label.row % 64) & 1) << bit;
                }
            }
            candidates.push(words);
            verdicts.push(sides);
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
        let of_groups =
            |words: &Vec<u64>| members.iter().map(|it| words[usize::from(it[0].0)]).collect();
        let groups = candidates.iter().map(of_groups).collect();
        let weights = members.iter().map(|group| group[group.len() - 1].1).collect();
        Self { candidates, groups, verdicts, weights, members }
    }

    pub fn covered_by(&self, formula: &Formula) -> Counts {
        self.counts(self.candidates.iter().map(|words| formula.word(words)))
    }

    pub fn counts(&self, words: impl Iterator<Item = u64>) -> Counts {
        words.zip(&self.verdicts).fold((0, 0), |(failing, passing), (word, sides)| {
            let [more, less] = sides.map(|side| (word & side).count_ones() as usize);
            (failing + more, passing + less)
        })
    }

    /// One of a group's candidates, by its prior.
    pub fn draw_from(&self, group: usize, random: &mut Random) -> u16 {
        let (members, point) = (&self.members[group], random.share() * self.weights[group]);
        members[members.partition_point(|it| it.1 <= point).min(members.len() - 1)].0
    }
}
