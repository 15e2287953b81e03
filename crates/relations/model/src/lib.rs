//! Rahman's prediction of metamorphic relations: kernels compare the graphs of functions, and a
//! support vector machine for each relation says how likely it is to hold. No I/O.
//!
//! It is a crate of its own so that it alone is optimised in the dev profile.

mod dataset;
mod dot;
mod evaluation;
mod graph;
mod hash;
mod jimple;
mod kernel;
mod model;
mod progress;
mod s3vm;
mod statistics;
mod svm;
#[cfg(test)]
mod tests;
mod training;

pub use dataset::{LabelledFunction, RelationDataset};
pub use evaluation::{CrossValidation, compare_learners, evaluate};
pub use graph::{EdgeKind, FlowEdge, FlowGraph, FunctionDefinition, FunctionGraphs, ProgramGraphs};
pub use kernel::{GraphKernel, similarity::NodeSimilarity};
pub use model::{BadModel, RelationModel};
pub use progress::{StepProgress, WorkStopped};
pub use svm::svm_decisions;
pub use training::{SvmKind, SvmSettings};
