//! All of `runsayer relations`: metamorphic testing of numeric functions, which needs no recording.
//!
//! `check`, `predict` and `train` are the commands with their options, and [`text`] shows their
//! results. A `subject` is the user's code, loaded by one of the programs in `child`. `search` looks
//! for counterexamples, and the crate in `../model` predicts relations from graphs.

mod calls;
mod check;
mod child;
mod dataset;
mod emit;
mod labels_table;
mod options;
mod predict;
mod progress;
mod relations_file;
mod search;
mod subject;
pub mod text;
mod train;

pub use check::{RelationsCheck, RelationsReport};
pub use predict::{RelationsGraph, RelationsPredict};
pub use train::{EvaluationResult, RelationsEval, RelationsTrain};
