//! Facts about runs, and the learners that tell failing runs from passing ones by them. No I/O.
//!
//! The `families` turn a run into [`RunFacts`], and a [`FactMatrix`] holds those of many runs.
//! `tree` and `invariants` learn from facts directly. `rules`, `change_rules` and `triage` work on
//! the [`CandidateSpace`] of the most plausible literals.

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
mod sampling;
mod separators;
mod site_values;
mod space;
mod tree;
mod triage;

pub use change_rules::ChangeRule;
pub use divergence::DivergenceTimes;
pub use facts::{
    CodeIndex, FactDescription, FactFamily, FactFilter, FactId, FactKey, FactSentence, FamilyId,
    PredicateId, SiteAliases, SiteLocation, VariableId, with_whole_code,
};
pub use families::UserFact;
pub use invariants::{AllowedValues, Invariant, InvariantSet, InvariantViolations};
pub use literal::{Cut, Literal};
pub use matrix::FactMatrix;
pub use metrics::{ClassifierMetrics, ConfusionMatrix, LabelKind, RowLabel, RunPrediction};
pub use random::SeededRng;
pub use rules::{
    LabelQuestion, LabellingProgress, LabellingState, NarrowedRuns, QuestionReason, RuleEnsemble,
    RulePosterior, WeightedRule,
};
pub use run_facts::{FactSelection, RunFacts, describe, describe_each};
pub use sampling::most_failing;
pub use separators::{SeparatingLiteral, separators};
pub use site_values::{SiteObservation, SiteValues};
pub use space::{CandidateSpace, EncodedRow, PriorKind, RowEncoder, SiteWeight, SiteWeights};
pub use tree::{DecisionTree, TrainingTable, TreeLeaf, cross_validate};
pub use triage::{
    CallClustering, CandidateBits, DistinctiveToken, Linkage, RunCluster, RunPreference, TokenBags,
    TriageContext,
};

/// It changes whenever the facts of a run, or their weights, may have.
pub const FACTS_VERSION: &str = env!("SOURCE_DIGEST");
