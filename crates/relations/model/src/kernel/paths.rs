//! The default kernel: the mean of four that count what two functions share.
//!
//! Short walks, along control and data edges, see what happens together. Shortest paths (Borgwardt
//! and Kriegel) see how far apart two operations are, whatever lies between. Each is counted with
//! the labels as they are, and again with only their families.

use rustc_hash::{FxHashMap, FxHashSet};

use super::basis::{GraphCache, KernelBasis, cosine};
use super::similarity::family;
use crate::graph::{CallGraph, EdgeKind, FlowGraph};
use crate::hash;

const VIEWS: usize = 4;
const LONGEST_WALK: usize = 3;
const LONGEST_PATH: u64 = 16;
const MOST_SUCCESSORS: usize = 16;

/// What each step multiplies a walk's weight by.
const LAMBDA: f32 = 0.7;

pub struct PathKernel {
    /// Each weight of callees, and the functions' bags with that weight.
    indexes: Vec<(f32, [BagIndex; VIEWS])>,
    bags: GraphCache<[FeatureBag; VIEWS]>,
}

impl PathKernel {
    pub fn new(functions: &[&CallGraph], callee_weights: &[f64]) -> Self {
        let mut paths = Self { indexes: Vec::new(), bags: GraphCache::default() };
        for weight in callee_weights.iter().map(|&weight| weight as f32) {
            let mut indexes = <[BagIndex; VIEWS]>::default();
            for function in functions {
                let bags = paths.with_callees(function, weight);
                indexes.iter_mut().zip(&bags).for_each(|(index, bag)| index.push(bag));
            }
            paths.indexes.push((weight, indexes));
        }
        paths
    }

    /// Much of a library hands its work on. A callee counts `weight` times as much as its caller.
    fn with_callees(&self, function: &CallGraph, weight: f32) -> [FeatureBag; VIEWS] {
        let mut counts = <[Vec<_>; VIEWS]>::default();
        let weights = function.depths().into_iter().map(|depth| weight.powi(depth as i32));
        let weighted = function.graphs.iter().zip(weights);
        for (graph, weight) in weighted.filter(|&(_, weight)| weight > 0.0) {
            let bags = self.bags.get(graph, || bags(graph));
            counts.iter_mut().zip(&*bags).for_each(|(all, bag)| all.extend(bag.scaled(weight)));
        }
        counts.map(FeatureBag::new)
    }
}

impl KernelBasis for PathKernel {
    fn compare(&self, function: &CallGraph, count: usize) -> Vec<Vec<f64>> {
        let row = |(weight, indexes): &(f32, [BagIndex; VIEWS])| {
            let mut means = vec![0.0; count];
            for (index, bag) in indexes.iter().zip(&self.with_callees(function, *weight)) {
                for (mean, kernel) in means.iter_mut().zip(index.compare(bag)) {
                    *mean += kernel / VIEWS as f64;
                }
            }
            means
        };
        self.indexes.iter().map(row).collect()
    }
}

fn bags(graph: &FlowGraph) -> [FeatureBag; VIEWS] {
    let reduced = ReducedGraph::new(graph);
    let labels = graph.compared_labels();
    let exact: Vec<_> = labels.iter().map(|label| hash::of_text(label)).collect();
    let families: Vec<_> = labels.iter().map(|label| hash::of_text(family(label))).collect();
    let (walks, paths) = (|labels| reduced.walks(labels), |labels| reduced.shortest_paths(labels));
    [walks(&exact), walks(&families), paths(&exact), paths(&families)]
}

/// A graph without its jumps and casts, which say more about the language than about the function.
struct ReducedGraph {
    nodes: Vec<usize>,
    /// Each node's successors.
    control: Vec<Vec<usize>>,
    data: Vec<Vec<usize>>,
}

