//! The probe's state for the whole process: where events go, and whether they are wanted.

use std::cell::{Cell, UnsafeCell};
use std::hash::BuildHasherDefault;
use std::path::PathBuf;

use std::sync::atomic::{AtomicBool, Ordering};

use runsayer_wire::{AtomicTally, SegmentWriter, SendRecords, stream};

use crate::api::{Fallible, Object};
use crate::frames::{ByAddress, FrameNumbers, NumberedFrames};
use crate::open_calls::{HeldTallies, OpenCalls, RecordCalls};
use crate::running_test::RunningTest;
use crate::{interpreter, tables};

/// No site is ever in this epoch.
const CHECK_EVERY_SITE: u32 = u32::MAX;
/// The site of a probe in code that an import hook added. It counts nothing.
const NO_SITE: u32 = u32::MAX;

pub struct ProbeState {
    /// Moves on when the tallies start afresh, which makes every site take new ones.
    epoch: u32,
    /// The epoch, so that the fast path is one comparison. It is CHECK_EVERY_SITE while a thread is
    /// paused, and where calls become runs.
    fast_epoch: u32,
    pauses: u32,
    /// Where the segment goes.
    folder: Option<PathBuf>,
    has_stopped: bool,
    segment: Option<SegmentWriter>,
    /// The token of the running test, or 0.
    test: u64,
    /// Where this process tells its descendants which test it runs.
    own_tests: Option<RunningTest>,
    /// Where an ancestor tells it, until it runs tests itself.
    followed_tests: Option<RunningTest>,
    pub exact: bool,
    pub open_calls: OpenCalls,
    pub frames: FrameNumbers,
    /// By traced code.
    pub plain_code: ByAddress<Object>,
    /// By type: how its instances are written whole.
    pub type_descriptions: ByAddress<Object>,
    pub record: Vec<u8>,
}

struct ProbeStateCell(UnsafeCell<ProbeState>);

// SAFETY: `with` is the only way in.
unsafe impl Sync for ProbeStateCell {}

static STATE: ProbeStateCell = ProbeStateCell(UnsafeCell::new(ProbeState {
    epoch: 1,
    fast_epoch: 1,
    pauses: 0,
    folder: None,
    has_stopped: false,
    segment: None,
    test: 0,
    own_tests: None,
    followed_tests: None,
    exact: false,
    open_calls: OpenCalls::new(),
    frames: FrameNumbers::new(),
    plain_code: ByAddress::with_hasher(BuildHasherDefault::new()),
    type_descriptions: ByAddress::with_hasher(BuildHasherDefault::new()),
    record: Vec::new(),
}));

static LOCKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static PAUSES_ON_THIS_THREAD: Cell<u32> = const { Cell::new(0) };
}

/// `work` must run no Python code, so that it is neither entered again nor loses the GIL.
#[inline(always)]
pub fn with<T>(work: impl FnOnce(&mut ProbeState) -> T) -> T {
    let needs_lock = interpreter::get().free_threaded;
    while needs_lock && LOCKED.swap(true, Ordering::Acquire) {
        std::thread::yield_now();
    }
    // SAFETY: this thread has the GIL, or else the lock.
    let result = work(unsafe { &mut *STATE.0.get() });
    if needs_lock {
        LOCKED.store(false, Ordering::Release);
    }
    result
}

/// None unless the code is traced.
pub fn plain_code(code: Object) -> Option<Object> {
    with(|state| state.plain_code.get(&code).copied())
}

pub fn while_paused(call: impl FnOnce() -> Fallible) -> Fallible {
    with(|state| state.count_pause(1));
    let result = call();
    with(|state| state.count_pause(-1));
    result
}

/// A child takes a segment of its own, or it would write over its parent's events.
pub extern "C" fn after_fork_in_child() {
    LOCKED.store(false, Ordering::Release);
    with(|state| {
        state.segment = None;
        state.followed_tests = state.own_tests.take().or(state.followed_tests);
        // A worker that an import starts never gets to the end of that import.
        PAUSES_ON_THIS_THREAD.set(0);
        state.pauses = 0;
        state.open_calls.forget();
        state.start_afresh();
    });
}

impl SendRecords for ProbeState {
    fn record(&mut self) -> &mut Vec<u8> {
        &mut self.record
    }

    fn segment(&mut self) -> Option<&mut SegmentWriter> {
        let folder = self.folder.as_ref().filter(|_| !self.has_stopped)?;
        if self.segment.is_none() {
            self.segment = SegmentWriter::create(folder, self.test);
            if self.segment.is_none() {
                self.stop();
            }
        }
        self.segment.as_mut()
    }

    fn tally_number(&mut self, tally: &AtomicTally) -> usize {
        match &self.open_calls.at_hand {
            Some(call) => call.number_of(tally.into()),
            None => self.segment().map_or(0, |segment| segment.number_of(tally)),
        }
    }

    fn send(&mut self) {
        self.open_calls.at_hand.iter_mut().for_each(|call| call.hold(&mut self.record));
        if !self.record.is_empty() {
            self.send_at_once();
        }
    }

