//! Small graphs and datasets for the tests.

mod evaluation;
mod machines;
mod model;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::*;

pub const KERNELS: [Kernel; 4] = [
    Kernel::Paths,
    Kernel::Walk(Similarity::Kanewala),
    Kernel::Calls(Similarity::Thesis),
    Kernel::Graphlet(Similarity::Thesis),
];

/// Operations that run one after another.
pub fn chain(labels: &str) -> Graph {
    let labels: Vec<_> = labels.split_whitespace().map(str::to_owned).collect();
    let edges = (1..labels.len() as u32).map(|to| Edge::control(to - 1, to)).collect();
    Graph::new(labels, edges).unwrap()
}

/// From each function's key and those of its callees. It does what the key's first word says.
pub fn program(functions: &[(&str, &str)]) -> Program {
    let definition = |&(key, calls): &(&str, &str)| Definition {
        key: key.to_owned(),
        name: key.to_owned(),
        graph: chain(&format!("start {} return", key.split(' ').next().unwrap())),
        calls: calls.split_whitespace().map(str::to_owned).collect(),
    };
    functions.iter().map(definition).collect()
}

pub fn any_graph(label: &'static str) -> impl Strategy<Value = Graph> {
    (vec(label, 1..8), vec((0..8u32, 0..8u32, 0..4), 0..12)).prop_map(|(labels, edges)| {
        let nodes = labels.len() as u32;
        let edge = |(from, to, kind)| {
            if kind == 0 {
                Edge::data(from % nodes, to % nodes)
            } else {
                Edge::control(from % nodes, to % nodes)
            }
        };
        Graph::new(labels, edges.into_iter().map(edge).collect()).unwrap()
    })
}

/// Functions in three libraries. `ordered` holds where a product comes before a difference, which
/// neither size nor a count of labels can tell. `chance` is noise, and `always` always holds.
fn dataset(count: u64) -> Dataset {
    let example = |number: u64| {
        let draw = |what| hash::extend(number, what) as usize;
        let filler = |what| ["load", "store", "if<", "+", "sqrt", ""][draw(what) % 6];
        let is_ordered = number.is_multiple_of(2);
        let core = if is_ordered { "load * - store" } else { "load - * store" };
        let labels = ["start", filler(1), filler(2), core, filler(3), "return"].join(" ");
        Example {
            function: Function::new("", chain(&labels)),
            group: Some(format!("library {}", number % 3)),
            labels: vec![Some(is_ordered), Some(draw(4) % 2 == 0), Some(true), None],
        }
    };
    let relations = ["ordered", "chance", "always", "unknown"].map(str::to_owned).to_vec();
    Dataset { relations, examples: (0..count).map(example).collect() }
}
