//! The time that refining may take.

use std::time::{Duration, Instant};

pub(super) struct Clock {
    allowed: Duration,
    end: Instant,
    /// Whether something was left undone for lack of time.
    pub ran_out: bool,
}

impl Clock {
    pub fn new(allowed: Duration) -> Self {
        Self { allowed, end: Instant::now() + allowed, ran_out: false }
    }

    pub fn is_over(&mut self) -> bool {
        let is_over = Instant::now() >= self.end;
        self.ran_out |= is_over;
        is_over
    }

    /// For a step that starts now, and may take this share of all the time.
    pub fn deadline(&self, share: f64) -> Instant {
        self.end.min(Instant::now() + self.allowed.mul_f64(share))
    }

    /// A person's time does not count.
    pub fn paused<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = work();
        self.end += began.elapsed();
        result
    }
}
