//! How a job talks to whoever started it.

use std::fs::{File, TryLockError};
use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use crate::{CommandFailure, Warning};

pub trait Observer: Sync {
    fn warn(&self, warning: &Warning);

    /// Long work begins. `steps` is None when their number is not known.
    fn start(&self, activity: &'static str, steps: Option<usize>);

    /// One step is done.
    fn advance(&self);

    /// Set when the work should end early. A job sets it too, to stop its own workers.
    fn stop(&self) -> &AtomicBool;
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
