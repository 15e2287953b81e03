//! The graphlet kernel of control-flow graphs: Rahman's equations 3.12 and 3.13.
//!
//! A graphlet is a connected, induced subgraph. Where two match in several ways, it takes the mean:
//! to pick one of the ways would not give a valid kernel.

use std::collections::BTreeSet;

use super::basis::{KernelBasis, cosine, join};
use super::similarity::{NodeLabel, NodeSimilarity};
use crate::graph::{CallGraph, EdgeKind, FlowGraph};
use crate::hash;

/// A large `switch` is part of very many.
const MOST_GRAPHLETS: usize = 2000;

/// A graphlet, with its nodes in one of the orders that give its shape the least number.
struct Graphlet {
    operations: Vec<NodeLabel>,
    weight: f64,
}

/// Sorted by a hash of the shape and of the operations' classes.
type GraphletCounts = Vec<(u64, Graphlet)>;

pub struct GraphletKernel {
    /// Each size, and each function's graphlets with its kernel with itself.
    sizes: Vec<(usize, Vec<(GraphletCounts, f64)>)>,
    similarity: NodeSimilarity,
}

impl GraphletKernel {
    pub fn new(functions: &[&CallGraph], similarity: NodeSimilarity, sizes: &[f64]) -> Self {
        let all = |size| {
            let count = |function: &&CallGraph| count_graphlets(function.root(), size, similarity);
            functions.iter().map(count).collect()
        };
        let sizes = sizes.iter().map(|&size| (size as usize, all(size as usize))).collect();
        Self { sizes, similarity }
    }
}

impl KernelBasis for GraphletKernel {
    fn compare(&self, function: &CallGraph, count: usize) -> Vec<Vec<f64>> {
        let row = |(size, others): &(usize, Vec<(GraphletCounts, f64)>)| {
            let (found, own) = count_graphlets(function.root(), *size, self.similarity);
            let others = others[..count].iter();
            others.map(|(other, its_own)| cosine(shared(&found, other), [own, *its_own])).collect()
        };
        self.sizes.iter().map(row).collect()
    }
}

fn shared(left: &GraphletCounts, right: &GraphletCounts) -> f64 {
    let mut sum = 0.0;
    join(left, right, |one, other| {
        let pairs = one.operations.iter().zip(&other.operations);
        sum += one.weight * other.weight * pairs.map(|(a, b)| a.likeness(b)).product::<f64>();
    });
    sum
}

fn count_graphlets(
    graph: &FlowGraph,
    size: usize,
    similarity: NodeSimilarity,
) -> (GraphletCounts, f64) {
    let operations = similarity.operations(graph.compared_labels());
    let edges: Vec<_> = graph.flow(EdgeKind::Control).collect();
    let shape = |nodes: &Vec<usize>| {
        let pairs = nodes.iter().flat_map(|&from| nodes.iter().map(move |&to| (from, to)));
        pairs.fold(0, |bits, pair| bits << 1 | u64::from(edges.binary_search(&pair).is_ok()))
    };
    let mut found = GraphletCounts::new();
    for nodes in connected_sets(operations.len(), &edges, size) {
        let mut orders: Vec<_> =
            orders(&nodes).into_iter().map(|order| (shape(&order), order)).collect();
        orders.sort_unstable();
        let least = orders.partition_point(|(shape, _)| *shape == orders[0].0);
        for (shape, order) in &orders[..least] {
            let operations: Vec<_> = order.iter().map(|&node| operations[node]).collect();
            let key = operations.iter().map(NodeLabel::class).fold(*shape, hash::extend);
            found.push((key, Graphlet { operations, weight: 1.0 / least as f64 }));
        }
    }
    found.sort_by_cached_key(|(key, graphlet)| {
        (*key, graphlet.operations.iter().map(|operation| operation.label).fold(0, hash::extend))
    });
    found.dedup_by(|(key, repeat), (first_key, first)| {
        let is_same = key == first_key && repeat.operations == first.operations;
        first.weight += if is_same { repeat.weight } else { 0.0 };
        is_same
    });
    let own = shared(&found, &found);
    (found, own)
}

fn connected_sets(nodes: usize, edges: &[(usize, usize)], size: usize) -> BTreeSet<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); nodes];
    for &(from, to) in edges {
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    let mut sets: BTreeSet<_> = (0..nodes).map(|node| vec![node]).collect();
    for _ in 1..size {
        for set in std::mem::take(&mut sets) {
            for &next in set.iter().flat_map(|&node| &neighbours[node]) {
                if let Err(at) = set.binary_search(&next)
                    && sets.len() < MOST_GRAPHLETS
                {
                    sets.insert([&set[..at], &[next], &set[at..]].concat());
                }
            }
        }
    }
    sets
}

fn orders(nodes: &[usize]) -> Vec<Vec<usize>> {
    let Some((&first, rest)) = nodes.split_first() else { return vec![Vec::new()] };
    let insertions = |order: Vec<usize>| {
        (0..nodes.len()).map(move |at| [&order[..at], &[first], &order[at..]].concat())
    };
    orders(rest).into_iter().flat_map(insertions).collect()
}
