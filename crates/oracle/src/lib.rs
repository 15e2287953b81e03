//! A learned oracle: its file, and its verdicts on runs.

mod calibration;
mod condition;
mod continuity;
mod doubt;
mod error;
mod explanation;
mod familiar;
mod file;
mod judgement;
mod neural_entry;
mod neural_model;
mod novelty_entry;
mod novelty_model;
mod oracle;
mod outline;
mod outline_entry;
mod rule_model;
mod rules_entry;
mod thresholds;
mod training;

pub use calibration::Calibration;
pub use continuity::{CodeMapping, FunctionChange};
pub use doubt::Doubt;
pub use error::BadOracle;
pub use explanation::{
    BestRuleExplanation, CallInfluence, CallsExplanation, Condition, DescribedRule, Explanation,
    GroundsKind, HabitsExplanation, ListedRule, RuleListExplanation,
};
pub use familiar::{CoveragePoint, KnownCoverage, Unfamiliarity};
pub use judgement::{Judgement, Ruling};
pub use neural_model::{InfluentialCall, NeuralModel};
pub use novelty_model::NoveltyModel;
pub use oracle::{Model, Oracle};
pub use rule_model::{PoolCounts, RuleModel, SuspectLine};
pub use thresholds::verdict as verdict_at;
pub use training::TrainingRecord;
