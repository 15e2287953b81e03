//! How long work reports to whoever started it, and learns that it should end.

use rayon::prelude::*;

pub trait Progress: Sync {
    fn start(&self, activity: &'static str, steps: usize);

    /// One step is done.
    fn advance(&self);

    fn is_stopped(&self) -> bool;
}

/// For work that nobody watches.
impl Progress for () {
    fn start(&self, _: &'static str, _: usize) {}

    fn advance(&self) {}

    fn is_stopped(&self) -> bool {
        false
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was stopped")]
pub struct Stopped;

/// Takes the steps from 0 to `steps` on all cores, and gives their results in order.
pub fn in_steps<T: Send>(
    progress: &dyn Progress,
    activity: &'static str,
    steps: usize,
    take: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>, Stopped> {
    progress.start(activity, steps);
    let watched = |step| {
        if progress.is_stopped() {
            return Err(Stopped);
        }
        let result = take(step);
        progress.advance();
        Ok(result)
    };
    (0..steps).into_par_iter().with_max_len(1).map(watched).collect()
}
