//! The probes that take the place of the usual ones where calls become runs. Outside such a call,
//! they switch a function's probes off.

use crate::abi::{ENTRY_SITE, Probe, print, role};
use crate::calls::{self, CallEnding, CallRecorder};
use crate::stack::{CallFrame, CallStack};
use crate::{blocks, cpp_streams, fast_path, garbage, slow_path, whole_values};

/// More than any stack has between a call and what catches its exception.
const FAR_UP_THE_STACK: usize = 1 << 20;

pub fn table() -> [(Probe, *const ()); 9] {
    [
        (Probe::Enter, enter as _),
        (Probe::Leave, leave as _),
        (Probe::Pass, pass as _),
        (Probe::Receiver, receiver as _),
        (Probe::PassAt, pass_at as _),
        (Probe::Land, land as _),
        (Probe::Declare, declare as _),
        (Probe::Allocate, allocate as _),
        (Probe::Print, print as _),
    ]
}

pub fn detach_from_parent() {
    blocks::BLOCKS.recover();
    whole_values::CLASSES.recover();
    cpp_streams::LISTENERS.recover();
    calls::detach_from_parent();
}

/// # Safety
/// The stub has set the frame's function.
unsafe extern "C" fn enter(frame: *mut CallFrame, _slot: usize, position: usize) {
    // SAFETY: it lies in the caller's stack frame.
    let function = unsafe { (*frame).function };
    let in_call = CallStack::own().and_then(|stack| {
        // Untraced code has caught an exception, and may have reused the stack since.
        let is_inlined = function.sites[ENTRY_SITE as usize].detail() == role::IS_INLINED;
        unwind(stack, position + usize::from(!is_inlined), position + FAR_UP_THE_STACK);
        let begin = || {
            let signature = function.split?;
            cpp_streams::listen_to_known_streams();
            CallRecorder::begin(stack, function, signature, position)
        };
        Some((stack, CallRecorder::of(stack).or_else(begin)?.copy_of(function)?))
    });
    let Some((stack, copy)) = in_call else {
        // SAFETY: a frame begins with the word that switches its probes on.
        return unsafe { frame.cast::<usize>().write(0) };
    };
    // SAFETY: as above.
    let frame = unsafe {
        (*frame).function = copy;
        &*frame
    };
    frame.open();
    slow_path::enter(frame, stack, position);
}

/// Ends the outermost call if it lies below `position`. The stack is in use from `alive` upwards.
fn unwind(stack: &CallStack, position: usize, alive: usize) {
    if let Some(recorder) = CallRecorder::of(stack).filter(|_| stack.has_left_all(position)) {
        end_unwound(recorder, stack, alive);
    }
}

#[cold]
fn end_unwound(recorder: &'static CallRecorder, stack: &CallStack, position: usize) {
    let exception = stack.exception();
    stack.unwind_to(0);
    recorder.end(stack, &CallEnding::Unwound { exception: exception.as_ref(), position });
}

extern "C" fn leave(frame: &CallFrame) {
    fast_path::leave(frame);
    if let Some(stack) = CallStack::own().filter(|stack| frame.depth() == 0 && stack.depth() == 0) {
        CallRecorder::of(stack).inspect(|recorder| recorder.end(stack, &CallEnding::Returned));
    }
}

fn note(frame: &CallFrame, index: usize, word: u64, is_in_register: bool) {
    if frame.depth() == 0
        && let Some(recorder) = CallStack::own().and_then(CallRecorder::of)
    {
        recorder.pass(index, frame.site(index).detail(), word, is_in_register);
    }
}

extern "C" fn pass(frame: &CallFrame, index: usize, word: u64) {
    note(frame, index, word, true);
    fast_path::pass(frame, index, word);
}

extern "C" fn receiver(frame: &CallFrame, index: usize, word: u64) {
    note(frame, index, word, true);
    fast_path::value(frame, index, word);
}

extern "C" fn pass_at(frame: &CallFrame, index: usize, address: usize) {
    note(frame, index, address as u64, false);
    slow_path::pass_at(frame, index, address);
}

extern "C" fn land(position: usize, exception: usize) {
    let Some(stack) = slow_path::arrive(position, exception) else { return };
    CallRecorder::of(stack).inspect(|recorder| recorder.unlock_if_left(position));
    blocks::BLOCKS.unlock_if_left(position);
    unwind(stack, position, (&raw const stack).addr());
    stack.unwind(position);
}

extern "C" fn declare(start: *mut u8, size: usize) {
    garbage::declare(start, size);
    blocks::add(start.addr(), size, false);
}

extern "C" fn allocate(block: *mut u8, size: usize, in_use: usize, is_mallocs: usize) {
    garbage::allocate(block, size, in_use, is_mallocs);
    if !block.is_null() {
        blocks::add(block.expose_provenance(), size, true);
    }
}

/// # Safety
/// The words are as [`print`](mod@print) describes them.
unsafe extern "C" fn print(kind: usize, stream: usize, first: usize, second: usize) -> usize {
    // SAFETY: see above.
    unsafe {
        if kind == print::CPP_STREAM {
            cpp_streams::listen(first, stream);
            return 0;
        }
        calls::print(kind, stream, first, second).unwrap_or(0)
    }
}
