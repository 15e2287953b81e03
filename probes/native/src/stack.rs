//! Each thread's traced calls, from which the sample's frames get their callers.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, compiler_fence};

use runsayer_wire::outcome::{LEFT, RAN};
use runsayer_wire::{AtomicTally, Encode, HAS_THREADS, SendRecords};

use crate::abi::{
    Assignment, DEEPEST_LOOP, ENTRY_SITE, FRAME_WORDS, RAISE_SITE, Shape, Signature, role,
};
use crate::exception::Exception;
use crate::memory::MemoryReader;
use crate::site::NativeSite;
use crate::state::{self, EPOCH, HAS_STOPPED, PROCESS, ProcessState, TraceTarget};
use crate::system;

/// Calls that are nested deeper are counted, and have no frame in the sample.
const DEEPEST_CALL: usize = 1 << 16;
/// For the value of a later key, the C library would call `calloc`.
const LAST_KEY_WITHOUT_ALLOCATION: u32 = 31;

static KEY: AtomicU32 = AtomicU32::new(0);
static FUNCTIONS: AtomicU32 = AtomicU32::new(0);
static THREADS: AtomicU32 = AtomicU32::new(0);

/// A traced function of a loaded module.
pub struct NativeFunction {
    pub unit: u64,
    pub index: u32,
    pub first_site: u32,
    pub has_details: bool,
    pub sites: Vec<NativeSite>,
    pub shapes: &'static [Shape],
    pub target: &'static TraceTarget,
    /// Among the process's functions.
    pub number: usize,
    /// Only if its calls become runs.
    pub split: Option<&'static Signature>,
}

impl NativeFunction {
    pub fn new(assignment: Assignment, shapes: &'static [Shape]) -> Self {
        let Assignment { unit, function: index, first_site, has_details, roles, split } =
            assignment;
        let sites = roles.into_iter().map(NativeSite::new).collect();
        let (number, target) = (FUNCTIONS.fetch_add(1, Relaxed) as usize, &PROCESS);
        let split = split.map(|split| &*Box::leak(Box::new(split)));
        Self { unit, index, first_site, has_details, sites, shapes, target, number, split }
    }

    /// With sites of its own, so that what it counts is one call's alone.
    pub fn copy_for(&self, target: &'static TraceTarget) -> Self {
        Self { sites: self.sites.iter().map(NativeSite::fresh_copy).collect(), target, ..*self }
    }

    /// None if the site is off, or nothing more can be recorded.
    #[inline(always)]
    pub fn site(
        &'static self,
        index: usize,
    ) -> Option<(&'static NativeSite, &'static AtomicTally)> {
        let site = self.sites.get(index)?;
        Some((site, site.tally().or_else(|| self.first_tally(index))?))
    }

    #[cold]
    fn first_tally(&'static self, index: usize) -> Option<&'static AtomicTally> {
        let (site, number) = (&self.sites[index], self.first_site + index as u32);
        let is_wanted =
            (site.role(), site.detail()) != (role::OFF, 0) && !HAS_STOPPED.load(Relaxed);
        is_wanted.then(|| self.target.state.with(|state| state.tally(site, self.unit, number)))?
    }
}

/// It lies in the call's own stack frame, so it is right even if the program switches stacks.
#[repr(C)]
pub struct CallFrame {
    pub function: &'static NativeFunction,
    has_details: Cell<usize>,
    /// The function's, to save a load.
    sites: Cell<*const NativeSite>,
    depth: Cell<u32>,
    /// Whether the sample has the call itself, and so needs its arguments and its result.
    pub is_sampled: Cell<bool>,
    /// By depth: how often the loop has turned, up to 2.
    pub turns: [Cell<u8>; DEEPEST_LOOP],
}

const _: () = assert!(size_of::<CallFrame>() == FRAME_WORDS * 8);

impl CallFrame {
    /// Until it is pushed, it is on no stack.
    #[inline(always)]
    pub fn open(&self) {
        self.has_details.set(self.function.has_details.into());
        self.sites.set(self.function.sites.as_ptr());
        self.depth.set(u32::MAX);
        self.is_sampled.set(false);
    }

    #[inline(always)]
    pub fn site(&self, index: usize) -> &'static NativeSite {
        // SAFETY: the function's probes and its sites were numbered together.
        unsafe { &*self.sites.get().add(index) }
    }

