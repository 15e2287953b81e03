//! The jobs that runsayer does, as a library. Each returns its result as data and prints nothing.

pub mod config;
mod error;
mod inputs;
pub mod label;
mod observer;
pub mod record;
pub mod runs;
mod suggest;
mod table;
mod text;
mod warning;

pub use error::{Error, Fault};
pub use observer::Observer;
pub use warning::{Names, Warning};
