//! The probe's state for the whole process: where events go, and whether they are wanted.

use std::cell::{Cell, UnsafeCell};
use std::path::PathBuf;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::frames::Frames;
use crate::interpreter;
use crate::segment::Segment;
use crate::wire::{self, Encode, Tally, record};

/// No site is ever in this epoch.
const CHECK_EVERY_SITE: u32 = u32::MAX;

pub struct State {
    /// Moves on when the tallies start afresh, which makes every site take new ones.
    epoch: u32,
    /// The epoch, or CHECK_EVERY_SITE while a thread is paused; so the quick path is one comparison.
    quick_epoch: u32,
    pauses: u32,
    /// Where the segment goes; None once recording has stopped.
    folder: Option<PathBuf>,
    segment: Option<Segment>,
    /// The token of the running test, or 0.
    test: u64,
    pub exact: bool,
    pub calls: u64,
    pub frames: Frames,
    pub record: Vec<u8>,
}

/// The tallies of one site object, good for one epoch.
pub struct Tallies {
    epoch: u32,
    first: NonNull<Tally>,
}

impl Tallies {
    pub const NONE: Self = Self { epoch: 0, first: NonNull::dangling() };
}

struct Shared(UnsafeCell<State>);

// SAFETY: `with` is the only way in.
unsafe impl Sync for Shared {}

static STATE: Shared = Shared(UnsafeCell::new(State {
    epoch: 1,
    quick_epoch: 1,
    pauses: 0,
    folder: None,
    segment: None,
    test: 0,
    exact: false,
    calls: 0,
    frames: Frames::new(),
    record: Vec::new(),
}));

static LOCKED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static PAUSES_ON_THIS_THREAD: Cell<u32> = const { Cell::new(0) };
}

/// `work` must run no Python code, so that it is neither entered again nor loses the GIL.
#[inline(always)]
pub fn with<T>(work: impl FnOnce(&mut State) -> T) -> T {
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

/// A child takes a segment of its own, or it would write over its parent's events.
pub extern "C" fn after_fork_in_child() {
    LOCKED.store(false, Ordering::Release);
    with(|state| {
        state.segment = None;
        state.pauses = PAUSES_ON_THIS_THREAD.get();
        state.start_afresh();
    });
}

impl State {
    pub fn record_into(&mut self, folder: PathBuf, test: u64, exact: bool) {
        (self.folder, self.segment, self.test, self.exact) = (Some(folder), None, test, exact);
        self.start_afresh();
    }

    fn start_afresh(&mut self) {
        self.epoch += 1;
        self.calls = 0;
        self.frames.start_afresh();
        self.segment.iter_mut().for_each(Segment::forget_tallies);
        self.update_quick_epoch();
    }

    fn update_quick_epoch(&mut self) {
        self.quick_epoch = if self.pauses > 0 { CHECK_EVERY_SITE } else { self.epoch };
    }

    /// The segment stays mapped, since a probe further up the stack may still hold a tally.
    fn stop(&mut self) {
        self.folder = None;
        self.epoch += 1;
        self.update_quick_epoch();
    }

    /// Counts a pause, as for an import, in (1) or out (-1). Its thread records nothing meanwhile.
    /// Returns how many pauses the thread is in.
    pub fn count_pause(&mut self, step: i32) -> u32 {
        PAUSES_ON_THIS_THREAD.set(PAUSES_ON_THIS_THREAD.get().saturating_add_signed(step));
        self.pauses = self.pauses.saturating_add_signed(step);
        self.update_quick_epoch();
        PAUSES_ON_THIS_THREAD.get()
    }

    fn segment(&mut self) -> Option<&mut Segment> {
        let folder = self.folder.as_ref()?;
        if self.segment.is_none() {
            self.segment = Segment::create(folder, self.test);
            if self.segment.is_none() {
                self.stop();
            }
        }
        self.segment.as_mut()
    }

    /// The tallies for `count` sites from `site` on, or None when nothing is to be recorded.
    #[inline(always)]
    pub fn tallies<'a>(
        &mut self,
        held: &mut Tallies,
        (unit, site, count): (u64, u32, u32),
    ) -> Option<&'a mut [Tally]> {
        if held.epoch != self.quick_epoch {
            self.renew(held, unit, site, count)?;
        }
        // SAFETY: they were taken in this epoch, for this site object alone.
        Some(unsafe { std::slice::from_raw_parts_mut(held.first.as_ptr(), count as usize) })
    }

    #[cold]
    fn renew(&mut self, held: &mut Tallies, unit: u64, site: u32, count: u32) -> Option<()> {
        if self.pauses > 0 && PAUSES_ON_THIS_THREAD.get() > 0 {
            return None;
        }
        if held.epoch != self.epoch {
            let first = self.segment()?.take_tallies(unit, site, count)?;
            *held = Tallies { epoch: self.epoch, first };
        }
        Some(())
    }

    /// Starts an event's record, to which a value may be added before `send`.
    pub fn begin_event(&mut self, tally: &Tally, outcome: usize, frame: u32) {
        let number = self
            .segment
            .as_ref()
            .map_or(0, |segment| segment.number_at(std::ptr::from_ref(tally).addr()));
        self.record.push(record::EVENT);
        self.record.varint(number as u64);
        self.record.push(outcome as u8);
        self.record.varint(tally.counts[outcome]);
        self.record.varint(frame.into());
    }

    /// Sends the record that has been built.
    pub fn send(&mut self) {
        let mut record = std::mem::take(&mut self.record);
        if (1..=wire::MAX_RECORD_BYTES).contains(&record.len())
            && self.segment().is_some_and(|segment| !segment.write(&record))
        {
            self.stop();
        }
        record.clear();
        self.record = record;
    }

    pub fn begin_test(&mut self, token: u64, name: &[u8], arguments: &[u8]) {
        self.record.push(record::TEST_BEGIN);
        self.record.varint(token);
        self.record.sized(&name[..name.len().min(wire::MAX_RECORD_BYTES / 2)]);
        self.send();
        self.send_stream(0, arguments);
        self.test = token;
        self.start_afresh();
    }

    pub fn send_stream(&mut self, stream: u8, text: &[u8]) {
        for piece in text.chunks(wire::MAX_RECORD_BYTES / 2) {
            self.record.extend([record::TEST_OUTPUT, stream]);
            self.record.extend_from_slice(piece);
            self.send();
        }
    }

    pub fn end_test(&mut self, outcome: u8, stdout: &[u8], stderr: &[u8]) {
        self.send_stream(1, stdout);
        self.send_stream(2, stderr);
        for number in 0..self.segment.as_ref().map_or(0, Segment::tally_count) {
            self.record.push(record::TALLY);
            self.record.extend(self.segment.iter().flat_map(|it| it.tally_bytes(number)));
            self.send();
        }
        self.record.extend([record::TEST_END, outcome]);
        self.send();
        self.test = 0;
        self.start_afresh();
    }
}
