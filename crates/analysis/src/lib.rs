//! What the commands that learn, judge or explain have in common. From the bottom up:
//!
//! - [`hints`] gives a run its facts, and a [`pool`] holds those of a store's runs.
//! - [`labelling`] assesses a pool's labels. [`triage`], [`diff_groups`] and [`mixed`] group and
//!   explain runs without an oracle.
//! - Each of the [`learners`] is a [`learner::Learner`]. [`training`] runs one on a store, and a
//!   [`simulation`] on runs in memory.
//! - [`oracle`] loads what they wrote, [`judge`] applies it, and [`verdicts`] decides a check.
//! - An [`audit`] samples the runs that passed, and [`pointing`] infers labels from a wrong line.
//! - [`catalog`], [`evidence`] and [`curves`] are the parts that both pages show.

pub mod audit;
pub mod catalog;
pub mod coverage;
pub mod curves;
pub mod diff_groups;
mod edit_nearness;
mod endings;
pub mod evidence;
mod fact_learner;
pub mod hints;
pub mod judge;
pub mod labelling;
pub mod learner;
pub mod learners;
pub mod mixed;
pub mod oracle;
pub mod pointing;
pub mod pool;
pub mod search;
pub mod simulation;
mod suspects;
pub mod telling_values;
pub mod training;
pub mod triage;
pub mod verdicts;
mod vouching;

pub use hints::Hints;
