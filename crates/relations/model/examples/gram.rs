//! For `bench/relations.py`, which times and checks the random walk kernel and the SVM beside peers.
//!
//! Usage: gram SIMILARITY LABELS FILE.dot...
//!
//! LABELS has a word for each machine, with `1`, `0` or `?` for each file. It prints JSON.

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use runsayer_relations_model::{
    EdgeKind, FlowGraph, FunctionGraphs, GraphKernel, NodeSimilarity, svm_decisions,
};
use serde_json::json;

const LAMBDA: f64 = 0.5;
const C: f64 = 10.0;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let [similarity, labels, files @ ..] = &arguments[..] else {
        return Err("usage: gram SIMILARITY LABELS FILE.dot...".into());
    };
    let similarity = match similarity.as_str() {
        "equal" => NodeSimilarity::Equal,
        "thesis" => NodeSimilarity::Thesis,
        "kanewala" => NodeSimilarity::Kanewala,
        _ => return Err("the similarity is equal, thesis or kanewala".into()),
    };
    let mut functions = Vec::new();
    for file in files {
        functions.push(FunctionGraphs::new(file, FlowGraph::from_dot(&fs::read_to_string(file)?)?));
    }

    let start = Instant::now();
    let gram = GraphKernel::Walk(similarity).gram(&functions, LAMBDA);
    let seconds = start.elapsed().as_secs_f64();

    let decide = |word: &str| {
        let labels: Vec<_> =
            word.chars().map(|mark| (mark != '?').then_some(mark == '1')).collect();
        svm_decisions(&gram, &labels, C)
    };
    let describe = |function: &FunctionGraphs| {
        let edges = function.graph().edges().iter().filter(|edge| edge.kind == EdgeKind::Control);
        let edges: Vec<_> = edges.map(|edge| [edge.from, edge.to]).collect();
        json!({"labels": function.graph().labels(), "edges": edges})
    };
    let decisions: Vec<_> = labels.split_whitespace().map(decide).collect();
    let graphs: Vec<_> = functions.iter().map(describe).collect();
    let result = json!({
        "lambda": LAMBDA, "c": C, "seconds": seconds,
        "graphs": graphs, "gram": gram, "decisions": decisions,
    });
    println!("{result}");
    Ok(())
}
