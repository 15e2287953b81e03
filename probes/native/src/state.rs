//! What the process has recorded since it last started afresh, behind one lock.

use std::cell::UnsafeCell;
use std::path::PathBuf;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};

use crate::garbage;
use crate::memory::Memory;
use crate::segment::Segment;
use crate::site::{self, Function, Site, Tally};
use crate::system::{__errno_location, pthread_self, pthread_setcancelstate};
use crate::tests::ctest::{self, Ctest};
use crate::wire::{self, Encode, record};

/// After this many events, a run's sample takes little more than the first ones of each site.
const EVENTS_IN_FULL: u32 = 20_000;
const NO_CANCELLING: i32 = 1;

/// The thread that holds the state, or 0, and where on its stack it took it.
static HOLDER: AtomicUsize = AtomicUsize::new(0);
static HELD_AT: AtomicUsize = AtomicUsize::new(0);
/// Frames and threads that were numbered in an earlier epoch have no number.
pub static EPOCH: AtomicU32 = AtomicU32::new(1);
/// Set once nothing more can be recorded.
pub static IS_OVER: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
pub struct State {
    pub folder: PathBuf,
    pub socket: Option<PathBuf>,
    /// Where to offer to serve by forking, until that is done.
    pub fork_socket: Option<PathBuf>,
    /// The token of the test that is running, or 0.
    pub test: u64,
    pub tests: u64,
    pub ctest: Option<Ctest>,
    pub is_exact: bool,
    pub splits_tests: bool,
    segment: Option<Segment>,
    /// The sites that have a tally.
    tallied: Vec<&'static Site>,
    pub frames: u32,
    pub threads: u32,
    events: u32,
    pub record: Vec<u8>,
    /// Room for a text while it is read.
    pub text: Vec<u8>,
    pub memory: Memory,
}

struct Shared(UnsafeCell<Option<State>>);
// SAFETY: only the holder touches it.
unsafe impl Sync for Shared {}
static STATE: Shared = Shared(UnsafeCell::new(None));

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
pub fn with<T>(work: impl FnOnce(&mut State) -> Option<T>) -> Option<T> {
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

impl State {
    fn segment(&mut self) -> Option<&mut Segment> {
        if self.segment.is_none() && !IS_OVER.load(Relaxed) {
            let test = ctest::token(self).unwrap_or(self.test);
            self.segment = Segment::create(&self.folder, test);
            IS_OVER.store(self.segment.is_none(), Relaxed);
        }
        self.segment.as_mut().filter(|_| !IS_OVER.load(Relaxed))
    }

    pub fn tally(&mut self, function: &'static Function, index: usize) -> Option<&'static Tally> {
        let site = &function.sites[index];
        if site.tally().is_none() {
            let first = function.first_site + index as u32;
            site.set_tally(self.segment()?.take_tallies(function.unit, first, 1));
            self.tallied.push(site);
            IS_OVER.store(site.tally().is_none(), Relaxed);
        }
        site.tally()
    }

    pub fn is_lean(&self) -> bool {
        self.events >= EVENTS_IN_FULL && !self.is_exact
    }

    pub fn begin_event(&mut self, tally: &Tally, outcome: usize, frame: u32) {
        self.events = self.events.saturating_add(1);
        if self.events == EVENTS_IN_FULL {
            site::set_budgets(self.is_exact, true);
        }
        let number = self.segment.as_ref().map_or(0, |segment| segment.number_at(tally.address()));
        self.record.push(record::EVENT);
        self.record.varint(number as u64);
        self.record.push(outcome as u8);
        self.record.varint(tally.total(outcome));
        self.record.varint(frame.into());
    }

    pub fn send(&mut self) {
        let mut record = std::mem::take(&mut self.record);
        let fits = record.len() <= wire::MAX_RECORD_BYTES;
        if fits && self.segment().is_some_and(|segment| !segment.write(&record)) {
            IS_OVER.store(true, Relaxed);
        }
        record.clear();
        self.record = record;
    }

    pub fn send_tallies(&mut self) {
        for number in 0..self.segment.as_ref().map_or(0, Segment::tally_count) {
            self.record.push(record::TALLY);
            self.record.extend(self.segment.iter().flat_map(|segment| segment.tally_bytes(number)));
            self.send();
        }
    }

    pub fn start_afresh(&mut self) {
        self.tallied.drain(..).for_each(|site| site.set_tally(None));
        self.segment.iter_mut().for_each(Segment::forget_tallies);
        (self.frames, self.threads, self.events) = (0, 0, 0);
        EPOCH.fetch_add(1, Relaxed);
        site::set_budgets(self.is_exact, false);
    }

    /// A forked child must not write where its parent does.
    pub fn leave_the_parent(&mut self) {
        (self.segment, self.memory) = (None, Memory::default());
        self.start_afresh();
    }
}
