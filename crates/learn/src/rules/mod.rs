//! The default learner: many short rules, weighed by how well each explains the labels.

mod annealing;
mod formula;
mod labelled;
mod likelihood;
mod model;
mod posterior;
mod preconditions;
mod progress;
mod questions;
mod reading;

pub use model::{Rule, Rules};
pub use posterior::Posterior;
pub use progress::{Progress, State};
pub use questions::{Question, Reason};
use runsayer_trace::Verdict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// In the space.
    pub row: usize,
    pub verdict: Verdict,
}
