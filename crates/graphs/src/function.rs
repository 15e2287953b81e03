//! A function with what it calls, and the program that it is taken from.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Graph;

const DEEPEST_CALL: usize = 3;
pub const MOST_IN_CALL_GRAPH: usize = 16;

/// All that kernels see of a function. Its own graph is the first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallGraph {
    pub graphs: Vec<Arc<Graph>>,
    /// Caller and callee, breadth first.
    pub calls: Vec<(usize, usize)>,
}

impl CallGraph {
    pub fn root(&self) -> &Arc<Graph> {
        &self.graphs[0]
    }

    pub fn without_callees(&self) -> Self {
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

#[derive(Clone, Debug)]
pub struct Function {
    /// One for each graph.
    pub(crate) names: Vec<Arc<str>>,
    pub(crate) code: CallGraph,
}

impl Function {
    /// A function that calls nothing known.
    pub fn new(name: &str, graph: Graph) -> Self {
        let code = CallGraph { graphs: vec![Arc::new(graph)], calls: Vec::new() };
        Self { names: vec![name.into()], code }
    }

    pub fn name(&self) -> &str {
        &self.names[0]
    }

    pub fn graph(&self) -> &Graph {
        self.code.root()
    }
}

pub struct Definition {
    pub key: String,
    pub name: String,
    pub graph: Graph,
    /// The keys of what it calls. Those that the program does not define are ignored.
    pub calls: Vec<String>,
}

struct Member {
    name: Arc<str>,
    graph: Arc<Graph>,
    calls: Vec<String>,
}

/// Functions that may call each other. Their call graphs share the graphs of their callees.
pub struct Program(FxHashMap<String, Member>);

impl FromIterator<Definition> for Program {
    fn from_iter<I: IntoIterator<Item = Definition>>(definitions: I) -> Self {
        let entry = |Definition { key, name, graph, calls }| {
            (key, Member { name: name.into(), graph: Arc::new(graph), calls })
        };
        Self(definitions.into_iter().map(entry).collect())
    }
}

impl Program {
    /// Its call graph holds the 16 nearest functions that are at most 3 calls away.
    pub fn function(&self, key: &str) -> Option<Function> {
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
        let shared = |(member, _): (&Member, _)| (member.name.clone(), member.graph.clone());
        let (names, graphs) = found.into_iter().map(shared).unzip();
        Some(Function { names, code: CallGraph { graphs, calls } })
    }
}
