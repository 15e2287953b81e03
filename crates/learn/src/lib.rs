//! Facts about runs, and the learners that tell failing runs from passing ones by them. No I/O.
//!
//! The `families` turn a run into [`Facts`], and a [`Matrix`] holds those of many runs. `tree` and
//! `invariants` learn from facts directly. `rules`, `change_rules` and `triage` work on the
//! [`Space`] of the most plausible literals.

mod change_rules;
mod divergence;
mod facts;
mod families;
#[cfg(test)]
mod fixture;
mod invariants;
mod literal;
mod matrix;
mod metrics;
mod random;
mod rules;
mod run_facts;
mod separators;
mod space;
mod tree;
mod triage;

pub use change_rules::Contrast;
pub use divergence::Divergence;
pub use facts::{
    Alias, Code, Description, FactId, FactKey, Family, FamilyId, Location, PredicateId, Sentence,
    VariableId, Veto,
};
pub use families::UserFact;
pub use invariants::{Allowed, Breaches, Habit, Norms};
pub use literal::{Cut, Literal};
pub use matrix::Matrix;
pub use metrics::{Confusion, Label, Metrics, Prediction};
pub use random::Random;
pub use rules::{Posterior, Progress, Question, Reason, Rule, Rules, State};
pub use run_facts::{Facts, Selection, describe, describe_each};
pub use separators::{Separator, separators};
pub use space::{Placer, Row, Space, Taste};
pub use tree::{Leaf, Table, Tree, cross_validate};
pub use triage::{Cluster, Clustering, Linkage, Lookout, Sketch, TokenBags, TokenMark};

/// It changes whenever the facts of a run, or their weights, may have.
pub const VOCABULARY_VERSION: &str = env!("SOURCE_DIGEST");
