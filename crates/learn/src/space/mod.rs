//! The literals that rules are made of, for one pool of runs. Labels play no part in it.
//!
//! Facts that agree on every run of the pool are one candidate: no label could tell them apart.

mod candidate_space;
mod candidates;
mod prior;
mod site_weights;

pub(crate) use candidate_space::ones;
pub use candidate_space::{CandidateSpace, EncodedRow, RowEncoder};
pub(crate) use candidates::between;
pub use prior::PriorKind;
pub(crate) use prior::{NEGATION, edge_factor, plausibility, rarity, readability};
pub use site_weights::{SiteWeight, SiteWeights};
