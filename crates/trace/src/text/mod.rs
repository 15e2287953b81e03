//! Rooijackers's text traces: a line `caller callee, arguments, results` as each call returns.

mod read;
#[cfg(test)]
mod tests;
mod write;

pub use read::{BadLine, read};
pub use write::{Style, write};

/// In place of a caller that was not traced, such as a test.
const NO_CALLER: &str = "-";
/// In characters. A longer name is cut when it is written, and refused when it is read.
const LONGEST_NAME: usize = 1024;
