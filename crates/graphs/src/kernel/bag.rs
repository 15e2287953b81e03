//! Counts of a function's features. Two bags share the smaller of their counts of each, so that a
//! feature that one function repeats many times does not outweigh the rest.

use rustc_hash::FxHashMap;

use super::{Basis, cosine};
use crate::function::CallGraph;
use crate::hash;

/// Sorted by feature.
#[derive(Default)]
pub struct Bag(Vec<(u64, f32)>);

impl Bag {
    pub fn new(mut counts: Vec<(u64, f32)>) -> Self {
        counts.sort_unstable_by_key(|&(feature, _)| feature);
        let total = |same: &[(u64, f32)]| {
            (same[0].0, same.iter().map(|&(_, count)| f64::from(count)).sum::<f64>() as f32)
        };
        Self(counts.chunk_by(|a, b| a.0 == b.0).map(total).collect())
    }

    pub fn scaled(&self, weight: f32) -> impl Iterator<Item = (u64, f32)> {
        self.0.iter().map(move |&(feature, count)| (feature, weight * count))
    }

    fn size(&self) -> f64 {
        self.0.iter().map(|&(_, count)| f64::from(count)).sum()
    }
}

/// Many bags, arranged so that a comparison visits only the features that are shared.
#[derive(Default)]
pub struct Index {
    /// Which bags hold each feature, and how often.
    holders: FxHashMap<u64, Vec<(u32, f32)>>,
    sizes: Vec<f64>,
}

impl Index {
    pub fn push(&mut self, bag: &Bag) {
        for &(feature, count) in &bag.0 {
            self.holders.entry(feature).or_default().push((self.sizes.len() as u32, count));
        }
        self.sizes.push(bag.size());
    }

    /// The kernel of `bag` with each bag in the index.
    pub fn compare(&self, bag: &Bag) -> impl Iterator<Item = f64> {
        let mut shared = vec![0.0; self.sizes.len()];
        for &(feature, count) in &bag.0 {
            for &(holder, held) in self.holders.get(&feature).map_or(&[][..], Vec::as_slice) {
                shared[holder as usize] += f64::from(if held < count { held } else { count });
            }
        }
        let size = bag.size();
        shared.into_iter().zip(&self.sizes).map(move |(both, &other)| cosine(both, [size, other]))
    }
}

/// The kernel that ignores edges: what the others have to beat.
pub struct LabelCounts(Index);

impl LabelCounts {
    pub fn new(codes: &[&CallGraph]) -> Self {
        let mut index = Index::default();
        codes.iter().for_each(|code| index.push(&labels(code)));
        Self(index)
    }
}

impl Basis for LabelCounts {
    fn compare(&self, code: &CallGraph, count: usize) -> Vec<Vec<f64>> {
        vec![self.0.compare(&labels(code)).take(count).collect()]
    }
}

fn labels(code: &CallGraph) -> Bag {
    Bag::new(code.root().labels().iter().map(|label| (hash::of_text(label), 1.0)).collect())
}
