//! `report`: what the page shows of a store, or of its latest diff.

mod diff;
mod store;

pub use diff::DiffReport;
pub use store::{OracleConfidence, StoreReport};
