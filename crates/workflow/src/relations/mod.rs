//! Metamorphic relations: predicting them from a function's graph, and checking them by running it.

mod check;
mod dataset;
mod emit;
mod labels;
mod learning;
mod predict;
mod running;
mod session;
mod target;
mod wishes;

use std::sync::atomic::Ordering;

use runsayer_job::{Error, Observer};

pub use check::{Checked, Expected, Request, Row, check};
pub use dataset::Data;
pub use emit::TestFile;
pub use learning::{Trained, compare_learners, evaluate, train};
pub use predict::{Drawing, Prediction, draw, predict};
pub use running::Effort;
pub use runsayer_graphs::{Auc, Comparison, Kernel, Learner, Score, Settings, Similarity, Split};
pub use runsayer_record::Pattern;
pub use runsayer_relations::{
    Call, Claim, Family, Finding, Function, Outcome, Relation, Search, Value,
};
pub use target::Access;

fn interrupted() -> Error {
    Error::Interrupted { kept: "nothing was written".into() }
}

struct Progress<'o>(&'o dyn Observer);

impl runsayer_graphs::Progress for Progress<'_> {
    fn start(&self, activity: &'static str, steps: usize) {
        self.0.start(activity, Some(steps));
    }

    fn advance(&self) {
        self.0.advance();
    }

    fn is_stopped(&self) -> bool {
        self.0.stop().load(Ordering::Relaxed)
    }
}
