//! A learned oracle: its file, its mapping onto later code, and its verdicts on runs. No I/O.
//!
//! It knows no learner. Each of those, in `analysis`, brings a [`Model`].

mod error;
mod explanation;
mod facts;
mod file;
mod judgement;
mod mapping;
mod model;
mod oracle;
mod outline;
mod training;

pub use error::{BadOracle, MAX_MEGABYTES};
pub use explanation::{
    BestRuleExplanation, CallInfluence, CallsExplanation, DescribedRule, Explanation, GroundsKind,
    HabitsExplanation, InfluentialCall, ListedRule, PoolCounts, RuleListExplanation, SuspectLine,
};
pub use facts::{Condition, FactNames, OracleFacts};
pub use file::OracleFile;
pub use judgement::{Doubt, Judgement, Ruling};
pub use mapping::{CodeMapping, FunctionChange, changed_functions};
pub use model::{FactModel, Model, ObservedRun, StoredModel};
pub use oracle::Oracle;
pub use training::{Calibration, TrainingRecord};
