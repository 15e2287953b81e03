//! The random walk kernels of control-flow graphs and of call graphs: Rahman's equations 3.1 to 3.9
//! and 5.1 to 5.3.

use std::sync::Arc;

use indexmap::IndexSet;

use super::basis::{GraphCache, KernelBasis, cosine, join};
use super::similarity::{NodeLabel, NodeSimilarity};
use crate::graph::{CallGraph, EdgeKind, FlowGraph};
use crate::hash;

struct WalkGraph {
    operations: Vec<NodeLabel>,
    /// Sorted by a hash of the classes of their ends.
    edges: Vec<(u64, (usize, usize))>,
}

impl WalkGraph {
    /// Comes with its series with itself.
    fn new(
        graph: &FlowGraph,
        similarity: NodeSimilarity,
        product: &mut ProductGraph,
    ) -> (Self, WalkSeries) {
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

    fn series(&self, other: &Self, product: &mut ProductGraph) -> WalkSeries {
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

pub struct WalkKernel {
    flows: Vec<(WalkGraph, WalkSeries)>,
    similarity: NodeSimilarity,
    lambdas: Vec<f64>,
}

impl WalkKernel {
    pub fn new<'a>(
        graphs: impl Iterator<Item = &'a FlowGraph>,
        similarity: NodeSimilarity,
        lambdas: &[f64],
    ) -> Self {
        let mut product = ProductGraph::default();
        let flows = graphs.map(|graph| WalkGraph::new(graph, similarity, &mut product)).collect();
        Self { flows, similarity, lambdas: lambdas.to_vec() }
    }

    pub fn compare_graph(&self, graph: &FlowGraph, count: usize) -> Vec<Vec<f64>> {
        let mut product = ProductGraph::default();
        let (flow, own) = WalkGraph::new(graph, self.similarity, &mut product);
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

impl KernelBasis for WalkKernel {
    fn compare(&self, function: &CallGraph, count: usize) -> Vec<Vec<f64>> {
        self.compare_graph(function.root(), count)
    }
}

/// The λ with which the nodes are compared.
const INNER_LAMBDA: f64 = 0.5;

struct IndexedCallGraph {
    /// Places among the distinct graphs.
    graphs: Vec<usize>,
    calls: Vec<(usize, usize)>,
    own: WalkSeries,
}

/// In the thesis, a walk of no length weighs 1, which makes all functions that call nothing the
/// same. Here it weighs the likeness of the two functions at which it stands.
pub struct CallGraphKernel {
    callers: Vec<IndexedCallGraph>,
    distinct: WalkKernel,
    distinct_count: usize,
    /// A graph's kernel with each of the distinct graphs.
    likenesses: GraphCache<Vec<f32>>,
    similarity: NodeSimilarity,
    lambdas: Vec<f64>,
}

impl CallGraphKernel {
    pub fn new(functions: &[&CallGraph], similarity: NodeSimilarity, lambdas: &[f64]) -> Self {
        let mut distinct = IndexSet::<&FlowGraph>::new();
        let mut callers = Vec::new();
        for function in functions {
            let graphs =
                function.graphs.iter().map(|graph| distinct.insert_full(graph).0).collect();
            let own = own_series(function, similarity);
            callers.push(IndexedCallGraph { graphs, calls: function.calls.clone(), own });
        }
        Self {
            callers,
            distinct_count: distinct.len(),
            distinct: WalkKernel::new(distinct.into_iter(), similarity, &[INNER_LAMBDA]),
            likenesses: GraphCache::default(),
            similarity,
            lambdas: lambdas.to_vec(),
        }
    }

    fn likenesses(&self, graph: &Arc<FlowGraph>) -> Arc<Vec<f32>> {
        self.likenesses.get(graph, || {
            let rows = self.distinct.compare_graph(graph, self.distinct_count);
            rows[0].iter().map(|&likeness| likeness as f32).collect()
        })
    }
}

impl KernelBasis for CallGraphKernel {
    fn compare(&self, function: &CallGraph, count: usize) -> Vec<Vec<f64>> {
        let likenesses: Vec<_> =
            function.graphs.iter().map(|graph| self.likenesses(graph)).collect();
        let own = own_series(function, self.similarity);
        let mut product = ProductGraph::default();
        let mut rows = vec![Vec::with_capacity(count); self.lambdas.len()];
        for other in &self.callers[..count] {
            let likeness = |a: usize, b: usize| likenesses[a][other.graphs[b]].into();
            let shared = series(function, other.graphs.len(), &other.calls, likeness, &mut product);
            for (row, &lambda) in rows.iter_mut().zip(&self.lambdas) {
                row.push(cosine(shared.at(lambda), [own.at(lambda), other.own.at(lambda)]));
            }
        }
        rows
    }
}

fn own_series(function: &CallGraph, similarity: NodeSimilarity) -> WalkSeries {
    let graphs = || function.graphs.iter().map(|graph| &**graph);
    let walks = WalkKernel::new(graphs(), similarity, &[INNER_LAMBDA]);
    let lower: Vec<_> = graphs().zip(1..).map(|(graph, n)| walks.compare_graph(graph, n)).collect();
    let likeness = |a: usize, b: usize| lower[a.max(b)][0][a.min(b)];
    series(function, function.graphs.len(), &function.calls, likeness, &mut ProductGraph::default())
}

/// The other call graph has `width` functions.
fn series(
    function: &CallGraph,
    width: usize,
    others_calls: &[(usize, usize)],
    likeness: impl Fn(usize, usize) -> f64,
    product: &mut ProductGraph,
) -> WalkSeries {
    for &(a, next_a) in &function.calls {
        for &(b, next_b) in others_calls {
            let weight = likeness(a, b) * likeness(next_a, next_b);
            product.add_step(a * width + b, next_a * width + next_b, weight);
        }
    }
    let nodes = function.graphs.len() * width;
    product.walk(nodes, (0..nodes).map(|node| likeness(node / width, node % width)).sum())
}

/// The infinite series of equation 3.8 diverges on many graphs with loops.
const LONGEST_WALK: usize = 10;

/// The total weight of the walks of each length.
struct WalkSeries([f64; LONGEST_WALK + 1]);

impl WalkSeries {
    pub fn at(&self, lambda: f64) -> f64 {
        self.0.iter().rev().fold(0.0, |sum, term| sum * lambda + term)
    }
}

struct ProductEdge {
    from: u32,
    to: u32,
    weight: f64,
    /// The weight of the walks of the present length that end with this step.
    carried: f64,
}

/// The direct product of two graphs, where a walk is one in both. It is reused for each pair.
#[derive(Default)]
struct ProductGraph {
    steps: Vec<ProductEdge>,
    /// The weight of the walks that end at each node. All zero between uses.
    arrived: Vec<f64>,
}

impl ProductGraph {
    pub fn add_step(&mut self, from: usize, to: usize, weight: f64) {
        self.steps.push(ProductEdge { from: from as u32, to: to as u32, weight, carried: weight });
    }

    /// Uses up the steps. `empty_walks` is the weight of the walks of no length.
    pub fn walk(&mut self, nodes: usize, empty_walks: f64) -> WalkSeries {
        let Self { steps, arrived } = self;
        arrived.resize(arrived.len().max(nodes), 0.0);
        let mut series = [0.0; LONGEST_WALK + 1];
        series[0] = empty_walks;
        for term in &mut series[1..] {
            let mut total = 0.0;
            for step in steps.iter() {
                arrived[step.to as usize] += step.carried;
                total += step.carried;
            }
            *term = total;
            for step in steps.iter_mut() {
                step.carried = step.weight * arrived[step.from as usize];
            }
            // A step that ends no walk of one length ends no longer one. Most soon drop out.
            steps.retain(|step| {
                arrived[step.to as usize] = 0.0;
                step.carried > 0.0
            });
        }
        steps.clear();
        WalkSeries(series)
    }
}
