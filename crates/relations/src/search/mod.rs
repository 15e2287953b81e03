//! The search for counterexamples: drawing inputs, comparing results, and shrinking.
//!
//! Nothing here does I/O or knows a language. Functions are reached through a `FunctionCaller`.

pub mod catalogue;
pub mod custom;
pub mod finding;
pub mod formula;
pub mod function;
pub mod inputs;
pub mod known;
mod shrink;
#[cfg(test)]
mod tests;
pub mod value;
