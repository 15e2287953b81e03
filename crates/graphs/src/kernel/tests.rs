//! The kernels, against their definitions.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::tests::{KERNELS, any_graph, chain, program};
use crate::{Edge, EdgeKind, Graph};

const LABELS: &str = r"\+|\*|if<|if|load|=|goto|odd";

fn between(kernel: Kernel, parameter: f64, graphs: [Graph; 2]) -> f64 {
    kernel.gram(&graphs.map(|graph| Function::new("", graph)), parameter)[0][1]
}

/// Equation 3.8 as it is written, up to walks of length 10.
fn walks_by_the_book(left: &Graph, right: &Graph, similarity: Similarity, lambda: f64) -> f64 {
    let [one, other] = [left, right].map(|graph| similarity.operations(graph.labels()));
    let mut ending = vec![vec![1.0; other.len()]; one.len()];
    let mut sum = 0.0;
    for _ in 0..=10 {
        sum += ending.iter().flatten().sum::<f64>();
        let mut next = vec![vec![0.0; other.len()]; one.len()];
        for (a, next_a) in left.flow(EdgeKind::Control) {
            for (b, next_b) in right.flow(EdgeKind::Control) {
                let step = one[a].likeness(&other[b]) * one[next_a].likeness(&other[next_b]);
                next[next_a][next_b] += lambda * step * ending[a][b];
            }
        }
        ending = next;
    }
    sum
}

#[test]
fn graphlets_of_one_shape_multiply_the_likeness_of_their_nodes() {
    let kernel = Kernel::Graphlet(Similarity::Thesis);
    let value = between(kernel, 3.0, [chain("if< + load"), chain("if== * store")]);
    assert!((value - 0.6 * 0.75 * 0.5).abs() < 1e-6, "{value}");
    let fork = Graph::from_dot("digraph { a -> {b c} }").unwrap();
    assert_eq!(between(kernel, 3.0, [chain("a b c"), fork.clone()]), 0.0);
    let mirrored = Graph::from_dot("digraph { c b a -> {b c} }").unwrap();
    assert_eq!(between(kernel, 3.0, [fork, mirrored]), 1.0);
}

#[test]
fn paths_look_past_jumps_and_casts() {
    assert_eq!(between(Kernel::Paths, 0.0, [chain("load cast + goto *"), chain("load + *")]), 1.0);
}

#[test]
fn callers_that_look_alike_are_told_apart_by_their_callees() {
    let callers = [("call a", "+"), ("call b", "*"), ("call c", "odd")];
    let program = program(&[&callers[..], &[("+", ""), ("*", ""), ("odd", "")]].concat());
    let functions = callers.map(|(key, _)| program.function(key).unwrap());
    assert_eq!(Kernel::Paths.gram(&functions, 0.0)[0], [1.0; 3]);
    for kernel in [Kernel::Paths, Kernel::Calls(Similarity::Thesis)] {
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
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn random_walks_follow_their_definition(left in any_graph(LABELS), right in any_graph(LABELS)) {
        for similarity in [Similarity::Equal, Similarity::Thesis, Similarity::Kanewala] {
            let book = |a, b| walks_by_the_book(a, b, similarity, 0.9);
            let expected = cosine(book(&left, &right), [book(&left, &left), book(&right, &right)]);
            let found = between(Kernel::Walk(similarity), 0.9, [left.clone(), right.clone()]);
            prop_assert!((found - expected).abs() < 1e-9);
        }
    }

    #[test]
    fn the_order_of_the_nodes_does_not_matter(graph in any_graph(LABELS), other in any_graph(LABELS)) {
        let last = graph.labels().len() as u32 - 1;
        let turn = |edge: &Edge| Edge { from: last - edge.from, to: last - edge.to, ..*edge };
        let labels = graph.labels().iter().rev().cloned().collect();
        let turned = Graph::new(labels, graph.edges().iter().map(turn).collect()).unwrap();
        for kernel in KERNELS {
            let with = |it: &Graph| between(kernel, kernel.parameters()[1], [it.clone(), other.clone()]);
            prop_assert!((with(&graph) - with(&turned)).abs() < 1e-6, "{kernel:?}");
        }
    }

    #[test]
    fn every_gram_matrix_is_positive_semidefinite(graphs in vec(any_graph(LABELS), 8)) {
        let functions: Vec<_> = graphs.into_iter().map(|graph| Function::new("", graph)).collect();
        for kernel in KERNELS {
            let mut rest = kernel.gram(&functions, kernel.parameters()[1]);
            while let Some(last) = rest.pop() {
                let pivot = last[rest.len()] + 1e-5;
                prop_assert!(pivot > 0.0, "{kernel:?}");
                for (row, factor) in rest.iter_mut().zip(&last) {
                    row.iter_mut().zip(&last).for_each(|(cell, it)| *cell -= factor * it / pivot);
                }
            }
        }
    }
}
