//! The probes as instrumented code calls them. Nearly every time, a site has nothing new to tell, and
//! only counts; this does that in a few instructions, and leaves the rest to [`slow_path`].

use std::sync::atomic::Ordering::Relaxed;

use crate::abi::ENTRY_SITE;
use crate::slow_path;
use crate::stack::{CallFrame, CallStack};
use crate::state::PROCESS;

/// # Safety
/// The stub has set the frame's function.
pub unsafe extern "C" fn enter(frame: *mut CallFrame, _slot: usize, position: usize) {
    let stack = CallStack::own();
    if stack.is_some_and(|stack| stack.pauses.get() > 0) {
        // SAFETY: a frame begins with the word that switches its probes on.
        return unsafe { frame.cast::<usize>().write(0) };
    }
    // SAFETY: it lies in the caller's stack frame.
    let frame = unsafe { &*frame };
    frame.open();
    let Some(stack) = stack else { return };
    let is_plain = PROCESS.budget.calls_left.load(Relaxed) == 0 && stack.is_above(position);
    match frame.site(ENTRY_SITE as usize).unsampled(0).filter(|_| is_plain) {
        Some(tally) => {
            tally.add(0);
            stack.push(frame, position, false);
        }
        None => slow_path::enter(frame, stack, position),
    }
}

pub extern "C" fn leave(frame: &CallFrame) {
    if let Some(stack) = CallStack::own().filter(|stack| !stack.pop_unsampled(frame)) {
        stack.leave(frame);
    }
}

pub extern "C" fn pass(frame: &CallFrame, index: usize, word: u64) {
    let site = frame.site(index);
    match site.unsampled_for(word).filter(|_| !frame.is_sampled.get()) {
        Some(tally) => site.add_known(tally, word),
        None => slow_path::value(frame, index, word, frame.is_sampled.get()),
    }
}

pub extern "C" fn value(frame: &CallFrame, index: usize, word: u64) {
    let site = frame.site(index);
    match site.unsampled_for(word) {
        Some(tally) => site.add_known(tally, word),
        None => slow_path::value(frame, index, word, false),
    }
}

#[inline(always)]
pub extern "C" fn count(frame: &CallFrame, index: usize, outcome: usize) {
    match frame.site(index).unsampled(outcome & 1) {
        Some(tally) => _ = tally.add(outcome & 1),
        None => slow_path::count(frame, index, outcome & 1),
    }
}

pub extern "C" fn compare(frame: &CallFrame, index: usize, left: u64, right: u64, outcome: usize) {
    let (first, second) = (frame.site(index), frame.site(index + 1));
    let (Some(one), Some(other)) = (first.unsampled_for(left), second.unsampled_for(right)) else {
        return compare_slowly(frame, index, left, right, outcome & 1);
    };
    first.add_known(one, left);
    second.add_known(other, right);
    count(frame, index + 2, outcome);
}

#[inline(never)]
extern "C" fn compare_slowly(
    frame: &CallFrame,
    index: usize,
    left: u64,
    right: u64,
    outcome: usize,
) {
    slow_path::operands(frame, index, left, right);
    count(frame, index + 2, outcome);
}