impl ReducedGraph {
    fn new(graph: &FlowGraph) -> Self {
        let labels = graph.compared_labels();
        let is_kept = |node: usize| !matches!(labels[node].as_str(), "goto" | "cast");
        let successors = |kind| {
            let mut direct = vec![Vec::new(); labels.len()];
            graph.flow(kind).for_each(|(from, to)| direct[from].push(to));
            let bridged = |first: &Vec<usize>| {
                let (mut waiting, mut kept) = (first.clone(), Vec::new());
                let mut passed = FxHashSet::default();
                while let Some(node) = waiting.pop() {
                    if is_kept(node) {
                        kept.push(node);
                    } else if passed.insert(node) {
                        waiting.extend(&direct[node]);
                    }
                }
                kept.sort_unstable();
                kept.dedup();
                kept.truncate(MOST_SUCCESSORS);
                kept
            };
            direct.iter().map(bridged).collect()
        };
        let nodes = (0..labels.len()).filter(|&node| is_kept(node)).collect();
        Self { nodes, control: successors(EdgeKind::Control), data: successors(EdgeKind::Data) }
    }

    fn walks(&self, labels: &[u64]) -> FeatureBag {
        let mut counts = Vec::new();
        let start = |&node: &usize| (labels[node], node, 0);
        let mut waiting: Vec<_> = self.nodes.iter().map(start).collect();
        while let Some((walk, end, length)) = waiting.pop() {
            counts.push((walk, LAMBDA.powi(length as i32)));
            if length < LONGEST_WALK {
                for (kind, successors) in (0..).zip([&self.control[end], &self.data[end]]) {
                    let step =
                        |&to: &usize| (hash::extend(walk, labels[to] ^ kind), to, length + 1);
                    waiting.extend(successors.iter().map(step));
                }
            }
        }
        FeatureBag::new(counts)
    }

    /// A path's feature is its length and the labels at its ends.
    fn shortest_paths(&self, labels: &[u64]) -> FeatureBag {
        let mut counts = Vec::new();
        let mut last_reached_from = vec![usize::MAX; labels.len()];
        for &from in &self.nodes {
            last_reached_from[from] = from;
            let mut ends = vec![from];
            for length in 0..=LONGEST_PATH {
                let start = hash::extend(labels[from], length);
                counts.extend(ends.iter().map(|&end| (hash::extend(start, labels[end]), 1.0)));
                let is_new =
                    |&to: &usize| std::mem::replace(&mut last_reached_from[to], from) != from;
                let successors = ends.iter().flat_map(|&end| &self.control[end]);
                ends = successors.copied().filter(is_new).collect();
            }
        }
        FeatureBag::new(counts)
    }
}

/// Counts of features, sorted by feature. Two bags share the smaller of their counts of each, so
/// that a feature that one function repeats many times does not outweigh the rest.
#[derive(Default)]
struct FeatureBag(Vec<(u64, f32)>);

impl FeatureBag {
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
struct BagIndex {
    /// Which bags hold each feature, and how often.
    holders: FxHashMap<u64, Vec<(u32, f32)>>,
    sizes: Vec<f64>,
}

impl BagIndex {
    pub fn push(&mut self, bag: &FeatureBag) {
        for &(feature, count) in &bag.0 {
            self.holders.entry(feature).or_default().push((self.sizes.len() as u32, count));
        }
        self.sizes.push(bag.size());
    }

    /// The kernel of `bag` with each bag in the index.
    pub fn compare(&self, bag: &FeatureBag) -> impl Iterator<Item = f64> {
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

/// The baseline, which ignores edges.
pub struct LabelCountKernel(BagIndex);

impl LabelCountKernel {
    pub fn new(functions: &[&CallGraph]) -> Self {
        let mut index = BagIndex::default();
        functions.iter().for_each(|function| index.push(&labels(function)));
        Self(index)
    }
}

impl KernelBasis for LabelCountKernel {
    fn compare(&self, function: &CallGraph, count: usize) -> Vec<Vec<f64>> {
        vec![self.0.compare(&labels(function)).take(count).collect()]
    }
}

fn labels(function: &CallGraph) -> FeatureBag {
    let labels = function.root().labels().iter();
    FeatureBag::new(labels.map(|label| (hash::of_text(label), 1.0)).collect())
}
