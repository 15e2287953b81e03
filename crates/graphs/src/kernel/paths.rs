//! The default kernel: the mean of four that count what two functions share.
//!
//! Short walks, along control and data edges, see what happens together. Shortest paths (Borgwardt
//! and Kriegel) see how far apart two operations are, whatever lies between. Each is counted with
//! the labels as they are, and again with only their families.

use rustc_hash::FxHashSet;

use super::Basis;
use super::bag::{Bag, Index};
use super::memo::Memo;
use super::similarity::family;
use crate::function::CallGraph;
use crate::{EdgeKind, Graph, hash};

const VIEWS: usize = 4;
const LONGEST_WALK: usize = 3;
const LONGEST_PATH: u64 = 16;
const MOST_SUCCESSORS: usize = 16;

/// What each step multiplies a walk's weight by.
const LAMBDA: f32 = 0.7;

pub struct Paths {
    /// Each weight of callees, and the functions' bags with that weight.
    indexes: Vec<(f32, [Index; VIEWS])>,
    bags: Memo<[Bag; VIEWS]>,
}

impl Paths {
    pub fn new(codes: &[&CallGraph], callee_weights: &[f64]) -> Self {
        let mut paths = Self { indexes: Vec::new(), bags: Memo::default() };
        for weight in callee_weights.iter().map(|&weight| weight as f32) {
            let mut indexes = <[Index; VIEWS]>::default();
            for code in codes {
                let bags = paths.with_callees(code, weight);
                indexes.iter_mut().zip(&bags).for_each(|(index, bag)| index.push(bag));
            }
            paths.indexes.push((weight, indexes));
        }
        paths
    }

    /// Much of a library hands its work on. A callee counts `weight` times as much as its caller.
    fn with_callees(&self, code: &CallGraph, weight: f32) -> [Bag; VIEWS] {
        let mut counts = <[Vec<_>; VIEWS]>::default();
        let weights = code.depths().into_iter().map(|depth| weight.powi(depth as i32));
        for (graph, weight) in code.graphs.iter().zip(weights).filter(|&(_, it)| it > 0.0) {
            let bags = self.bags.get(graph, || bags(graph));
            counts.iter_mut().zip(&*bags).for_each(|(all, bag)| all.extend(bag.scaled(weight)));
        }
        counts.map(Bag::new)
    }
}

impl Basis for Paths {
    fn compare(&self, code: &CallGraph, count: usize) -> Vec<Vec<f64>> {
        let row = |(weight, indexes): &(f32, [Index; VIEWS])| {
            let mut means = vec![0.0; count];
            for (index, bag) in indexes.iter().zip(&self.with_callees(code, *weight)) {
                for (mean, kernel) in means.iter_mut().zip(index.compare(bag)) {
                    *mean += kernel / VIEWS as f64;
                }
            }
            means
        };
        self.indexes.iter().map(row).collect()
    }
}

fn bags(graph: &Graph) -> [Bag; VIEWS] {
    let outline = Outline::new(graph);
    let labels = graph.compared_labels();
    let exact: Vec<_> = labels.iter().map(|label| hash::of_text(label)).collect();
    let families: Vec<_> = labels.iter().map(|label| hash::of_text(family(label))).collect();
    let (walks, paths) = (|it| outline.walks(it), |it| outline.shortest_paths(it));
    [walks(&exact), walks(&families), paths(&exact), paths(&families)]
}

/// A graph without its jumps and casts, which say more about the language than about the function.
struct Outline {
    nodes: Vec<usize>,
    /// Each node's successors.
    control: Vec<Vec<usize>>,
    data: Vec<Vec<usize>>,
}

impl Outline {
    fn new(graph: &Graph) -> Self {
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

    fn walks(&self, labels: &[u64]) -> Bag {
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
        Bag::new(counts)
    }

    /// A path's feature is its length and the labels at its ends.
    fn shortest_paths(&self, labels: &[u64]) -> Bag {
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
                ends = ends
                    .iter()
                    .flat_map(|&end| &self.control[end])
                    .copied()
                    .filter(is_new)
                    .collect();
            }
        }
        Bag::new(counts)
    }
}
