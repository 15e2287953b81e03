//! A model as bytes: a line that names the format, then postcard inside zstd with a checksum.

use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use zstd::zstd_safe::CParameter;

use crate::function::{CallGraph, MOST_IN_CALL_GRAPH};
use crate::model::Predictor;
use crate::{Edge, EdgeKind, Graph, Kernel, Model};

const SIGNATURE: &[u8] = b"runsayer relations model ";
/// Changes with the layout, and with anything that changes the value of a kernel.
const VERSION: &[u8] = b"1\n";
const COMPRESSION_LEVEL: i32 = 15;
const MOST_BYTES: usize = 1 << 28;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadModel {
    #[error("it is not a model of relations")]
    Foreign,
    #[error("another version of runsayer made it")]
    OtherVersion,
    #[error("it is damaged")]
    Damaged,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    kernel: Kernel,
    graphs: Vec<StoredGraph>,
    functions: Vec<StoredFunction>,
    predictors: Vec<Predictor>,
}

/// Each node's label, and how far each of its edges leads and whether it carries data. Distances
/// repeat from graph to graph, so they compress much better than places.
#[derive(Serialize, Deserialize)]
struct StoredGraph(Vec<(String, Vec<(i32, bool)>)>);

#[derive(Serialize, Deserialize)]
struct StoredFunction {
    graphs: Vec<usize>,
    calls: Vec<(usize, usize)>,
}

impl Model {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut distinct = IndexSet::<&Graph>::new();
        let mut functions = Vec::new();
        for code in &self.functions {
            let graphs = code.graphs.iter().map(|graph| distinct.insert_full(graph).0).collect();
            functions.push(StoredFunction { graphs, calls: code.calls.clone() });
        }
        let graphs = distinct.into_iter().map(StoredGraph::new).collect();
        let predictors = self.predictors.clone();
        let contents = Contents { kernel: self.kernel, graphs, functions, predictors };
        let plain = postcard::to_stdvec(&contents).expect("every length is known");
        [SIGNATURE, VERSION, &compress(&plain).expect("zstd takes any bytes")].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BadModel> {
        let bytes = bytes.strip_prefix(SIGNATURE).ok_or(BadModel::Foreign)?;
        let bytes = bytes.strip_prefix(VERSION).ok_or(BadModel::OtherVersion)?;
        let plain = zstd::bulk::decompress(bytes, MOST_BYTES).map_err(|_| BadModel::Damaged)?;
        postcard::from_bytes(&plain).ok().and_then(Contents::model).ok_or(BadModel::Damaged)
    }
}

fn compress(plain: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
    compressor.set_parameter(CParameter::ChecksumFlag(true))?;
    compressor.compress(plain)
}

impl Contents {
    fn model(self) -> Option<Model> {
        let Self { kernel, graphs, functions, predictors } = self;
        let graphs: Vec<_> = graphs.into_iter().map(StoredGraph::graph).collect::<Option<_>>()?;
        let functions: Vec<_> =
            functions.into_iter().map(|it| it.code(&graphs)).collect::<Option<_>>()?;
        let is_sound = |Predictor { parameter, support, bias, curve, .. }: &Predictor| {
            *parameter < kernel.parameters().len()
                && support.iter().all(|(at, weight)| *at < functions.len() && weight.is_finite())
                && (bias + curve.slope + curve.intercept).is_finite()
        };
        predictors.iter().all(is_sound).then_some(Model { kernel, functions, predictors })
    }
}

impl StoredGraph {
    fn new(graph: &Graph) -> Self {
        let labels = graph.compared_labels().iter();
        let mut nodes: Vec<_> = labels.map(|label| (label.clone(), Vec::new())).collect();
        for Edge { from, to, kind } in graph.compared_edges() {
            nodes[from as usize].1.push((to as i32 - from as i32, kind == EdgeKind::Data));
        }
        Self(nodes)
    }

    fn graph(self) -> Option<Arc<Graph>> {
        let (mut labels, mut edges) = (Vec::new(), Vec::new());
        for (from, (label, leaving)) in (0u32..).zip(self.0) {
            labels.push(label);
            for (distance, is_data) in leaving {
                let edge = if is_data { Edge::data } else { Edge::control };
                edges.push(edge(from, from.checked_add_signed(distance)?));
            }
        }
        Graph::new(labels, edges).ok().map(Arc::new)
    }
}

impl StoredFunction {
    fn code(self, all: &[Arc<Graph>]) -> Option<CallGraph> {
        let graphs: Vec<_> =
            self.graphs.iter().map(|&at| all.get(at).cloned()).collect::<Option<_>>()?;
        let is_sound = (1..=MOST_IN_CALL_GRAPH).contains(&graphs.len())
            && self.calls.len() <= graphs.len().pow(2)
            && self.calls.iter().all(|&(caller, callee)| caller.max(callee) < graphs.len());
        is_sound.then_some(CallGraph { graphs, calls: self.calls })
    }
}
