//! The random walk kernel of control-flow graphs: Rahman's equations 3.1 to 3.9.

use super::product::{Product, Series};
use super::similarity::Operation;
use super::{Basis, Similarity, cosine, join};
use crate::function::CallGraph;
use crate::{EdgeKind, Graph, hash};

struct Flow {
    operations: Vec<Operation>,
    /// Sorted by a hash of the classes of their ends.
    edges: Vec<(u64, (usize, usize))>,
}

impl Flow {
    /// Comes with its series with itself.
    fn new(graph: &Graph, similarity: Similarity, product: &mut Product) -> (Self, Series) {
        let operations = similarity.operations(graph.compared_labels());
        let keyed = |(from, to): (usize, usize)| {
            (hash::extend(operations[from].class(), operations[to].class()), (from, to))
        };
        let mut edges: Vec<_> = graph.flow(EdgeKind::Control).map(keyed).collect();
        edges.sort_unstable();
        let flow = Self { operations, edges };
        let own = flow.series(&flow, product);
        (flow, own)
    }

    fn series(&self, other: &Self, product: &mut Product) -> Series {
        let width = other.operations.len();
        let likeness = |a: usize, b: usize| self.operations[a].likeness(&other.operations[b]);
        join(&self.edges, &other.edges, |&(a, next_a), &(b, next_b)| {
            let weight = likeness(a, b) * likeness(next_a, next_b);
            product.add_step(a * width + b, next_a * width + next_b, weight);
        });
        let nodes = self.operations.len() * width;
        product.walk(nodes, nodes as f64)
    }
}

pub struct Walks {
    flows: Vec<(Flow, Series)>,
    similarity: Similarity,
    lambdas: Vec<f64>,
}

impl Walks {
    pub fn new<'a>(
        graphs: impl Iterator<Item = &'a Graph>,
        similarity: Similarity,
        lambdas: &[f64],
    ) -> Self {
        let mut product = Product::default();
        let flows = graphs.map(|graph| Flow::new(graph, similarity, &mut product)).collect();
        Self { flows, similarity, lambdas: lambdas.to_vec() }
    }

    pub fn compare_graph(&self, graph: &Graph, count: usize) -> Vec<Vec<f64>> {
        let mut product = Product::default();
        let (flow, own) = Flow::new(graph, self.similarity, &mut product);
        let mut rows = vec![Vec::with_capacity(count); self.lambdas.len()];
        for (other, others_own) in &self.flows[..count] {
            let shared = flow.series(other, &mut product);
            for (row, &lambda) in rows.iter_mut().zip(&self.lambdas) {
                row.push(cosine(shared.at(lambda), [own.at(lambda), others_own.at(lambda)]));
            }
        }
        rows
    }
}

impl Basis for Walks {
    fn compare(&self, code: &CallGraph, count: usize) -> Vec<Vec<f64>> {
        self.compare_graph(code.root(), count)
    }
}
