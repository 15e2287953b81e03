//! How a job talks to whoever started it.

use std::fs::{File, TryLockError};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::Duration;

use crate::{CommandFailure, NameList, Warning};

/// Is told of a job's warnings and progress, and can stop it.
pub trait Observer: Sync {
    fn warn(&self, warning: &Warning);

    /// Long work begins. `steps` is None when their number is not known.
    fn start(&self, activity: &'static str, steps: Option<usize>);

    /// One step is done.
    fn advance(&self);

    /// Set when the work should end early. A job sets it too, to stop its own workers.
    fn stop(&self) -> &AtomicBool;

    fn is_stopped(&self) -> bool {
        self.stop().load(Ordering::Relaxed)
    }
}

impl NameList {
    /// Gives no warning if there are no names.
    pub fn warn(self, observer: &dyn Observer, warning: impl FnOnce(Self) -> Warning) {
        if !self.0.is_empty() {
            observer.warn(&warning(self));
        }
    }
}

impl CommandFailure {
    pub fn warn(&self, observer: &dyn Observer) {
        observer.warn(&Warning::CommandFailed(self.clone()));
    }
}

/// An observer that shows nothing, and keeps the warnings.
#[derive(Default)]
pub struct SilentObserver {
    warnings: Mutex<Vec<Warning>>,
    stop: AtomicBool,
}

impl SilentObserver {
    pub fn slugs(&self) -> Vec<&'static str> {
        self.warnings.lock().expect("no thread panics").iter().map(Warning::slug).collect()
    }
}

impl Observer for SilentObserver {
    fn warn(&self, warning: &Warning) {
        self.warnings.lock().expect("no thread panics").push(warning.clone());
    }

    fn start(&self, _: &'static str, _: Option<usize>) {}

    fn advance(&self) {}

    fn stop(&self) -> &AtomicBool {
        &self.stop
    }
}

/// Says whether it got the file's lock before `stop` was set. `on_wait` is called if it has to wait.
pub fn wait_for_lock(file: &File, stop: &AtomicBool, on_wait: impl FnOnce()) -> io::Result<bool> {
    let mut on_wait = Some(on_wait);
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(cause)) => return Err(cause),
            Err(TryLockError::WouldBlock) if stop.load(Ordering::Relaxed) => return Ok(false),
            Err(TryLockError::WouldBlock) => {
                if let Some(on_wait) = on_wait.take() {
                    on_wait();
                }
                sleep(Duration::from_millis(20));
            }
        }
    }
}

/// Passes everything on to another observer, each warning only once, and keeps those for a page.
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
