//! What the process has recorded since it last started afresh, behind one lock.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use runsayer_wire::limits::{EXACT_SAMPLE, FULL_SAMPLE, NATIVE_LEAN_AFTER, NATIVE_LEAN_SAMPLE};
use runsayer_wire::{AtomicTally, SegmentWriter, SendRecords, SiteTally};

use crate::ctest::CtestTest;
use crate::lock::Locked;
use crate::memory::MemoryReader;
use crate::site::{LiveBudget, NativeSite};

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
    /// Only if this records calls, one at a time, and not its process.
    pub call_budget: Option<&'static LiveBudget>,
    /// Its call goes on in a forked child, where nothing of it is recorded.
    pub is_muted: bool,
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

/// Where probes record: the process's own, or that of a call that becomes a run.
pub struct TraceTarget {
    pub budget: LiveBudget,
    pub state: Locked<ProcessState>,
}

pub static PROCESS: TraceTarget = TraceTarget::new();

impl TraceTarget {
    pub const fn new() -> Self {
        Self { budget: LiveBudget::new(), state: Locked::new() }
    }
}

pub fn with<T>(work: impl FnOnce(&mut ProcessState) -> Option<T>) -> Option<T> {
    PROCESS.state.with(work)
}

impl SendRecords for ProcessState {
    fn record(&mut self) -> &mut Vec<u8> {
        &mut self.record
    }

    fn segment(&mut self) -> Option<&mut SegmentWriter> {
        if self.segment.is_none() && !self.is_muted && !HAS_STOPPED.load(Relaxed) {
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

    fn budget(&self) -> &'static LiveBudget {
        self.call_budget.unwrap_or(&PROCESS.budget)
    }

    pub fn tallies(&self) -> impl Iterator<Item = SiteTally> {
        // SAFETY: both kinds of tally have one layout, and this one lies in the segment.
        let copy =
            |tally: &AtomicTally| unsafe { std::ptr::from_ref(tally).cast::<SiteTally>().read() };
        self.tallied.iter().filter_map(|site| site.tally()).map(copy)
    }

    pub fn is_lean(&self) -> bool {
        self.events >= NATIVE_LEAN_AFTER && !self.is_exact
    }

    pub fn begin_event(&mut self, tally: &AtomicTally, outcome: usize, frame: u32) {
        self.events = self.events.saturating_add(1);
        if self.events == NATIVE_LEAN_AFTER && !self.is_exact {
            self.budget().set(&NATIVE_LEAN_SAMPLE);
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
        if self.call_budget.is_none() {
            EPOCH.fetch_add(1, Relaxed);
        }
        self.budget().set(if self.is_exact { &EXACT_SAMPLE } else { &FULL_SAMPLE });
    }

    /// A forked child must not write where its parent does.
    pub fn detach_from_parent(&mut self) {
        (self.segment, self.memory) = (None, MemoryReader::default());
        self.start_afresh();
    }
}
