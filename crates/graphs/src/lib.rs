//! Rahman's prediction of metamorphic relations: kernels compare the graphs of functions, and a
//! support vector machine for each relation says how likely it is to hold. No I/O.

mod comparison;
mod dataset;
mod dot;
mod evaluation;
mod folds;
mod function;
mod graph;
mod hash;
mod jimple;
mod kernel;
mod model;
mod model_file;
mod platt;
mod progress;
mod s3vm;
mod statistics;
mod svm;
#[cfg(test)]
mod tests;
mod training;

pub use comparison::{Comparison, compare_learners};
pub use dataset::{Dataset, Example};
pub use dot::{BadDot, MOST_DOT_NODES};
pub use evaluation::{Auc, Score, Split, evaluate};
pub use function::{Definition, Function, Program};
pub use graph::{BadGraph, Edge, EdgeKind, Graph};
pub use kernel::{Kernel, Similarity};
pub use model::Model;
pub use model_file::BadModel;
pub use progress::{Progress, Stopped};
pub use svm::svm_decisions;
pub use training::{Learner, Settings};
