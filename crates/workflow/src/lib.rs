//! The jobs that runsayer does, as a library. Each returns its result as data and prints nothing.

pub mod config;
pub mod demo;
mod each_run;
mod error;
pub mod explain;
mod inputs;
pub mod judge;
pub mod label;
pub mod learn;
mod observer;
pub mod oracle;
pub mod record;
pub mod runs;
mod suggest;
mod table;
mod text;
mod warning;

pub use error::{Error, Fault};
pub use observer::Observer;
pub use warning::{Names, Warning};
