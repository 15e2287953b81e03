//! A short call that will probably be left out only lists the probes that it fires.
//!
//! Recording in full would take ten times as long as such a call. If it is to be kept after all, or
//! does what a list cannot hold, those probes fire then, and it goes on as any other call. A list
//! holds one frame, and values that cannot change.

use std::cell::UnsafeCell;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use runsayer_wire::call_stream::RESULT;
use runsayer_wire::{RARE_BELOW, SendRecords, call_end};

use crate::api::{self, Object, Owned};
use crate::frames::PyFunction;
use crate::interpreter::{self, without_collection};
use crate::open_calls::{CALL_OF_THIS_THREAD, RecordCalls, digest_of, is_constant};
use crate::probe::{Firing, SiteProbe};
use crate::state::{self, ProbeState};
use crate::summary;
use crate::whole_values::push_scalar;

const MOST_STEPS: usize = 256;
/// After a call that a list could not hold, this many do without one.
const CALLS_AFTER_A_MISFIT: u32 = 32;
const PATH_SLOTS: usize = 1 << 12;

struct Journal {
    function: Option<&'static PyFunction>,
    input: Vec<u8>,
    input_hash: u64,
    streams: [Option<Object>; 2],
    /// Each holds a reference to its values.
    steps: Vec<(NonNull<SiteProbe>, Firing)>,
    /// A hash of the steps' sites, outcomes and sorts of value.
    path: u64,
    /// By a path's hash: that hash, and how many calls with it were recorded in full.
    paths: [(u64, u8); PATH_SLOTS],
    calls_to_skip: u32,
    result: Vec<u8>,
}

struct JournalCell(UnsafeCell<Journal>);

// SAFETY: it is used only with the GIL, by code that runs no Python.
unsafe impl Sync for JournalCell {}

static JOURNAL: JournalCell = JournalCell(UnsafeCell::new(Journal {
    function: None,
    input: Vec::new(),
    input_hash: 0,
    streams: [None; 2],
    steps: Vec::new(),
    path: 0,
    paths: [(0, 0); PATH_SLOTS],
    calls_to_skip: 0,
    result: Vec::new(),
}));

/// The state of the thread whose call is being listed, or null.
static THREAD: AtomicPtr<std::ffi::c_void> = AtomicPtr::new(std::ptr::null_mut());

#[inline(always)]
fn with<T>(work: impl FnOnce(&mut Journal, &mut ProbeState) -> T) -> T {
    // SAFETY: without a GIL no list is ever begun, and whoever has the state has the journal.
    state::with(|state| work(unsafe { &mut *JOURNAL.0.get() }, state))
}

/// Whether this thread is in a call that is being listed.
#[inline(always)]
pub fn is_open() -> bool {
    let thread = THREAD.load(Relaxed);
    !thread.is_null() && thread == api::PyThreadState_Get()
}

/// A forked child has no part in its parent's call.
pub extern "C" fn forget() {
    THREAD.store(std::ptr::null_mut(), Relaxed);
}

/// Begins to list a plain call with this input, unless it is to be recorded in full.
#[inline]
pub fn begin(function: &'static PyFunction, input: &[u8], streams: [Option<Object>; 2]) -> bool {
    let is_free = !interpreter::get().free_threaded && THREAD.load(Relaxed).is_null();
    is_free
        && with(|journal, state| {
            let (calls, input_hash) = (&state.open_calls, runsayer_wire::hash(0, input));
            if journal.calls_to_skip > 0 || calls.has_greenlets || calls.sampler.expects(input_hash)
            {
                journal.calls_to_skip = journal.calls_to_skip.saturating_sub(1);
                return false;
            }
            journal.steps.clear();
            journal.input.clear();
            journal.input.extend_from_slice(input);
            (journal.function, journal.streams) = (Some(function), streams);
            (journal.input_hash, journal.path) = (input_hash, 0);
            THREAD.store(api::PyThreadState_Get(), Relaxed);
            true
        })
}

