//! Facts about runs, and the learners that tell failing runs from passing ones by them. No I/O.

mod confusion;
mod contrast;
mod divergence;
mod facts;
mod families;
#[cfg(test)]
mod fixture;
mod literal;
mod matrix;
mod metrics;
mod novelty;
mod random;
mod rules;
mod run_set;
mod separators;
mod space;
mod table;
mod threshold;
mod tree;
mod triage;
mod user_fact;
mod witnesses;

pub use confusion::Confusion;
pub use contrast::Contrast;
pub use divergence::Divergence;
pub use facts::{
    Alias, Code, Description, FactId, FactKey, Facts, FamilyId, Location, PredicateId, Selection,
    Sentence, VariableId, Veto, describe, describe_each,
};
pub use families::Family;
pub use literal::{Cut, Literal};
pub use matrix::Matrix;
pub use metrics::{Metrics, Prediction};
pub use novelty::{Allowed, Breaches, Habit, Norms};
pub use random::Random;
pub use rules::{Label, Posterior, Progress, Question, Reason, Rule, Rules, State};
pub use separators::{Separator, separators};
pub use space::{Placer, Row, Space, Taste};
pub use table::Table;
pub use tree::{Leaf, Tree, cross_validate};
pub use triage::{Cluster, Clustering, Linkage, Lookout, Sketch, TokenBags, TokenMark};
pub use user_fact::UserFact;

/// It changes whenever the facts of a run, or their weights, may have.
pub const VOCABULARY_VERSION: &str = env!("SOURCE_DIGEST");
