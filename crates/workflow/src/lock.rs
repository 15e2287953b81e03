//! Waiting for a file's lock, in a way that Ctrl-C can end.

use std::fs::{File, TryLockError};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

/// Says whether it got the lock before `stop` was set. `on_wait` is called if it has to wait.
pub(crate) fn wait_for(file: &File, stop: &AtomicBool, on_wait: impl FnOnce()) -> io::Result<bool> {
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
