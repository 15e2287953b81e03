//! Agglomerative clustering of runs, by their calls or by their tokens.

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::facts::tokens::tokens;

/// The numbers of clusters that they tried, as shares of the runs.
const SHARES: [f64; 5] = [0.01, 0.05, 0.1, 0.2, 0.25];
/// Only this much of an input or output is looked at.
const MOST_BYTES: usize = 1 << 15;
/// A token of more than one run in so many gets a bit in every run; a rarer one, a list of runs.
const COMMON: usize = 8;

/// How the distance between two clusters follows from those between their runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    Single,
    Average,
    Complete,
}

struct Dendrogram {
    merges: kodama::Dendrogram<f32>,
    /// The library counts none where there is one.
    runs: usize,
}

impl Dendrogram {
    /// `distances` are of each run to each later one.
    fn new(mut distances: Vec<f32>, runs: usize, linkage: Linkage) -> Self {
        let method = match linkage {
            Linkage::Single => kodama::Method::Single,
            Linkage::Average => kodama::Method::Average,
            Linkage::Complete => kodama::Method::Complete,
        };
        Self { merges: kodama::linkage(&mut distances, runs, method), runs }
    }

    /// `count` clusters, the smallest first. Runs at no distance always stay together.
    fn cut(&self, count: usize) -> Vec<Vec<usize>> {
        let runs = self.runs;
        let mut clusters: Vec<_> = (0..runs).map(|run| vec![run]).collect();
        for (done, step) in self.merges.steps().iter().enumerate() {
            if runs - done <= count && step.dissimilarity > 0.0 {
                break;
            }
            let mut parts = [step.cluster1, step.cluster2]
                .map(|cluster| std::mem::take(&mut clusters[cluster]));
            parts.sort_by_key(Vec::len);
            let [smaller, mut larger] = parts;
            larger.extend(smaller);
            clusters.push(larger);
        }
        clusters.retain(|cluster| !cluster.is_empty());
        clusters.iter_mut().for_each(|cluster| cluster.sort_unstable());
        clusters.sort_by_key(|cluster| (cluster.len(), cluster[0]));
        clusters
    }
}

/// The baseline of Tsimpourlas et al., with one setting: runs are clustered by the functions that
/// they called, and those in small clusters count as failing.
pub struct CallClustering {
    pub linkage: Linkage,
    pub share: f64,
    /// By run: whether its cluster is smaller than the mean.
    pub is_odd: Vec<bool>,
}

impl CallClustering {
    /// Each run has how often it called each function, whose numbers start at 0.
    pub fn all_of(runs: &[Vec<(usize, f64)>]) -> Vec<Self> {
        let distances = call_distances(runs);
        let with = |linkage| {
            let dendrogram = Dendrogram::new(distances.clone(), runs.len(), linkage);
            SHARES.map(|share| {
                let clusters = dendrogram.cut(((share * runs.len() as f64) as usize).max(2));
                let mut is_odd = vec![false; runs.len()];
                let small =
                    clusters.iter().filter(|cluster| cluster.len() * clusters.len() < runs.len());
                small.flatten().for_each(|&run| is_odd[run] = true);
                Self { linkage, share, is_odd }
            })
        };
        [Linkage::Single, Linkage::Average, Linkage::Complete].into_iter().flat_map(with).collect()
    }
}

/// Euclidean.
fn call_distances(runs: &[Vec<(usize, f64)>]) -> Vec<f32> {
    let width = runs.iter().flatten().map(|&(function, _)| function + 1).max().unwrap_or(0);
    let from = |(at, own): (usize, &Vec<(usize, f64)>)| {
        let mut counts = vec![0.0; width];
        own.iter().for_each(|&(function, count)| counts[function] = count);
        let square: f64 = own.iter().map(|&(_, count)| count * count).sum();
        runs[at + 1..].iter().map(move |other| {
            let term = |&(function, count): &(usize, f64)| count * (count - 2.0 * counts[function]);
            (square + other.iter().map(term).sum::<f64>()).max(0.0).sqrt() as f32
        })
    };
    runs.par_iter().enumerate().flat_map_iter(from).collect()
}

/// What most sets a cluster apart.
#[derive(Clone, Debug, PartialEq)]
pub struct DistinctiveToken {
    /// `input` or `output`.
    pub side: &'static str,
    pub token: String,
    /// Its runs tend to have the token, and not to lack it.
    pub present: bool,
}

