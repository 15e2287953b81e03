//! The random walk kernel of call graphs: Rahman's equations 5.1 to 5.3.
//!
//! There, a walk of no length weighs 1, which makes all functions that call nothing the same. Here
//! it weighs the likeness of the two functions at which it stands.

use std::sync::Arc;

use indexmap::IndexSet;

use super::memo::Memo;
use super::product::{Product, Series};
use super::walk::Walks;
use super::{Basis, Similarity, cosine};
use crate::Graph;
use crate::function::CallGraph;

/// The λ with which the nodes are compared.
const INNER_LAMBDA: f64 = 0.5;

struct Caller {
    /// Places among the distinct graphs.
    graphs: Vec<usize>,
    calls: Vec<(usize, usize)>,
    own: Series,
}

pub struct Calls {
    callers: Vec<Caller>,
    distinct: Walks,
    distinct_count: usize,
    /// A graph's kernel with each of the distinct graphs.
    likenesses: Memo<Vec<f32>>,
    similarity: Similarity,
    lambdas: Vec<f64>,
}

impl Calls {
    pub fn new(codes: &[&CallGraph], similarity: Similarity, lambdas: &[f64]) -> Self {
        let mut distinct = IndexSet::<&Graph>::new();
        let mut callers = Vec::new();
        for code in codes {
            let graphs = code.graphs.iter().map(|graph| distinct.insert_full(graph).0).collect();
            let own = own_series(code, similarity);
            callers.push(Caller { graphs, calls: code.calls.clone(), own });
        }
        Self {
            callers,
            distinct_count: distinct.len(),
            distinct: Walks::new(distinct.into_iter(), similarity, &[INNER_LAMBDA]),
            likenesses: Memo::default(),
            similarity,
            lambdas: lambdas.to_vec(),
        }
    }

    fn likenesses(&self, graph: &Arc<Graph>) -> Arc<Vec<f32>> {
        self.likenesses.get(graph, || {
            let rows = self.distinct.compare_graph(graph, self.distinct_count);
            rows[0].iter().map(|&likeness| likeness as f32).collect()
        })
    }
}

impl Basis for Calls {
    fn compare(&self, code: &CallGraph, count: usize) -> Vec<Vec<f64>> {
        let likenesses: Vec<_> = code.graphs.iter().map(|graph| self.likenesses(graph)).collect();
        let own = own_series(code, self.similarity);
        let mut product = Product::default();
        let mut rows = vec![Vec::with_capacity(count); self.lambdas.len()];
        for other in &self.callers[..count] {
            let likeness = |a: usize, b: usize| likenesses[a][other.graphs[b]].into();
            let shared = series(code, other.graphs.len(), &other.calls, likeness, &mut product);
            for (row, &lambda) in rows.iter_mut().zip(&self.lambdas) {
                row.push(cosine(shared.at(lambda), [own.at(lambda), other.own.at(lambda)]));
            }
        }
        rows
    }
}

fn own_series(code: &CallGraph, similarity: Similarity) -> Series {
    let graphs = || code.graphs.iter().map(|graph| &**graph);
    let walks = Walks::new(graphs(), similarity, &[INNER_LAMBDA]);
    let lower: Vec<_> = graphs().zip(1..).map(|(graph, n)| walks.compare_graph(graph, n)).collect();
    let likeness = |a: usize, b: usize| lower[a.max(b)][0][a.min(b)];
    series(code, code.graphs.len(), &code.calls, likeness, &mut Product::default())
}

/// The other call graph has `width` functions.
fn series(
    code: &CallGraph,
    width: usize,
    others_calls: &[(usize, usize)],
    likeness: impl Fn(usize, usize) -> f64,
    product: &mut Product,
) -> Series {
    for &(a, next_a) in &code.calls {
        for &(b, next_b) in others_calls {
            let weight = likeness(a, b) * likeness(next_a, next_b);
            product.add_step(a * width + b, next_a * width + next_b, weight);
        }
    }
    let nodes = code.graphs.len() * width;
    product.walk(nodes, (0..nodes).map(|node| likeness(node / width, node % width)).sum())
}
