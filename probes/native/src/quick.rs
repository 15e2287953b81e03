//! The probes as instrumented code calls them. Nearly every time, a site has nothing new to tell, and
//! only counts; this does that in a few instructions, and leaves the rest to [`observe`].

use std::sync::atomic::Ordering::Relaxed;

use crate::abi::ENTRY_SITE;
use crate::observe;
use crate::site::CALLS_LEFT;
use crate::stack::{Frame, Stack};

/// # Safety
/// The stub has set the frame's function.
pub unsafe extern "C" fn enter(frame: *mut Frame, _slot: usize, position: usize) {
    let stack = Stack::own();
    if stack.is_some_and(|stack| stack.pauses.get() > 0) {
        // SAFETY: a frame begins with the word that switches its probes on.
        return unsafe { frame.cast::<usize>().write(0) };
    }
    // SAFETY: it lies in the caller's stack frame.
    let frame = unsafe { &*frame };
    frame.open();
    let Some(stack) = stack else { return };
    let is_plain = CALLS_LEFT.load(Relaxed) == 0 && stack.is_above(position);
    match frame.site(ENTRY_SITE as usize).quiet(0).filter(|_| is_plain) {
        Some(tally) => {
            tally.add(0);
            stack.push(frame, position, false);
        }
        None => observe::enter(frame, stack, position),
    }
}

pub extern "C" fn leave(frame: &Frame) {
    if let Some(stack) = Stack::own().filter(|stack| !stack.pop_quietly(frame)) {
        stack.leave(frame);
    }
}

pub extern "C" fn pass(frame: &Frame, index: usize, word: u64) {
    let site = frame.site(index);
    match site.quiet_for(word).filter(|_| !frame.is_sampled.get()) {
        Some(tally) => site.add_familiar(tally, word),
        None => observe::value(frame, index, word, frame.is_sampled.get()),
    }
}

pub extern "C" fn value(frame: &Frame, index: usize, word: u64) {
    let site = frame.site(index);
    match site.quiet_for(word) {
        Some(tally) => site.add_familiar(tally, word),
        None => observe::value(frame, index, word, false),
    }
}

#[inline(always)]
pub extern "C" fn count(frame: &Frame, index: usize, outcome: usize) {
    match frame.site(index).quiet(outcome & 1) {
        Some(tally) => _ = tally.add(outcome & 1),
        None => observe::count(frame, index, outcome & 1),
    }
}

pub extern "C" fn compare(frame: &Frame, index: usize, left: u64, right: u64, outcome: usize) {
    let (first, second) = (frame.site(index), frame.site(index + 1));
    let (Some(one), Some(other)) = (first.quiet_for(left), second.quiet_for(right)) else {
        return observe::compare(frame, index, left, right, outcome & 1);
    };
    first.add_familiar(one, left);
    second.add_familiar(other, right);
    count(frame, index + 2, outcome);
}
