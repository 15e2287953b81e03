//! Graphs in DOT, the language of Graphviz.

mod parser;
#[cfg(test)]
mod tests;
mod tokens;

use std::fmt::Write;

use crate::{Edge, EdgeKind, Function, Graph, jimple};

pub const MOST_DOT_NODES: usize = 100_000;

/// The label of an edge of data dependence.
const DATA: &str = "DD";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct BadDot {
    pub line: usize,
    pub problem: String,
}

impl Graph {
    /// Reads one `digraph`. A label that is a Jimple statement gives way to its operation's name.
    pub fn from_dot(text: &str) -> Result<Self, BadDot> {
        let (mut labels, edges) = parser::parse(text)?;
        let mut jumps_back = vec![false; labels.len()];
        for edge in edges.iter().filter(|edge| edge.kind == EdgeKind::Control) {
            jumps_back[edge.from as usize] |= edge.to <= edge.from;
        }
        for (label, jumps_back) in labels.iter_mut().zip(jumps_back) {
            if let Some(operation) = jimple::label(label, jumps_back) {
                *label = operation.to_owned();
            }
        }
        Ok(Self::new(labels, edges).expect("every node that an edge names is made"))
    }

    pub fn to_dot(&self, name: &str) -> String {
        digraph(name, self.labels(), self.edges().iter().copied())
    }
}

impl Function {
    pub fn calls_to_dot(&self) -> String {
        let edge = |&(caller, callee): &(usize, usize)| Edge::control(caller as u32, callee as u32);
        digraph(self.name(), &self.names, self.code.calls.iter().map(edge))
    }
}

fn digraph(name: &str, labels: &[impl AsRef<str>], edges: impl Iterator<Item = Edge>) -> String {
    let mut text = format!("digraph {} {{\n", quoted(name));
    for (node, label) in labels.iter().enumerate() {
        let _ = writeln!(text, "    {node} [label={}];", quoted(label.as_ref()));
    }
    for Edge { from, to, kind } in edges {
        let _ = match kind {
            EdgeKind::Control => writeln!(text, "    {from} -> {to};"),
            EdgeKind::Data => writeln!(text, "    {from} -> {to} [label={DATA}, style=dotted];"),
        };
    }
    text + "}\n"
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}
