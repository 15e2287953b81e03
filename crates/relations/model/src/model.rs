//! A trained SVM for each relation, with its support vectors, and the file that holds them.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use zstd::zstd_safe::CParameter;

use crate::dataset::RelationDataset;
use crate::graph::{CallGraph, EdgeKind, FlowEdge, FlowGraph, FunctionGraphs, MOST_IN_CALL_GRAPH};
use crate::kernel::GraphKernel;
use crate::progress::{StepProgress, WorkStopped, run_steps};
use crate::statistics::PlattCurve;
use crate::svm::TrainedSvm;
use crate::training::{SvmSettings, SvmTrainer, inner_folds};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RelationSvm {
    pub relation: String,
    /// Its place among the kernel's parameters.
    pub parameter: usize,
    /// Places among the model's functions, and their weights.
    pub support: Vec<(usize, f32)>,
    pub bias: f64,
    pub curve: PlattCurve,
}

/// Predicts from a function's graphs which relations hold for it.
pub struct RelationModel {
    pub(crate) kernel: GraphKernel,
    pub(crate) functions: Vec<CallGraph>,
    pub(crate) predictors: Vec<RelationSvm>,
}

impl RelationModel {
    /// Relations without any label are left out.
    pub fn train(
        dataset: &RelationDataset,
        settings: SvmSettings,
        progress: &dyn StepProgress,
    ) -> Result<Self, WorkStopped> {
        let rows = settings.rows(dataset);
        let trainer = SvmTrainer::new(&rows, settings, progress)?;
        let trained = run_steps(progress, "Training", dataset.relations.len(), |relation| {
            let labelled = Some(rows.labelled(relation)).filter(|known| !known.is_empty())?;
            let folds = inner_folds(&labelled, Some(&rows), settings.seed);
            let choice = trainer.tune(&folds, &rows.unlabelled);
            let tested = folds.iter().flat_map(|fold| trainer.test(choice, fold, &rows.unlabelled));
            let (curve, _) = PlattCurve::fit(&tested.collect::<Vec<_>>());
            let machine = trainer.fit(choice, &labelled, &rows.unlabelled);
            Some((&dataset.relations[relation], choice.parameter, machine, curve))
        })?;
        let trained: Vec<_> = trained.into_iter().flatten().collect();

        let (kernel, call_graphs) = (settings.kernel, rows.call_graphs());
        let needs_callees =
            trained.iter().any(|fitted| kernel.sees_callees(kernel.parameters()[fitted.1]));
        let mut functions = IndexSet::new();
        let mut predictors = Vec::new();
        for (relation, parameter, TrainedSvm { support: weights, bias }, curve) in trained {
            let mut support = BTreeMap::new();
            for (row, weight) in weights {
                let call_graph = call_graphs[row].trimmed(needs_callees);
                *support.entry(functions.insert_full(call_graph).0).or_default() += weight as f32;
            }
            let (relation, support) = (relation.clone(), support.into_iter().collect());
            predictors.push(RelationSvm { relation, parameter, support, bias, curve });
        }
        Ok(Self { kernel, functions: functions.into_iter().collect(), predictors })
    }

    pub fn relations(&self) -> impl Iterator<Item = &str> {
        self.predictors.iter().map(|predictor| predictor.relation.as_str())
    }

    /// For each function, how likely each of `relations` is to hold, if the model knows it.
    pub fn predict(
        &self,
        functions: &[FunctionGraphs],
        relations: &[&str],
        progress: &dyn StepProgress,
    ) -> Result<Vec<Vec<Option<f64>>>, WorkStopped> {
        let named = |name: &&str| self.predictors.iter().find(|svm| svm.relation == *name);
        let predictors: Vec<_> = relations.iter().map(named).collect();
        let used: IndexSet<_> = predictors.iter().flatten().map(|svm| svm.parameter).collect();
        let parameters: Vec<_> = used.iter().map(|&at| self.kernel.parameters()[at]).collect();
        let basis = self.kernel.basis(&self.functions.iter().collect::<Vec<_>>(), &parameters);

        let needs_callees = parameters.iter().any(|&parameter| self.kernel.sees_callees(parameter));
        let mut distinct = IndexSet::new();
        let place =
            |own: &FunctionGraphs| distinct.insert_full(own.call_graph.trimmed(needs_callees)).0;
        let places: Vec<_> = functions.iter().map(place).collect();
        let predicted = run_steps(progress, "Predicting", distinct.len(), |at| {
            let kernels = basis.compare(&distinct[at], self.functions.len());
            let probability = |predictor: &RelationSvm| {
                Some(predictor.probability(&kernels[used.get_index_of(&predictor.parameter)?]))
            };
            predictors.iter().map(|predictor| predictor.and_then(probability)).collect::<Vec<_>>()
        })?;
        Ok(places.into_iter().map(|at| predicted[at].clone()).collect())
    }
}

