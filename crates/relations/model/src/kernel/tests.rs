//! The kernels, against their definitions.

use proptest::collection::vec;
use proptest::prelude::*;

use super::GraphKernel;
use super::basis::cosine;
use super::similarity::NodeSimilarity;
use crate::graph::{EdgeKind, FlowEdge, FlowGraph, FunctionGraphs};
use crate::tests::{KERNELS, any_graph, chain, program};

const LABELS: &str = r"\+|\*|if<|if|load|=|goto|odd";
const LAMBDA: f64 = 0.9;

fn between(kernel: GraphKernel, parameter: f64, graphs: [FlowGraph; 2]) -> f64 {
    kernel.gram(&graphs.map(|graph| FunctionGraphs::new("", graph)), parameter)[0][1]
}

/// Equation 3.8 as it is written, up to walks of length 10.
fn walks_by_definition(left: &FlowGraph, right: &FlowGraph, similarity: NodeSimilarity) -> f64 {
    let [one, other] = [left, right].map(|graph| similarity.operations(graph.labels()));
    let mut ending = vec![vec![1.0; other.len()]; one.len()];
    let mut sum = 0.0;
    for _ in 0..=10 {
        sum += ending.iter().flatten().sum::<f64>();
        let mut next = vec![vec![0.0; other.len()]; one.len()];
        for (a, next_a) in left.flow(EdgeKind::Control) {
            for (b, next_b) in right.flow(EdgeKind::Control) {
                let step = one[a].likeness(&other[b]) * one[next_a].likeness(&other[next_b]);
                next[next_a][next_b] += LAMBDA * step * ending[a][b];
            }
        }
        ending = next;
    }
    sum
}

#[test]
fn graphlets_of_one_shape_multiply_the_likeness_of_their_nodes() {
    let kernel = GraphKernel::Graphlet(NodeSimilarity::Thesis);
    let value = between(kernel, 3.0, [chain("if< + load"), chain("if== * store")]);
    assert!((value - 0.6 * 0.75 * 0.5).abs() < 1e-6, "{value}");
    let fork = FlowGraph::from_dot("digraph { a -> {b c} }").unwrap();
    assert_eq!(between(kernel, 3.0, [chain("a b c"), fork.clone()]), 0.0);
    let mirrored = FlowGraph::from_dot("digraph { c b a -> {b c} }").unwrap();
    assert_eq!(between(kernel, 3.0, [fork, mirrored]), 1.0);
}

#[test]
fn paths_look_past_jumps_and_casts() {
    let graphs = [chain("load cast + goto *"), chain("load + *")];
    assert_eq!(between(GraphKernel::Paths, 0.0, graphs), 1.0);
}

#[test]
fn callers_that_look_alike_are_told_apart_by_their_callees() {
    let callers = [("call a", "+"), ("call b", "*"), ("call c", "odd")];
    let program = program(&[&callers[..], &[("+", ""), ("*", ""), ("odd", "")]].concat());
    let functions = callers.map(|(key, _)| program.function(key).unwrap());
    assert_eq!(GraphKernel::Paths.gram(&functions, 0.0)[0], [1.0; 3]);
    for kernel in [GraphKernel::Paths, GraphKernel::Calls(NodeSimilarity::Thesis)] {
        let row = &kernel.gram(&functions, 0.5)[0];
        assert!(row[0] > row[1] && row[1] > row[2], "{kernel:?}: {row:?}");
    }
}

#[test]
fn only_the_start_of_a_huge_graph_is_compared() {
    let ending_in = |last| chain(&("load + if< store ".repeat(500) + last));
    for kernel in KERNELS {
        let value = between(kernel, kernel.parameters()[1], [ending_in("*"), ending_in("odd")]);
        assert!((value - 1.0).abs() < 1e-6, "{kernel:?}: {value}");
    }
}

#[test]
fn an_empty_graph_is_like_nothing() {
    for kernel in KERNELS {
        assert_eq!(between(kernel, kernel.parameters()[1], [chain(""), chain("+ + +")]), 0.0);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn random_walks_follow_their_definition(left in any_graph(LABELS), right in any_graph(LABELS)) {
        for similarity in [NodeSimilarity::Equal, NodeSimilarity::Thesis, NodeSimilarity::Kanewala] {
            let defined = |a, b| walks_by_definition(a, b, similarity);
            let expected = cosine(defined(&left, &right), [defined(&left, &left), defined(&right, &right)]);
            let found = between(GraphKernel::Walk(similarity), LAMBDA, [left.clone(), right.clone()]);
            prop_assert!((found - expected).abs() < 1e-9);
        }
    }

    #[test]
    fn the_order_of_the_nodes_does_not_matter(graph in any_graph(LABELS), other in any_graph(LABELS)) {
        let last = graph.labels().len() as u32 - 1;
        let turn = |edge: &FlowEdge| FlowEdge { from: last - edge.from, to: last - edge.to, ..*edge };
        let labels = graph.labels().iter().rev().cloned().collect();
        let turned = FlowGraph::new(labels, graph.edges().iter().map(turn).collect()).unwrap();
        for kernel in KERNELS {
            let with = |one: &FlowGraph| between(kernel, kernel.parameters()[1], [one.clone(), other.clone()]);
            prop_assert!((with(&graph) - with(&turned)).abs() < 1e-6, "{kernel:?}");
        }
    }

    #[test]
    fn every_gram_matrix_is_positive_semidefinite(graphs in vec(any_graph(LABELS), 8)) {
        let functions: Vec<_> = graphs.into_iter().map(|graph| FunctionGraphs::new("", graph)).collect();
        for kernel in KERNELS {
            let mut rest = kernel.gram(&functions, kernel.parameters()[1]);
            while let Some(last) = rest.pop() {
                let pivot = last[rest.len()] + 1e-5;
                prop_assert!(pivot > 0.0, "{kernel:?}");
                for (row, factor) in rest.iter_mut().zip(&last) {
                    row.iter_mut().zip(&last).for_each(|(cell, entry)| *cell -= factor * entry / pivot);
                }
            }
        }
    }
}
