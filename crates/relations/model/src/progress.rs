//! How long work reports to whoever started it, and learns that it should end.

use rayon::prelude::*;

/// Is told of each step of long work, and may stop it.
pub trait StepProgress: Sync {
    fn start(&self, activity: &'static str, steps: usize);

    /// One step is done.
    fn advance(&self);

    fn is_stopped(&self) -> bool;
}

/// For work that nobody watches.
impl StepProgress for () {
    fn start(&self, _: &'static str, _: usize) {}

    fn advance(&self) {}

    fn is_stopped(&self) -> bool {
        false
    }
}

/// The work was stopped before its end.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the work was stopped")]
pub struct WorkStopped;

/// Takes the steps from 0 to `steps` on all cores, and gives their results in order.
pub fn run_steps<T: Send>(
    progress: &dyn StepProgress,
    activity: &'static str,
    steps: usize,
    take: impl Fn(usize) -> T + Sync,
) -> Result<Vec<T>, WorkStopped> {
    progress.start(activity, steps);
    let watched = |step| {
        if progress.is_stopped() {
            return Err(WorkStopped);
        }
        let result = take(step);
        progress.advance();
        Ok(result)
    };
    (0..steps).into_par_iter().with_max_len(1).map(watched).collect()
}
