//! Small graphs for the tests.

mod dot;
mod model;
mod svm;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::graph::{FlowEdge, FlowGraph, FunctionDefinition, ProgramGraphs};
use crate::kernel::GraphKernel;
use crate::kernel::similarity::NodeSimilarity;

pub const KERNELS: [GraphKernel; 4] = [
    GraphKernel::Paths,
    GraphKernel::Walk(NodeSimilarity::Kanewala),
    GraphKernel::Calls(NodeSimilarity::Thesis),
    GraphKernel::Graphlet(NodeSimilarity::Thesis),
];

/// Operations that run one after another.
pub fn chain(labels: &str) -> FlowGraph {
    let labels: Vec<_> = labels.split_whitespace().map(str::to_owned).collect();
    let edges = (1..labels.len() as u32).map(|to| FlowEdge::control(to - 1, to)).collect();
    FlowGraph::new(labels, edges).unwrap()
}

/// From each function's key and those of its callees. It does what the key's first word says.
pub fn program(functions: &[(&str, &str)]) -> ProgramGraphs {
    let definition = |&(key, calls): &(&str, &str)| FunctionDefinition {
        key: key.to_owned(),
        name: key.into(),
        graph: chain(&format!("start {} return", key.split(' ').next().unwrap())).into(),
        calls: calls.split_whitespace().map(str::to_owned).collect(),
    };
    functions.iter().map(definition).collect()
}

pub fn any_graph(label: &'static str) -> impl Strategy<Value = FlowGraph> {
    (vec(label, 1..8), vec((0..8u32, 0..8u32, 0..4), 0..12)).prop_map(|(labels, edges)| {
        let nodes = labels.len() as u32;
        let edge = |(from, to, kind)| match kind {
            0 => FlowEdge::data(from % nodes, to % nodes),
            _ => FlowEdge::control(from % nodes, to % nodes),
        };
        FlowGraph::new(labels, edges.into_iter().map(edge).collect()).unwrap()
    })
}