    pub fn depth(&self) -> usize {
        self.depth.get() as usize
    }
}

#[derive(Clone, Copy)]
struct ActiveCall {
    function: Option<&'static NativeFunction>,
    frame: usize,
    position: usize,
    /// Its number in the sample, and the epoch of that.
    number: (u32, u32),
    is_sampled: bool,
}

/// One thread's calls. All zeros is an empty one.
pub struct CallStack {
    depth: Cell<usize>,
    /// While above zero, calls that begin are not recorded.
    pub pauses: Cell<u32>,
    /// The address of what records the call that is to become a run, or 0.
    pub recorder: Cell<usize>,
    number: Cell<(u32, u32)>,
    /// The last exception, and how many of the calls were under way when it came.
    thrown: Cell<Exception>,
    thrown_at: Cell<usize>,
    calls: [Cell<ActiveCall>; DEEPEST_CALL],
}

pub fn prepare() {
    extern "C" fn free(stack: usize) {
        // SAFETY: its thread has ended, and makes a new one if it still calls something.
        unsafe { system::munmap(stack as *mut _, size_of::<CallStack>()) };
    }
    // A static program has a C library of its own, which hands out the same keys from 0 upwards.
    let (mut lower, mut key) = (Vec::new(), 0);
    while system::pthread_key_create(&mut key, free) == 0 && key < LAST_KEY_WITHOUT_ALLOCATION {
        lower.push(key);
    }
    lower.into_iter().for_each(|unused| _ = system::pthread_key_delete(unused));
    KEY.store(key, Relaxed);
}

fn current((number, epoch): (u32, u32)) -> Option<u32> {
    (epoch == EPOCH.load(Relaxed)).then_some(number)
}

