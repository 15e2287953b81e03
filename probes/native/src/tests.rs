//! Makes a run of each test of GoogleTest or of Rust's harness.

use std::io::Write;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use crate::exception::Thrown;
use crate::memory::Memory;
use crate::stack::Stack;
use crate::state::{self, State};
use crate::system;
use crate::wire::{Encode, record};

const PASSED: u8 = 0;
const FAILED: u8 = 1;
const SKIPPED: u8 = 2;
const STDERR: u8 = 2;
/// The first word of a `Result<(), String>` that is `Ok`.
const OK: u64 = 1 << 63;

/// Rust's tests take turns, since threads that they start could not be told apart.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// How many traced calls, such as that of `main`, were under way when the test began.
static CALLS_AROUND: AtomicUsize = AtomicUsize::new(0);

fn begin(name: impl FnOnce(&mut State) -> Option<()>) {
    Stack::own().inspect(|stack| stack.pauses.set(0));
    CALLS_AROUND.store(Stack::own().map_or(0, Stack::depth), Release);
    let token = state::with(|state| {
        state.splits_tests.then_some(())?;
        // A test whose fixture threw in its constructor has had no end.
        end(state, FAILED);
        state.text.clear();
        state.memory.forget(0..0, true);
        name(state)?;
        state.tests += 1;
        let token = u64::from(std::process::id()) << 32 | state.tests;
        state.record.push(record::TEST_BEGIN);
        state.record.varint(token);
        state.record.sized(&state.text);
        state.send();
        state.start_afresh();
        state.test = token;
        Some(token)
    });
    token.inspect(|&token| pass_on(token));
}

/// The processes that a test starts belong to it.
fn pass_on(token: u64) {
    let mut digits = [0; 21];
    let _ = write!(&mut digits[..], "{token}");
    if let Ok(digits) = std::ffi::CStr::from_bytes_until_nul(&digits) {
        system::set_variable(c"RUNSAYER_TEST", digits);
    }
}

fn end(state: &mut State, outcome: u8) -> Option<()> {
    (state.splits_tests && state.test != 0).then_some(())?;
    state.send_tallies();
    state.record.extend([record::TEST_END, outcome]);
    state.send();
    state.start_afresh();
    state.test = 0;
    Some(())
}

/// Outside a test, the program's own `assert_eq!` is just part of what it does.
pub extern "C" fn pause(has_begun: usize) {
    let Some(stack) = Stack::own() else { return };
    if has_begun == 0 {
        stack.pauses.set(stack.pauses.get().saturating_sub(1));
    } else if state::with(|state| Some(state.test != 0)) == Some(true) {
        stack.pauses.set(stack.pauses.get() + 1);
    }
}

/// A `TestInfo` starts with two strings: the names of its suite and of its test.
pub extern "C" fn begin_google_test(test: usize, uses_libcxx: usize) {
    let characters = |index: usize, memory: &mut Memory| {
        let string = test + index * if uses_libcxx == 0 { 32 } else { 24 };
        match memory.word(string)? {
            start if uses_libcxx == 0 => Some(start as usize),
            first if first & 1 == 0 => Some(string + 1),
            _ => memory.word(string + 16).map(|start| start as usize),
        }
    };
    begin(|State { memory, text, .. }| {
        let [suite, name] = [0, 1].map(|index| characters(index, memory));
        memory.text(suite?, usize::MAX, text)?;
        text.push(b'.');
        memory.text(name?, usize::MAX, text)
    });
}

pub extern "C" fn end_google_test(has_failed: usize, is_skipped: usize) {
    Stack::own().inspect(|stack| stack.unwind_to(CALLS_AROUND.load(Acquire)));
    let outcome = if has_failed != 0 {
        FAILED
    } else if is_skipped != 0 {
        SKIPPED
    } else {
        PASSED
    };
    state::with(|state| end(state, outcome)).inspect(|()| pass_on(0));
}

pub extern "C" fn begin_rust_test(name: usize, length: usize) {
    let splits_tests = state::with(|state| Some(state.splits_tests)) == Some(true);
    while splits_tests && IS_TAKEN.swap(true, Acquire) {
        std::thread::sleep(Duration::from_micros(200));
    }
    begin(|state| state.memory.text(name, length, &mut state.text));
}

pub extern "C" fn end_rust_test(
    result: usize,
    exception: usize,
    should_panic: usize,
    expected: usize,
    length: usize,
) {
    let ended = state::with(|state| {
        (state.splits_tests && state.test != 0).then_some(())?;
        state.memory.forget(0..0, true);
        let mut has_passed = should_panic == 0 && state.memory.word(result) == Some(OK);
        if exception != 0 {
            let thrown = Thrown::at(exception, &mut state.memory);
            let message = thrown.message.bytes();
            state.text.resize(length, 0);
            state.memory.read(expected, &mut state.text);
            has_passed = should_panic != 0
                && (length == 0 || message.windows(length).any(|it| it == state.text));
            state.record.extend([record::TEST_OUTPUT, STDERR].iter().chain(message).chain(b"\n"));
            state.send();
        }
        end(state, if has_passed { PASSED } else { FAILED })
    });
    ended.inspect(|()| pass_on(0));
    IS_TAKEN.store(false, Release);
}
