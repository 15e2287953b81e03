//! Starts and supervises programs, and folds their events into runs.

mod error;
mod recorded;
mod setup;

pub use error::Error;
pub use recorded::{CodeFile, Recorded, Warning};
pub use setup::{Case, FunctionCall, Program, Setup};
