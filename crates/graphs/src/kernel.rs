//! How alike two functions are, from 0 to 1. Every kernel is divided by the geometric mean of what
//! it gives each function with itself, so that large functions are not like everything.

mod bag;
mod calls;
mod graphlet;
mod memo;
mod paths;
mod product;
mod similarity;
#[cfg(test)]
mod tests;
mod walk;

use serde::{Deserialize, Serialize};

pub use bag::LabelCounts;
pub use similarity::Similarity;

use crate::function::CallGraph;
use crate::progress::in_steps;
use crate::{Function, Progress, Stopped};

/// The kernel of every pair of some functions.
pub type Gram = Vec<Vec<f64>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kernel {
    /// Shared short walks and shortest paths. Its parameter is the weight of callees, from 0 to 1.
    #[default]
    Paths,
    /// Random walks in control-flow graphs. Its parameter is λ.
    Walk(Similarity),
    /// Random walks in call graphs, whose nodes are compared by `Walk`. Its parameter is λ.
    Calls(Similarity),
    /// Small subgraphs of control-flow graphs. Its parameter is their size: 2, 3 or 4.
    Graphlet(Similarity),
}

/// Functions that have been made ready for others to be compared with them.
pub trait Basis: Sync {
    /// For each value of the parameter, the kernel of `code` with the first `count` functions.
    fn compare(&self, code: &CallGraph, count: usize) -> Vec<Vec<f64>>;

    /// For each value of the parameter, the Gram matrix of the functions that it was made from.
    fn grams(&self, codes: &[&CallGraph], progress: &dyn Progress) -> Result<Vec<Gram>, Stopped> {
        let lower = |row| self.compare(codes[row], row + 1);
        let rows = in_steps(progress, "Comparing graphs", codes.len(), lower)?;
        let gram = |parameter: usize| {
            let cell = |a: usize, b: usize| rows[a.max(b)][parameter][a.min(b)];
            (0..rows.len()).map(|a| (0..rows.len()).map(|b| cell(a, b)).collect()).collect()
        };
        Ok((0..rows.first().map_or(0, Vec::len)).map(gram).collect())
    }
}

impl Kernel {
    pub fn gram(self, functions: &[Function], parameter: f64) -> Gram {
        let codes: Vec<_> = functions.iter().map(|function| &function.code).collect();
        let grams = self.basis(&codes, &[parameter]).grams(&codes, &());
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

    pub(crate) fn basis(self, codes: &[&CallGraph], parameters: &[f64]) -> Box<dyn Basis> {
        match self {
            Self::Paths => Box::new(paths::Paths::new(codes, parameters)),
            Self::Walk(similarity) => {
                let graphs = codes.iter().map(|code| &**code.root());
                Box::new(walk::Walks::new(graphs, similarity, parameters))
            }
            Self::Calls(similarity) => Box::new(calls::Calls::new(codes, similarity, parameters)),
            Self::Graphlet(similarity) => {
                Box::new(graphlet::Graphlets::new(codes, similarity, parameters))
            }
        }
    }
}

/// `own` are the kernels of the two with themselves. An empty graph is like nothing.
fn cosine(shared: f64, own: [f64; 2]) -> f64 {
    if shared > 0.0 { shared / (own[0] * own[1]).sqrt() } else { 0.0 }
}

/// Visits each pair of one of `left` and one of `right` whose keys are equal. Both are sorted.
fn join<T>(left: &[(u64, T)], mut right: &[(u64, T)], mut visit: impl FnMut(&T, &T)) {
    for (key, one) in left {
        right = &right[right.iter().take_while(|(other, _)| other < key).count()..];
        for (_, other) in right.iter().take_while(|(other, _)| other == key) {
            visit(one, other);
        }
    }
}
