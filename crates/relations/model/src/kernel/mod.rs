//! How alike two functions are, from 0 to 1. Every kernel is divided by the geometric mean of what
//! it gives each function with itself, so that large functions are not like everything.

pub mod basis;
mod graphlet;
pub mod paths;
pub mod similarity;
#[cfg(test)]
mod tests;
mod walk;

use serde::{Deserialize, Serialize};

use crate::graph::{CallGraph, FunctionGraphs};
use basis::{GramMatrix, KernelBasis};
use similarity::NodeSimilarity;

/// A way to compare the graphs of two functions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum GraphKernel {
    /// Shared short walks and shortest paths. Its parameter is the weight of callees, from 0 to 1.
    #[default]
    Paths,
    /// Random walks in control-flow graphs. Its parameter is λ.
    Walk(NodeSimilarity),
    /// Random walks in call graphs, whose nodes are compared by `Walk`. Its parameter is λ.
    Calls(NodeSimilarity),
    /// Small subgraphs of control-flow graphs. Its parameter is their size: 2, 3 or 4.
    Graphlet(NodeSimilarity),
}

impl GraphKernel {
    pub fn gram(self, functions: &[FunctionGraphs], parameter: f64) -> GramMatrix {
        let call_graphs: Vec<_> = functions.iter().map(|function| &function.call_graph).collect();
        let grams = self.basis(&call_graphs, &[parameter]).grams(&call_graphs, &());
        grams.expect("nobody can stop it").pop().unwrap_or_default()
    }

    /// The values of its parameter that tuning tries.
    pub(crate) fn parameters(self) -> &'static [f64] {
        match self {
            Self::Paths => &[0.0, 0.5],
            Self::Walk(_) | Self::Calls(_) => &[0.1, 0.3, 0.5, 0.7, 0.9],
            Self::Graphlet(_) => &[2.0, 3.0, 4.0],
        }
    }

    pub(crate) fn sees_callees(self, parameter: f64) -> bool {
        match self {
            Self::Paths => parameter > 0.0,
            Self::Calls(_) => true,
            Self::Walk(_) | Self::Graphlet(_) => false,
        }
    }

    pub(crate) fn basis(self, known: &[&CallGraph], parameters: &[f64]) -> Box<dyn KernelBasis> {
        match self {
            Self::Paths => Box::new(paths::PathKernel::new(known, parameters)),
            Self::Walk(similarity) => {
                let graphs = known.iter().map(|function| &**function.root());
                Box::new(walk::WalkKernel::new(graphs, similarity, parameters))
            }
            Self::Calls(similarity) => {
                Box::new(walk::CallGraphKernel::new(known, similarity, parameters))
            }
            Self::Graphlet(similarity) => {
                Box::new(graphlet::GraphletKernel::new(known, similarity, parameters))
            }
        }
    }
}