    /// The segment stays mapped, since a probe further up the stack may still hold a tally.
    fn stop(&mut self) {
        self.has_stopped = true;
        self.epoch += 1;
        self.update_fast_epoch();
    }
}

impl RecordCalls for ProbeState {
    #[inline(always)]
    fn calls(&mut self) -> (&mut OpenCalls, &mut NumberedFrames) {
        (&mut self.open_calls, &mut self.frames.own)
    }
}

impl ProbeState {
    /// From now on, nothing is recorded outside the calls that `variable` names.
    pub fn split_calls(&mut self, variable: Object, limit: u64) {
        self.open_calls.turn_on(variable, limit);
        self.update_fast_epoch();
    }

    pub fn is_paused(&self) -> bool {
        self.pauses > 0 && PAUSES_ON_THIS_THREAD.get() > 0
    }

    pub fn record_into(&mut self, folder: PathBuf, test: u64, exact: bool) {
        (self.folder, self.exact) = (Some(folder), exact);
        self.start_segment_for(test);
    }

    /// The recorder reads a test's processes for the last time when it ends.
    #[cold]
    fn start_segment_for(&mut self, test: u64) {
        (self.segment, self.test, self.has_stopped) = (None, test, false);
        self.start_afresh();
    }

    /// Processes that are started from now on will follow this one's tests.
    pub fn expect_tests(&mut self) {
        if self.own_tests.is_none() {
            self.own_tests = self.folder.as_deref().and_then(RunningTest::create);
        }
    }

    pub fn follow_tests(&mut self) {
        // A test may also be run by a program in another language, between that ancestor and us.
        let is_ours = |tests: &RunningTest| self.test == 0 || tests.has_begun();
        let nearest = self.folder.as_deref().and_then(RunningTest::of_an_ancestor);
        self.followed_tests = nearest.filter(is_ours);
    }

    #[inline(always)]
    pub fn join_running_test(&mut self) {
        if let Some(test) = self.followed_tests.map(RunningTest::get)
            && test != self.test
        {
            self.start_segment_for(test);
        }
    }

    fn announce_test(&mut self, token: u64) {
        (self.test, self.followed_tests) = (token, None);
        self.expect_tests();
        self.own_tests.iter().for_each(|tests| tests.set(token));
    }

    fn start_afresh(&mut self) {
        self.epoch += 1;
        self.frames.own.start_afresh();
        tables::start_afresh();
        self.segment.iter_mut().for_each(SegmentWriter::forget_tallies);
        self.update_fast_epoch();
    }

    fn update_fast_epoch(&mut self) {
        let checks = self.pauses > 0 || self.open_calls.variable.is_some();
        self.fast_epoch = if checks { CHECK_EVERY_SITE } else { self.epoch };
    }

    /// Counts a pause, as for an import, in (1) or out (-1). Its thread records nothing meanwhile.
    /// Returns how many pauses the thread is in.
    pub fn count_pause(&mut self, step: i32) -> u32 {
        PAUSES_ON_THIS_THREAD.set(PAUSES_ON_THIS_THREAD.get().saturating_add_signed(step));
        self.pauses = self.pauses.saturating_add_signed(step);
        self.update_fast_epoch();
        PAUSES_ON_THIS_THREAD.get()
    }

    /// The tallies for `count` sites from `site` on, or None when nothing is to be recorded.
    #[inline(always)]
    pub fn tallies<'a>(
        &mut self,
        held: &mut HeldTallies,
        (unit, site, count): (u64, u32, u32),
    ) -> Option<&'a [AtomicTally]> {
        if held.epoch != self.fast_epoch {
            self.renew(held, unit, site, count)?;
        }
        // SAFETY: they were taken in this epoch, for this site object alone.
        Some(unsafe { std::slice::from_raw_parts(held.first.as_ptr(), count as usize) })
    }

    #[inline(never)]
    fn renew(&mut self, held: &mut HeldTallies, unit: u64, site: u32, count: u32) -> Option<()> {
        if site == NO_SITE || self.is_paused() {
            return None;
        }
        if self.open_calls.variable.is_some() {
            return self.hold_tallies(held, (unit, site, count));
        }
        if held.epoch != self.epoch {
            let first = self.segment()?.allocate(unit, site, count)?;
            *held = HeldTallies { epoch: self.epoch, first };
        }
        Some(())
    }

    pub fn begin_test(&mut self, token: u64, name: &[u8], arguments: &[u8]) {
        self.send_test_begin(token, name);
        self.send_stream(stream::ARGUMENTS, arguments);
        self.announce_test(token);
        self.start_afresh();
    }

    pub fn end_test(&mut self, outcome: u8, stdout: &[u8], stderr: &[u8]) {
        self.send_stream(stream::STDOUT, stdout);
        self.send_stream(stream::STDERR, stderr);
        self.send_test_end(outcome);
        self.announce_test(0);
        self.start_afresh();
    }
}
