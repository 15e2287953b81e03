//! The warnings that a page repeats.

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Observer, Warning};

/// Passes everything on to another observer, and keeps the warnings. It gives each only once.
pub struct WarningLog<'o> {
    observer: &'o dyn Observer,
    warnings: Mutex<Vec<Warning>>,
}

impl<'o> WarningLog<'o> {
    pub fn new(observer: &'o dyn Observer) -> Self {
        Self { observer, warnings: Mutex::default() }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        self.lock().clone()
    }

    pub fn clear(&self) {
        self.lock().clear();
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Warning>> {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for WarningLog<'_> {
    fn warn(&self, warning: &Warning) {
        let mut warnings = self.lock();
        if !warnings.contains(warning) {
            warnings.push(warning.clone());
            self.observer.warn(warning);
        }
    }

    fn start(&self, activity: &'static str, steps: Option<usize>) {
        self.observer.start(activity, steps);
    }

    fn advance(&self) {
        self.observer.advance();
    }

    fn stop(&self) -> &AtomicBool {
        self.observer.stop()
    }
}
