//! Sorting runs by what they did, with few labels or none.

mod agglomerative;
mod groups;
mod order;
mod preference;
mod similarity;

pub use agglomerative::{CallClustering, DistinctiveToken, Linkage, TokenBags};
pub use groups::RunCluster;
pub(crate) use order::Suspiciousness;
pub use order::TriageContext;
pub use preference::RunPreference;
pub use similarity::CandidateBits;
