//! A function's operations, and how control and data flow between them.

/// Kernels see no more of a graph than this, so that one huge function cannot take all the time.
const MOST_COMPARED_NODES: usize = 400;
const MOST_COMPARED_EDGES: usize = 1600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum EdgeKind {
    /// The second operation may run just after the first.
    Control,
    /// The second operation may use the result of the first.
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub kind: EdgeKind,
}

impl Edge {
    pub fn control(from: u32, to: u32) -> Self {
        Self { from, to, kind: EdgeKind::Control }
    }

    pub fn data(from: u32, to: u32) -> Self {
        Self { from, to, kind: EdgeKind::Data }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("an edge joins node {node}, but the graph has only {nodes} nodes")]
pub struct BadGraph {
    node: u32,
    nodes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Graph {
    labels: Vec<String>,
    edges: Vec<Edge>,
}

impl Graph {
    /// There is a node for each label, and edges name nodes by their place among the labels.
    pub fn new(labels: Vec<String>, mut edges: Vec<Edge>) -> Result<Self, BadGraph> {
        let mut ends = edges.iter().flat_map(|edge| [edge.from, edge.to]);
        if let Some(node) = ends.find(|&node| node as usize >= labels.len()) {
            return Err(BadGraph { node, nodes: labels.len() });
        }
        edges.sort_unstable();
        edges.dedup();
        Ok(Self { labels, edges })
    }

    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Sorted, and each only once.
    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    pub(crate) fn compared_labels(&self) -> &[String] {
        &self.labels[..self.labels.len().min(MOST_COMPARED_NODES)]
    }

    pub(crate) fn compared_edges(&self) -> impl Iterator<Item = Edge> {
        let is_kept = |edge: &Edge| (edge.from.max(edge.to) as usize) < MOST_COMPARED_NODES;
        self.edges.iter().copied().filter(is_kept).take(MOST_COMPARED_EDGES)
    }

    /// The ends of the compared edges of one kind.
    pub(crate) fn flow(&self, kind: EdgeKind) -> impl Iterator<Item = (usize, usize)> {
        let edges = self.compared_edges().filter(move |edge| edge.kind == kind);
        edges.map(|edge| (edge.from as usize, edge.to as usize))
    }
}
