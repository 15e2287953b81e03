//! The jobs that runsayer does, as a library. Each returns its result as data and prints nothing.

pub mod baseline;
pub mod build;
pub mod change;
pub mod check_fix;
pub mod config;
pub mod demo;
pub mod diff;
mod each_run;
mod error;
pub mod eval;
pub mod explain;
pub mod export;
pub mod gate;
mod hints;
pub mod import;
mod inputs;
pub mod judge;
pub mod label;
pub mod learn;
pub mod next;
mod observer;
pub mod oracle;
mod pool;
pub mod record;
pub mod review;
pub mod runs;
pub mod status;
mod suggest;
mod table;
mod text;
pub mod triage;
mod warning;

pub use error::{Error, Fault};
pub use hints::Hints;
pub use observer::Observer;
pub use warning::{Names, Warning};