/// False if the probe is to fire as usual, as those before it then have. Ask only while it is open.
#[inline(always)]
pub fn takes(probe: NonNull<SiteProbe>, firing: Firing) -> bool {
    // SAFETY: a site object's function and nesting never change.
    let (function, is_nested) = unsafe { ((*probe.as_ptr()).function, (*probe.as_ptr()).nested) };
    // SAFETY: it is open, so this thread has the GIL.
    let journal = unsafe { &mut *JOURNAL.0.get() };
    let is_own = journal.function.is_some_and(|own| std::ptr::eq(own, function)) && !is_nested;
    let (mut sorts, mut fits) =
        (firing.number() as u64, is_own && journal.steps.len() < MOST_STEPS);
    let mut observe = |value| {
        fits &= is_constant(value);
        let flags = if fits { summary::flags_of_constant(value) } else { 0 };
        sorts = sorts.rotate_left(20) ^ u64::from(flags);
    };
    match firing {
        Firing::Enter(arguments) => arguments.tuple_items().iter().copied().for_each(observe),
        _ => firing.each_object(&mut observe),
    }
    if !fits {
        record_in_full();
        return false;
    }
    let step = (probe.addr().get() as u64).rotate_left(16) ^ sorts;
    journal.path = (journal.path.rotate_left(29) ^ step).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    firing.each_object(|value| api::Py_IncRef(value));
    journal.steps.push((probe, firing));
    true
}

/// Ends the call if the sample can do without it. Otherwise it is now recorded in full.
#[inline]
pub fn end() -> bool {
    with(|journal, state| {
        let is_done = journal.leave_out(state).is_some();
        if is_done {
            forget();
            journal.release();
        } else {
            journal.replay(state);
        }
        is_done
    })
}

/// For when this thread's call, if it is being listed, does what a list cannot hold.
pub fn record_in_full() {
    if is_open() {
        with(|journal, state| {
            journal.calls_to_skip = CALLS_AFTER_A_MISFIT;
            journal.replay(state);
        });
    }
}

impl Journal {
    #[inline]
    fn leave_out(&mut self, state: &mut ProbeState) -> Option<()> {
        let (known, count) = &mut self.paths[(self.path >> 40) as usize % PATH_SLOTS];
        if *known != self.path || *count < RARE_BELOW {
            (*count, *known) = (if *known == self.path { *count + 1 } else { 1 }, self.path);
            return None;
        }
        let &(_, Firing::Result(result)) = self.steps.last()? else { return None };
        self.result.clear();
        // The recorder would take the end for that of the call at hand.
        (state.open_calls.at_hand.is_none() && push_scalar(&mut self.result, result))
            .then_some(())?;
        let digest = digest_of(self.input_hash, call_end::RETURNED, &[(RESULT, &self.result)]);
        let (ending, number) = state.open_calls.sampler.pass_over(self.input_hash, digest)?;
        state.send_call_end(ending, number);
        Some(())
    }

    #[inline]
    fn release(&mut self) {
        for (_, firing) in self.steps.drain(..) {
            firing.each_object(|value| drop(Owned::new(Some(value))));
        }
    }

    #[inline(never)]
    fn replay(&mut self, state: &mut ProbeState) {
        forget();
        without_collection(|| {
            let frame = state.frames.outermost_of(self.function?);
            let call = state.open_call(Some(&self.input))?;
            (call.frame, call.streams) = (frame, self.streams);
            CALL_OF_THIS_THREAD.set(call.id);
            let results = self.steps.iter().rev().find_map(|&(_, firing)| match firing {
                Firing::Result(value) => Some((call_end::RETURNED, Owned::of(value))),
                _ => None,
            });
            call.values.outcome = results;
            // An import may have paused this thread since.
            let pauses = state.count_pause(0) as i32;
            state.count_pause(-pauses);
            state.frames.replayed = frame;
            for &(mut probe, firing) in &self.steps {
                // SAFETY: its code is running, and whoever has the state has every probe.
                unsafe { probe.as_mut() }.fire(state, firing);
            }
            state.frames.replayed = None;
            Some(state.count_pause(pauses))
        });
        self.release();
    }
}
