//! How a job talks to whoever started it.

use std::sync::atomic::AtomicBool;

use crate::Warning;

pub trait Observer: Sync {
    fn warn(&self, warning: &Warning);

    /// Long work begins. `steps` is None when their number is not known.
    fn start(&self, activity: &'static str, steps: Option<usize>);

    /// One step is done.
    fn advance(&self);

    /// Set when the work should end early. A job sets it too, to stop its own workers.
    fn stop(&self) -> &AtomicBool;
}

#[cfg(test)]
#[derive(Default)]
pub(crate) struct Notebook {
    pub slugs: std::sync::Mutex<Vec<&'static str>>,
    stop: AtomicBool,
}

#[cfg(test)]
impl Observer for Notebook {
    fn warn(&self, warning: &Warning) {
        self.slugs.lock().unwrap().push(warning.slug());
    }

    fn start(&self, _: &'static str, _: Option<usize>) {}

    fn advance(&self) {}

    fn stop(&self) -> &AtomicBool {
        &self.stop
    }
}
