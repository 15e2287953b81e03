//! A lock that probes can take anywhere, even in a signal handler.

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::garbage;
use crate::system::{__errno_location, pthread_self, pthread_setcancelstate};

const NO_CANCELLING: i32 = 1;

/// Its content is made when it is first used.
pub struct Locked<T> {
    /// The thread that holds it, or 0, and where on its stack it took it.
    holder: AtomicUsize,
    held_at: AtomicUsize,
    content: UnsafeCell<Option<T>>,
}

// SAFETY: only the holder touches the content.
unsafe impl<T> Sync for Locked<T> {}

impl<T: Default> Locked<T> {
    pub const fn new() -> Self {
        let (holder, held_at) = (AtomicUsize::new(0), AtomicUsize::new(0));
        Self { holder, held_at, content: UnsafeCell::new(None) }
    }

    /// False if this thread holds it already, as when a signal has interrupted a probe.
    pub fn lock(&self) -> bool {
        let thread = pthread_self();
        while let Err(holder) = self.holder.compare_exchange(0, thread, Acquire, Relaxed) {
            if holder == thread {
                return false;
            }
            std::thread::yield_now();
        }
        self.held_at.store((&raw const thread).addr(), Relaxed);
        true
    }

    pub fn unlock(&self) {
        self.holder.store(0, Release);
    }

    /// A signal handler that jumps out of a probe would leave it held for ever.
    pub fn unlock_if_left(&self, stack_position: usize) {
        if self.holder.load(Relaxed) == pthread_self()
            && self.held_at.load(Relaxed) < stack_position
        {
            self.unlock();
        }
    }

    /// For a forked child, which lacks any other thread that held it. The content starts afresh then.
    pub fn recover(&self) {
        if ![0, pthread_self()].contains(&self.holder.load(Acquire)) {
            // SAFETY: this is the only thread. What is there may be half changed, so it is not dropped.
            unsafe { self.content.get().write(None) };
            self.unlock();
        }
    }

    /// Leaves `errno` as it was.
    #[inline(never)]
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> Option<R>) -> Option<R> {
        self.lock().then_some(())?;
        let mut cancelling = 0;
        pthread_setcancelstate(NO_CANCELLING, &mut cancelling);
        // SAFETY: this thread holds the content, and `errno` is its own.
        let result = unsafe {
            let errno = __errno_location().read();
            let result = garbage::unchecked(|| work((*self.content.get()).get_or_insert_default()));
            __errno_location().write(errno);
            result
        };
        self.unlock();
        pthread_setcancelstate(cancelling, &mut 0);
        result
    }
}
