//! Metamorphic relations: their inputs, checking, shrinking and tests.
//!
//! Nothing here does I/O, and only [`emit`] knows a language. Functions are reached through a
//! [`Caller`].

mod arguments;
mod catalogue;
mod claim;
mod domain;
pub mod emit;
mod function;
mod known;
mod operation;
mod own;
mod shrink;
mod trial;
mod value;

pub use catalogue::{Family, Relation};
pub use claim::{Call, Caller, Claim, Finding, Halt, Outcome, Search};
pub use domain::{Domain, Shape};
pub use function::{Element, Form, Function, Parameter, Way};
pub use known::check_known;
pub use operation::Comparison;
pub use own::{BadFormula, Formula, OwnRelation};
pub use value::Value;

#[cfg(test)]
mod tests;
