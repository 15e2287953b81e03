//! Shows the model's progress, and turns its stopping into an error.

use std::sync::atomic::Ordering;

use runsayer_job::{Error, Observer};
use runsayer_relations_model::{StepProgress, WorkStopped};

pub struct ObservedProgress<'o>(pub &'o dyn Observer);

impl StepProgress for ObservedProgress<'_> {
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

pub fn interrupted(_: WorkStopped) -> Error {
    Error::Interrupted { kept: "nothing was written".into() }
}