impl RelationSvm {
    fn probability(&self, kernels: &[f64]) -> f64 {
        let votes = self.support.iter().map(|&(at, weight)| f64::from(weight) * kernels[at]);
        self.curve.probability(self.bias + votes.sum::<f64>())
    }
}

const SIGNATURE: &[u8] = b"runsayer relations model ";
/// Changes with the layout, and with anything that changes the value of a kernel.
const VERSION: &[u8] = b"1\n";
const COMPRESSION_LEVEL: i32 = 15;
const MOST_BYTES: usize = 1 << 28;

/// Why bytes cannot be read as a model.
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
struct ModelContents {
    kernel: GraphKernel,
    graphs: Vec<StoredGraph>,
    functions: Vec<StoredFunction>,
    predictors: Vec<RelationSvm>,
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

impl RelationModel {
    /// A line that names the format, then postcard inside zstd with a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut distinct = IndexSet::<&FlowGraph>::new();
        let mut functions = Vec::new();
        for call_graph in &self.functions {
            let graphs =
                call_graph.graphs.iter().map(|graph| distinct.insert_full(graph).0).collect();
            functions.push(StoredFunction { graphs, calls: call_graph.calls.clone() });
        }
        let graphs = distinct.into_iter().map(StoredGraph::new).collect();
        let predictors = self.predictors.clone();
        let contents = ModelContents { kernel: self.kernel, graphs, functions, predictors };
        let plain = postcard::to_stdvec(&contents).expect("every length is known");
        [SIGNATURE, VERSION, &compress(&plain).expect("zstd takes any bytes")].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BadModel> {
        let bytes = bytes.strip_prefix(SIGNATURE).ok_or(BadModel::Foreign)?;
        let bytes = bytes.strip_prefix(VERSION).ok_or(BadModel::OtherVersion)?;
        let plain = zstd::bulk::decompress(bytes, MOST_BYTES).map_err(|_| BadModel::Damaged)?;
        postcard::from_bytes(&plain).ok().and_then(ModelContents::model).ok_or(BadModel::Damaged)
    }
}

fn compress(plain: &[u8]) -> std::io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
    compressor.set_parameter(CParameter::ChecksumFlag(true))?;
    compressor.compress(plain)
}

impl ModelContents {
    fn model(self) -> Option<RelationModel> {
        let Self { kernel, graphs, functions, predictors } = self;
        let graphs: Vec<_> = graphs.into_iter().map(StoredGraph::graph).collect::<Option<_>>()?;
        let functions = functions.into_iter().map(|stored| stored.call_graph(&graphs));
        let functions: Vec<_> = functions.collect::<Option<_>>()?;
        let is_sound = |RelationSvm { parameter, support, bias, curve, .. }: &RelationSvm| {
            *parameter < kernel.parameters().len()
                && support.iter().all(|(at, weight)| *at < functions.len() && weight.is_finite())
                && (bias + curve.slope + curve.intercept).is_finite()
        };
        predictors.iter().all(is_sound).then_some(RelationModel { kernel, functions, predictors })
    }
}

impl StoredGraph {
    fn new(graph: &FlowGraph) -> Self {
        let labels = graph.compared_labels().iter();
        let mut nodes: Vec<_> = labels.map(|label| (label.clone(), Vec::new())).collect();
        for FlowEdge { from, to, kind } in graph.compared_edges() {
            nodes[from as usize].1.push((to as i32 - from as i32, kind == EdgeKind::Data));
        }
        Self(nodes)
    }

    fn graph(self) -> Option<Arc<FlowGraph>> {
        let (mut labels, mut edges) = (Vec::new(), Vec::new());
        for (from, (label, leaving)) in (0u32..).zip(self.0) {
            labels.push(label);
            for (distance, is_data) in leaving {
                let edge = if is_data { FlowEdge::data } else { FlowEdge::control };
                edges.push(edge(from, from.checked_add_signed(distance)?));
            }
        }
        FlowGraph::new(labels, edges).map(Arc::new)
    }
}

impl StoredFunction {
    fn call_graph(self, all: &[Arc<FlowGraph>]) -> Option<CallGraph> {
        let graphs: Vec<_> =
            self.graphs.iter().map(|&at| all.get(at).cloned()).collect::<Option<_>>()?;
        let is_sound = (1..=MOST_IN_CALL_GRAPH).contains(&graphs.len())
            && self.calls.len() <= graphs.len().pow(2)
            && self.calls.iter().all(|&(caller, callee)| caller.max(callee) < graphs.len());
        is_sound.then_some(CallGraph { graphs, calls: self.calls })
    }
}
