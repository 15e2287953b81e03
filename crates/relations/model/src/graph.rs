//! A function's flow graph, its call graph, and the program that both are taken from.

use std::sync::Arc;

use rustc_hash::FxHashMap;

/// Kernels see no more of a graph than this, so that one huge function cannot take all the time.
const MOST_COMPARED_NODES: usize = 400;
const MOST_COMPARED_EDGES: usize = 1600;

/// What flows along an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    /// The second operation may run just after the first.
    Control,
    /// The second operation may use the result of the first.
    Data,
}

/// It names its nodes by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FlowEdge {
    pub from: u32,
    pub to: u32,
    pub kind: EdgeKind,
}

impl FlowEdge {
    pub fn control(from: u32, to: u32) -> Self {
        Self { from, to, kind: EdgeKind::Control }
    }

    pub fn data(from: u32, to: u32) -> Self {
        Self { from, to, kind: EdgeKind::Data }
    }
}

/// A function's operations, and how control and data flow between them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FlowGraph {
    labels: Vec<String>,
    edges: Vec<FlowEdge>,
}

impl FlowGraph {
    /// There is a node for each label. None if an edge names a node that has no label.
    pub fn new(labels: Vec<String>, mut edges: Vec<FlowEdge>) -> Option<Self> {
        if edges.iter().any(|edge| edge.from.max(edge.to) as usize >= labels.len()) {
            return None;
        }
        edges.sort_unstable();
        edges.dedup();
        Some(Self { labels, edges })
    }

    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Sorted, and each only once.
    pub fn edges(&self) -> &[FlowEdge] {
        &self.edges
    }

    pub(crate) fn compared_labels(&self) -> &[String] {
        &self.labels[..self.labels.len().min(MOST_COMPARED_NODES)]
    }

    pub(crate) fn compared_edges(&self) -> impl Iterator<Item = FlowEdge> {
        let is_kept = |edge: &FlowEdge| (edge.from.max(edge.to) as usize) < MOST_COMPARED_NODES;
        self.edges.iter().copied().filter(is_kept).take(MOST_COMPARED_EDGES)
    }

    /// The ends of the compared edges of one kind.
    pub(crate) fn flow(&self, kind: EdgeKind) -> impl Iterator<Item = (usize, usize)> {
        let edges = self.compared_edges().filter(move |edge| edge.kind == kind);
        edges.map(|edge| (edge.from as usize, edge.to as usize))
    }
}

const DEEPEST_CALL: usize = 3;
pub const MOST_IN_CALL_GRAPH: usize = 16;

/// All that kernels see of a function. Its own graph is the first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallGraph {
    pub graphs: Vec<Arc<FlowGraph>>,
    /// Caller and callee, breadth first.
    pub calls: Vec<(usize, usize)>,
}

impl CallGraph {
    pub fn root(&self) -> &Arc<FlowGraph> {
        &self.graphs[0]
    }

    /// Without its callees, unless they are needed.
    pub fn trimmed(&self, needs_callees: bool) -> Self {
        if needs_callees {
            return self.clone();
        }
        Self { graphs: vec![Arc::clone(self.root())], calls: Vec::new() }
    }

    /// How many calls lead to each function.
    pub fn depths(&self) -> Vec<usize> {
        let mut depths = vec![DEEPEST_CALL; self.graphs.len()];
        depths[0] = 0;
        for &(caller, callee) in &self.calls {
            depths[callee] = depths[callee].min(depths[caller] + 1);
        }
        depths
    }
}

/// A function's flow graph, and those of its callees.
#[derive(Clone, Debug)]
pub struct FunctionGraphs {
    /// One for each graph.
    pub(crate) names: Vec<Arc<str>>,
    pub(crate) call_graph: CallGraph,
}

impl FunctionGraphs {
    /// A function that calls nothing known.
    pub fn new(name: &str, graph: FlowGraph) -> Self {
        let call_graph = CallGraph { graphs: vec![Arc::new(graph)], calls: Vec::new() };
        Self { names: vec![name.into()], call_graph }
    }

    pub fn name(&self) -> &str {
        &self.names[0]
    }

    pub fn graph(&self) -> &FlowGraph {
        self.call_graph.root()
    }
}

/// One function of a program.
pub struct FunctionDefinition {
    pub key: String,
    pub name: Arc<str>,
    pub graph: Arc<FlowGraph>,
    /// The keys of what it calls. Those that the program does not define are ignored.
    pub calls: Vec<String>,
}

/// Functions that may call each other. Their call graphs share the graphs of their callees.
pub struct ProgramGraphs(FxHashMap<String, FunctionDefinition>);

impl FromIterator<FunctionDefinition> for ProgramGraphs {
    fn from_iter<I: IntoIterator<Item = FunctionDefinition>>(definitions: I) -> Self {
        Self(definitions.into_iter().map(|function| (function.key.clone(), function)).collect())
    }
}

impl ProgramGraphs {
    /// Its call graph holds the 16 nearest functions that are at most 3 calls away.
    pub fn function(&self, key: &str) -> Option<FunctionGraphs> {
        let mut found = vec![(self.0.get(key)?, 0)];
        let mut calls = Vec::new();
        let mut caller = 0;
        while let Some(&(member, depth)) = found.get(caller) {
            for called in member.calls.iter().filter_map(|key| self.0.get(key)) {
                let known = found.iter().position(|&(other, _)| std::ptr::eq(other, called));
                let callee = known.unwrap_or(found.len());
                if known.is_none() && depth < DEEPEST_CALL && callee < MOST_IN_CALL_GRAPH {
                    found.push((called, depth + 1));
                }
                if callee < found.len() && !calls.contains(&(caller, callee)) {
                    calls.push((caller, callee));
                }
            }
            caller += 1;
        }
        let members = found.into_iter().map(|(member, _)| member);
        let (names, graphs) =
            members.map(|member| (member.name.clone(), member.graph.clone())).unzip();
        Some(FunctionGraphs { names, call_graph: CallGraph { graphs, calls } })
    }
}