/// Almaghairbe and Roper's method: runs are clustered by the tokens of their inputs and outputs.
///
/// They coded each subject's tokens by hand. Here an attribute is whether the input, or the output,
/// has some word, number or mark.
#[derive(Default)]
pub struct TokenBags {
    /// Each token, with the runs that have it at the same position in `postings`.
    tokens: IndexSet<(&'static str, String), FxBuildHasher>,
    postings: Vec<Vec<u32>>,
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
        self.postings.resize(self.tokens.len(), Vec::new());
        bag.iter().for_each(|&token| self.postings[token as usize].push(self.bags.len() as u32));
        self.bags.push(bag);
    }

    /// `count` clusters of runs, the smallest first. Runs with the same tokens always stay together.
    pub fn clusters(&self, linkage: Linkage, count: usize) -> Vec<Vec<usize>> {
        Dendrogram::new(self.distances(), self.bags.len(), linkage).cut(count)
    }

    /// Euclidean, of each run to each later one.
    fn distances(&self) -> Vec<f32> {
        let runs = self.bags.len();
        let is_common = |postings: &Vec<u32>| postings.len() * COMMON > runs;
        let common: Vec<_> = self.postings.iter().filter(|runs| is_common(runs)).collect();
        // For each 32 common tokens, a word of each run.
        let words = common.chunks(32).map(|tokens| {
            let mut words = vec![0u32; runs];
            for (bit, postings) in tokens.iter().enumerate() {
                postings.iter().for_each(|&run| words[run as usize] |= 1 << bit);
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
                for (count, word) in shared.iter_mut().zip(later) {
                    *count += (own & word).count_ones();
                }
            }
            let postings = bag.iter().map(|&token| &self.postings[token as usize]);
            for postings in postings.filter(|runs| !is_common(runs)) {
                let later = postings.iter().rev().take_while(|&&other| other as usize > run);
                later.for_each(|&other| shared[other as usize - run - 1] += 1);
            }
            let distance =
                |(shared, size): (&u32, &u32)| ((sizes[run] + size - 2 * shared) as f32).sqrt();
            distances.extend(shared.iter().zip(&sizes[run + 1..]).map(distance));
        }
        distances
    }

    /// For each cluster: its run that agrees most with the others, and what sets it apart.
    pub fn summaries(&self, clusters: &[Vec<usize>]) -> Vec<(usize, Option<DistinctiveToken>)> {
        let runs = self.bags.len();
        let common =
            (0..self.postings.len()).filter(|&token| 2 * self.postings[token].len() > runs);
        let common: Vec<_> = common.map(|token| token as u32).collect();
        let mut counts = vec![0; self.tokens.len()];
        let summary = |cluster: &Vec<usize>| {
            let own = || cluster.iter().flat_map(|&run| &self.bags[run]);
            own().for_each(|&token| counts[token as usize] += 1);
            let share = |token: u32| counts[token as usize] as f64 / cluster.len() as f64;
            let lead = |token: u32| {
                let elsewhere = self.postings[token as usize].len() - counts[token as usize];
                share(token) - elsewhere as f64 / (runs - cluster.len()).max(1) as f64
            };
            let agreement =
                |run: usize| self.bags[run].iter().map(|&token| share(token) - 0.5).sum::<f64>();
            let scored = cluster.iter().map(|&run| (agreement(run), run));
            let typical = scored.min_by(|a, b| b.0.total_cmp(&a.0)).map_or(0, |(_, run)| run);
            let leads = own().chain(&common).map(|&token| (lead(token), token));
            let best = leads.min_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
            let mark = best.filter(|_| cluster.len() < runs).map(|(lead, token)| {
                let (side, token) = self.tokens[token as usize].clone();
                DistinctiveToken { side, token, present: lead > 0.0 }
            });
            own().for_each(|&token| counts[token as usize] = 0);
            (typical, mark)
        };
        clusters.iter().map(summary).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_run_that_calls_something_else_is_odd_under_every_setting() {
        let mut runs = vec![vec![(0, 3.0)]; 7];
        runs.push(vec![(1, 4.0)]);
        assert_eq!(call_distances(&runs[6..]), [5.0]);
        for clustering in CallClustering::all_of(&runs) {
            assert_eq!(clustering.is_odd.iter().position(|&is_odd| is_odd), Some(7));
        }
    }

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
        #[test]
        fn distances_count_the_tokens_that_only_one_run_has(
            inputs in prop::collection::vec("([a-z]{1,2} |[0-3] ){0,12}", 0..40),
            count in 1..10_usize,
        ) {
            let sets: Vec<BTreeSet<_>> = inputs.iter().map(|input| input.split_whitespace().collect()).collect();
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
