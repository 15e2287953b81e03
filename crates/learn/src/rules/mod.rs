//! The default learner: Bayesian rule sets. Many short rules are sampled from their posterior, and
//! their verdicts are averaged.

mod annealing;
mod ensemble;
mod formula;
mod likelihood;
mod posterior;
mod progress;
mod questions;

pub use ensemble::{NarrowedRuns, RuleEnsemble, WeightedRule};
pub use posterior::RulePosterior;
pub use progress::{LabellingProgress, LabellingState};
pub use questions::{LabelQuestion, QuestionReason};
