//! The default learner: Bayesian rule sets. Many short rules are sampled from their posterior, and
//! their verdicts are averaged.

mod annealing;
mod ensemble;
mod formula;
mod likelihood;
mod posterior;
mod progress;
mod questions;

pub use ensemble::{Rule, Rules};
pub use posterior::Posterior;
pub use progress::{Progress, State};
pub use questions::{Question, Reason};
