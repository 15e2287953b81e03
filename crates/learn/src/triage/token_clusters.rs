//! Almaghairbe and Roper's method: agglomerative clustering of the tokens of inputs and outputs.
//!
//! They coded each subject's tokens by hand. Here an attribute is whether the input, or the output,
//! has some word, number or mark.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::dendrogram::{Dendrogram, Linkage};
use crate::facts::tokens::tokens;

/// Only this much of an input or output is looked at.
const MOST_BYTES: usize = 1 << 15;
/// A token of more than one run in so many gets a bit in every run; a rarer one, a list of runs.
const COMMON: usize = 8;

/// What most sets a cluster apart.
#[derive(Clone, Debug, PartialEq)]
pub struct TokenMark {
    /// `input` or `output`.
    pub side: &'static str,
    pub token: String,
    /// Its runs tend to have the token, and not to lack it.
    pub present: bool,
}

#[derive(Default)]
pub struct TokenBags {
    /// Each token, with the runs that have it at the same position in `holders`.
    tokens: IndexSet<(&'static str, String), FxBuildHasher>,
    holders: Vec<Vec<u32>>,
    /// By run.
    bags: Vec<Vec<u32>>,
}

impl TokenBags {
    /// The distances between this many take 450 MB.
    pub const MOST_RUNS: usize = 15_000;

    pub fn push(&mut self, input: &[u8], output: &[u8]) {
        let mut bag = Vec::new();
        for (side, bytes) in [("input", input), ("output", output)] {
            let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MOST_BYTES)]);
            for token in tokens(&text).filter(|token| !token.trim().is_empty()) {
                bag.push(self.tokens.insert_full((side, token.to_owned())).0 as u32);
            }
        }
        bag.sort_unstable();
        bag.dedup();
        self.holders.resize(self.tokens.len(), Vec::new());
        bag.iter().for_each(|&token| self.holders[token as usize].push(self.bags.len() as u32));
        self.bags.push(bag);
    }

    /// `count` clusters of runs, the smallest first. Runs with the same tokens always stay together.
    pub fn clusters(&self, linkage: Linkage, count: usize) -> Vec<Vec<usize>> {
        Dendrogram::new(self.distances(), self.bags.len(), linkage).cut(count)
    }

    /// Euclidean, of each run to each later one.
    fn distances(&self) -> Vec<f32> {
        let runs = self.bags.len();
        let is_common = |holders: &Vec<u32>| holders.len() * COMMON > runs;
        let common: Vec<_> = self.holders.iter().filter(|it| is_common(it)).collect();
        // For each 32 common tokens, a word of each run.
        let words = common.chunks(32).map(|tokens| {
            let mut words = vec![0u32; runs];
            for (bit, holders) in tokens.iter().enumerate() {
                holders.iter().for_each(|&run| words[run as usize] |= 1 << bit);
            }
            words
        });
        let words: Vec<_> = words.collect();
        let sizes: Vec<_> = self.bags.iter().map(|bag| bag.len() as u32).collect();
        let mut distances = Vec::with_capacity(runs * runs.saturating_sub(1) / 2);
        for (run, bag) in self.bags.iter().enumerate() {
            let mut shared = vec![0; runs - run - 1];
            for words in &words {
                let (own, later) = (words[run], &words[run + 1..]);
                shared.iter_mut().zip(later).for_each(|(n, word)| *n += (own & word).count_ones());
            }
            let holders = bag.iter().map(|&token| &self.holders[token as usize]);
            for holders in holders.filter(|it| !is_common(it)) {
                let later = holders.iter().rev().take_while(|&&other| other as usize > run);
                later.for_each(|&other| shared[other as usize - run - 1] += 1);
            }
            let distance =
                |(shared, size): (&u32, &u32)| ((sizes[run] + size - 2 * shared) as f32).sqrt();
            distances.extend(shared.iter().zip(&sizes[run + 1..]).map(distance));
        }
        distances
    }

    /// For each cluster: its run that agrees most with the others, and what sets it apart.
    pub fn portraits(&self, clusters: &[Vec<usize>]) -> Vec<(usize, Option<TokenMark>)> {
        let runs = self.bags.len();
        let common = (0..self.holders.len()).filter(|&it| 2 * self.holders[it].len() > runs);
        let common: Vec<_> = common.map(|token| token as u32).collect();
        let mut counts = vec![0; self.tokens.len()];
        let portrait = |cluster: &Vec<usize>| {
            let own = || cluster.iter().flat_map(|&run| &self.bags[run]);
            own().for_each(|&token| counts[token as usize] += 1);
            let share = |token: u32| counts[token as usize] as f64 / cluster.len() as f64;
            let lead = |token: u32| {
                let elsewhere = self.holders[token as usize].len() - counts[token as usize];
                share(token) - elsewhere as f64 / (runs - cluster.len()).max(1) as f64
            };
            let agreement =
                |run: usize| self.bags[run].iter().map(|&it| share(it) - 0.5).sum::<f64>();
            let scored = cluster.iter().map(|&run| (agreement(run), run));
            let typical = scored.min_by(|a, b| b.0.total_cmp(&a.0)).map_or(0, |it| it.1);
            let leads = own().chain(&common).map(|&token| (lead(token), token));
            let best = leads.min_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
            let mark = best.filter(|_| cluster.len() < runs).map(|(lead, token)| {
                let (side, token) = self.tokens[token as usize].clone();
                TokenMark { side, token, present: lead > 0.0 }
            });
            own().for_each(|&token| counts[token as usize] = 0);
            (typical, mark)
        };
        clusters.iter().map(portrait).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn bags(inputs: &[impl AsRef<str>]) -> TokenBags {
        let mut bags = TokenBags::default();
        inputs.iter().for_each(|input| bags.push(input.as_ref().as_bytes(), b""));
        bags
    }

    #[test]
    fn single_linkage_follows_a_chain_that_complete_linkage_breaks() {
        let chain = bags(&["", "a", "a b c", "a b c d e", "a b c d e f", "a b c d e f g h i"]);
        assert_eq!(chain.clusters(Linkage::Single, 2), [vec![5], vec![0, 1, 2, 3, 4]]);
        assert_eq!(chain.clusters(Linkage::Complete, 2), [[0, 1, 2], [3, 4, 5]]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn distances_count_the_tokens_that_only_one_run_has(
            inputs in prop::collection::vec("([a-z]{1,2} |[0-3] ){0,12}", 0..40),
            count in 1..10_usize,
        ) {
            let sets: Vec<BTreeSet<_>> = inputs.iter().map(|it| it.split_whitespace().collect()).collect();
            let pairs = (0..sets.len()).flat_map(|a| (a + 1..sets.len()).map(move |b| (a, b)));
            let wanted = pairs.map(|(a, b)| (sets[a].symmetric_difference(&sets[b]).count() as f32).sqrt());
            prop_assert_eq!(bags(&inputs).distances(), wanted.collect::<Vec<_>>());

            let clusters = bags(&inputs).clusters(Linkage::Average, count);
            prop_assert_eq!(clusters.len(), count.min(BTreeSet::from_iter(&sets).len()));
            let mut runs = clusters.concat();
            runs.sort_unstable();
            prop_assert_eq!(runs, Vec::from_iter(0..inputs.len()));
        }
    }
}