impl CallStack {
    #[inline(always)]
    pub fn own() -> Option<&'static Self> {
        let known = system::pthread_getspecific(KEY.load(Relaxed));
        // SAFETY: it is null, or this thread's own.
        unsafe { ((if known == 0 { Self::create() } else { known }) as *const Self).as_ref() }
    }

    #[cold]
    fn create() -> usize {
        let create = |_: &mut ProcessState| {
            let stack = system::pages(size_of::<Self>()).expose_provenance();
            system::pthread_setspecific(KEY.load(Relaxed), stack);
            HAS_THREADS.store(THREADS.fetch_add(1, Relaxed) > 0, Relaxed);
            Some(stack)
        };
        state::with(create).unwrap_or(0)
    }

    #[inline(always)]
    pub fn push(&self, frame: &CallFrame, position: usize, is_sampled: bool) {
        let depth = self.depth.get();
        frame.depth.set(depth as u32);
        frame.is_sampled.set(is_sampled);
        let Some(slot) = self.calls.get(depth) else { return };
        let (function, frame) = (Some(frame.function), std::ptr::from_ref(frame).addr());
        let call = ActiveCall { function, frame, position, number: (0, 0), is_sampled };
        // A signal handler may use the slot until it is taken, and looks at it from then on.
        slot.set(call);
        compiler_fence(SeqCst);
        self.depth.set(depth + 1);
        compiler_fence(SeqCst);
        slot.set(call);
    }

    #[inline(always)]
    fn call_of(&self, frame: &CallFrame) -> Option<&Cell<ActiveCall>> {
        let call = self.calls[..self.depth.get()].get(frame.depth())?;
        (call.get().frame == std::ptr::from_ref(frame).addr()).then_some(call)
    }

    /// Whether the newest call lies further up the stack, as a caller does.
    #[inline(always)]
    pub fn is_above(&self, position: usize) -> bool {
        let newest = self.calls.get(self.depth.get().wrapping_sub(1));
        newest.is_none_or(|call| call.get().position > position)
    }

    /// Ends the call if it is the newest, and not in the sample.
    #[inline(always)]
    pub fn pop_unsampled(&self, frame: &CallFrame) -> bool {
        let depth = self.depth.get().wrapping_sub(1);
        let is_this_call =
            |call: ActiveCall| call.frame == std::ptr::from_ref(frame).addr() && call.number.1 == 0;
        let is_plain = self.calls.get(depth).is_some_and(|call| is_this_call(call.get()))
            && self.thrown_at.get() <= depth;
        let Some(tally) = frame.site(ENTRY_SITE as usize).tally().filter(|_| is_plain) else {
            return false;
        };
        self.depth.set(depth);
        tally.add(LEFT);
        true
    }

    #[inline(never)]
    pub extern "C" fn leave(&self, frame: &CallFrame) {
        if self.call_of(frame).is_some() {
            self.unwind_to(frame.depth() + 1);
            self.pop();
        } else if frame.depth() == DEEPEST_CALL {
            frame.function.site(ENTRY_SITE as usize).map(|(_, tally)| tally.add(LEFT));
        }
    }

    /// Ends the calls that lie below this position.
    #[inline(always)]
    pub fn unwind(&self, position: usize) {
        let is_below = |call: &Cell<ActiveCall>| call.get().position < position;
        while self.calls[..self.depth.get()].last().is_some_and(is_below) {
            self.unwind_to(self.depth.get() - 1);
        }
    }

    pub fn depth(&self) -> usize {
        self.depth.get()
    }

    /// Ends calls that never returned: by the last exception, if they were under way when it came.
    #[inline(always)]
    pub fn unwind_to(&self, depth: usize) {
        while self.depth.get() > depth {
            if self.depth.get() <= self.thrown_at.get() {
                self.raise(self.depth.get() - 1);
            }
            self.pop();
        }
    }

    /// A call that is a run has one thread, whichever this is.
    pub fn become_first_thread(&self) {
        self.number.set((0, EPOCH.load(Relaxed)));
    }

    /// Whether the oldest call has been left, if a function now runs at this position.
    pub fn has_left_all(&self, position: usize) -> bool {
        self.depth.get() > 0 && self.calls[0].get().position < position
    }

    /// The exception that is on its way up.
    pub fn exception(&self) -> Option<Exception> {
        (self.thrown_at.get() > 0).then(|| self.thrown.get())
    }

    /// It is read now, since untraced code may catch and free it.
    pub fn note_exception(&self, read: impl FnOnce(&mut MemoryReader) -> Option<Exception>) {
        let thrown =
            (self.depth.get() > 0).then(|| state::with(|state| read(&mut state.memory))).flatten();
        self.thrown_at.set(if thrown.is_some() { self.depth.get() } else { 0 });
        thrown.inspect(|&thrown| self.thrown.set(thrown));
    }

    #[inline(always)]
    fn pop(&self) {
        let depth = self.depth.get() - 1;
        self.thrown_at.set(self.thrown_at.get().min(depth));
        let call = self.calls[depth].get();
        self.depth.set(depth);
        let Some(function) = call.function else { return };
        let Some((_, tally)) = function.site(ENTRY_SITE as usize) else { return };
        tally.add(LEFT);
        if let Some(number) = current(call.number) {
            function.target.state.with(|state| {
                state.begin_event(tally, LEFT, number);
                state.send();
                Some(())
            });
        }
    }

    #[cold]
    fn raise(&self, depth: usize) -> Option<()> {
        let call = self.calls[depth].get();
        let (site, tally) = call.function?.site(RAISE_SITE as usize)?;
        let TraceTarget { budget, state } = call.function?.target;
        (site.count(tally, RAN, &budget.values, budget) || call.is_sampled).then_some(())?;
        state.with(|state| {
            let frame = self.number_at(depth, state);
            state.begin_event(tally, RAN, frame);
            self.thrown.get().write(&mut state.record);
            state.send();
            Some(())
        })
    }

    /// The frame's number in the sample, which it gets now if it has none; or else 0.
    pub fn number(&self, frame: &CallFrame, state: &mut ProcessState) -> u32 {
        self.call_of(frame).map_or(0, |_| self.number_at(frame.depth(), state))
    }

    fn number_at(&self, depth: usize, state: &mut ProcessState) -> u32 {
        let (call, epoch) = (self.calls[depth].get(), EPOCH.load(Relaxed));
        if let Some(number) = current(call.number) {
            return number;
        }
        if current(self.number.get()).is_none() {
            self.number.set((state.threads, epoch));
            state.threads += 1;
        }
        let caller = self.calls[..depth].last().map(Cell::get);
        let parent = caller.and_then(|call| current(call.number)).unwrap_or(0);
        let caller =
            caller.and_then(|call| call.function).map(|caller| (caller.unit, caller.index));
        state.record.frame(self.number.get().0.into(), parent, caller);
        state.send();
        state.frames += 1;
        self.calls[depth].set(ActiveCall { number: (state.frames, epoch), ..call });
        state.frames
    }
}
