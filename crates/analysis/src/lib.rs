//! What the commands that learn, judge or explain have in common.

pub mod catalog;
pub mod curves;
pub mod evidence;
pub mod hints;
pub mod judge;
pub mod labelling;
pub mod learner;
pub mod learners;
pub mod mixed;
pub mod oracle;
pub mod pool;
pub mod training;
pub mod triage;
pub mod verdicts;

pub use hints::Hints;
