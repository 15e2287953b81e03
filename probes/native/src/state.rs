//! What the process has recorded since it last started afresh, behind one lock.

use std::cell::UnsafeCell;
use std::path::PathBuf;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use runsayer_wire::limits::{EXACT_SAMPLE, FULL_SAMPLE, NATIVE_LEAN_AFTER, NATIVE_LEAN_SAMPLE};
use runsayer_wire::{AtomicTally, SegmentWriter, SendRecords};

use crate::ctest::CtestTest;
use crate::garbage;
use crate::memory::MemoryReader;
use crate::site::{self, NativeSite};
use crate::system::{__errno_location, pthread_self, pthread_setcancelstate};

const NO_CANCELLING: i32 = 1;

/// The thread that holds the state, or 0, and where on its stack it took it.
static HOLDER: AtomicUsize = AtomicUsize::new(0);
static HELD_AT: AtomicUsize = AtomicUsize::new(0);
/// Frames and threads that were numbered in an earlier epoch have no number.
pub static EPOCH: AtomicU32 = AtomicU32::new(1);
/// Set once nothing more can be recorded.
pub static HAS_STOPPED: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
pub struct ProcessState {
    pub folder: PathBuf,
    pub socket: Option<PathBuf>,
    /// Where to offer to serve by forking, until that is done.
    pub fork_socket: Option<PathBuf>,
    /// The token of the test that is running, or 0.
    pub test: u64,
    pub tests: u64,
    /// It has what this process does, until a framework has tests of its own.
    pub ctest: Option<CtestTest>,
    pub is_exact: bool,
    pub splits_tests: bool,
    segment: Option<SegmentWriter>,
    /// The sites that have a tally.
    tallied: Vec<&'static NativeSite>,
    pub frames: u32,
    pub threads: u32,
    events: u32,
    pub record: Vec<u8>,
    /// Room for a text while it is read.
    pub text: Vec<u8>,
    pub memory: MemoryReader,
}

struct StateCell(UnsafeCell<Option<ProcessState>>);
// SAFETY: only the holder touches it.
unsafe impl Sync for StateCell {}
static STATE: StateCell = StateCell(UnsafeCell::new(None));

/// False if this thread holds it already, as when a signal has interrupted a probe.
pub fn lock() -> bool {
    let thread = pthread_self();
    while let Err(holder) = HOLDER.compare_exchange(0, thread, Acquire, Relaxed) {
        if holder == thread {
            return false;
        }
        std::thread::yield_now();
    }
    HELD_AT.store((&raw const thread).addr(), Relaxed);
    true
}

pub fn unlock() {
    HOLDER.store(0, Release);
}

/// A signal handler that jumps out of a probe would leave the state held for ever.
pub fn unlock_if_left(stack_position: usize) {
    if HOLDER.load(Relaxed) == pthread_self() && HELD_AT.load(Relaxed) < stack_position {
        unlock();
    }
}

#[inline(never)]
pub fn with<T>(work: impl FnOnce(&mut ProcessState) -> Option<T>) -> Option<T> {
    lock().then_some(())?;
    let mut cancelling = 0;
    pthread_setcancelstate(NO_CANCELLING, &mut cancelling);
    // SAFETY: this thread holds the state, and `errno` is its own.
    let result = unsafe {
        let errno = __errno_location().read();
        let result = garbage::unchecked(|| work((*STATE.0.get()).get_or_insert_default()));
        __errno_location().write(errno);
        result
    };
    unlock();
    pthread_setcancelstate(cancelling, &mut 0);
    result
}

impl SendRecords for ProcessState {
    fn record(&mut self) -> &mut Vec<u8> {
        &mut self.record
    }

    fn segment(&mut self) -> Option<&mut SegmentWriter> {
        if self.segment.is_none() && !HAS_STOPPED.load(Relaxed) {
            let test = self.ctest.as_ref().map_or(self.test, |ctest| ctest.token);
            self.segment = SegmentWriter::create(&self.folder, test);
            HAS_STOPPED.store(self.segment.is_none(), Relaxed);
        }
        self.segment.as_mut().filter(|_| !HAS_STOPPED.load(Relaxed))
    }

    fn stop(&mut self) {
        HAS_STOPPED.store(true, Relaxed);
    }
}

impl ProcessState {
    pub fn tally(
        &mut self,
        site: &'static NativeSite,
        unit: u64,
        number: u32,
    ) -> Option<&'static AtomicTally> {
        if site.tally().is_none() {
            site.set_tally(self.segment()?.allocate(unit, number, 1));
            self.tallied.push(site);
            HAS_STOPPED.store(site.tally().is_none(), Relaxed);
        }
        site.tally()
    }

    pub fn is_lean(&self) -> bool {
        self.events >= NATIVE_LEAN_AFTER && !self.is_exact
    }

    pub fn begin_event(&mut self, tally: &AtomicTally, outcome: usize, frame: u32) {
        self.events = self.events.saturating_add(1);
        if self.events == NATIVE_LEAN_AFTER && !self.is_exact {
            site::set_budget(&NATIVE_LEAN_SAMPLE);
        }
        self.start_event(tally, outcome, frame);
    }

    /// Whether this process makes a run of each test, and is in one.
    pub fn is_in_own_test(&self) -> bool {
        self.splits_tests && self.test != 0
    }

    pub fn start_afresh(&mut self) {
        self.tallied.drain(..).for_each(|site| site.set_tally(None));
        self.segment.iter_mut().for_each(SegmentWriter::forget_tallies);
        (self.frames, self.threads, self.events) = (0, 0, 0);
        EPOCH.fetch_add(1, Relaxed);
        site::set_budget(if self.is_exact { &EXACT_SAMPLE } else { &FULL_SAMPLE });
    }

    /// A forked child must not write where its parent does.
    pub fn detach_from_parent(&mut self) {
        (self.segment, self.memory) = (None, MemoryReader::default());
        self.start_afresh();
    }
}
