//! The learners. Each file has one, with its training, its model, its part of the oracle file and
//! its explanation. `tree` is the smallest.

pub mod neural;
pub mod novelty;
pub mod rules;
pub mod tree;

use crate::learner::Learner;

/// In the order of `--help`.
pub static LEARNERS: &[&Learner] =
    &[&rules::LEARNER, &tree::LEARNER, &novelty::LEARNER, &neural::LEARNER];
