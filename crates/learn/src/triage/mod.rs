//! Sorting runs by what they did, with few labels or none.

mod agglomerative;
mod groups;
mod order;
mod similarity;

pub use agglomerative::{Clustering, Linkage, TokenBags, TokenMark};
pub use groups::Cluster;
pub use order::Lookout;
pub(crate) use order::Suspiciousness;
pub use similarity::Sketch;
