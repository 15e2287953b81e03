//! The learners.

mod examples;
pub mod neural;
pub mod novelty;
pub mod rules;
pub mod tree;
