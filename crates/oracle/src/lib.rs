//! A learned oracle: its file, and its verdicts on runs.

mod condition;
mod error;
mod file;
mod judgement;
mod oracle;

pub use error::BadOracle;
pub use judgement::{Doubt, Judgement, Ruling};
pub use oracle::{Model, Oracle};
