//! Makes a run of each test of a C++ framework or of Rust's harness.

mod cases;
mod catch2;
pub mod ctest;
mod doctest;
mod google_test;
mod ignored;
mod listener;

use std::io::Write;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

pub use ignored::ignore_rust_test;

use crate::abi::frameworks::Framework;
use crate::exception::Thrown;
use crate::stack::Stack;
use crate::state::{self, State};
use crate::system;
use crate::wire::{Encode, record, stream};

const PASSED: u8 = 0;
const FAILED: u8 = 1;
const SKIPPED: u8 = 2;
/// The first word of a `Result<(), String>` that is `Ok`.
const OK: u64 = 1 << 63;

/// Rust's tests take turns, since threads that they start could not be told apart.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);
/// How many traced calls, such as that of `main`, were under way when the test began.
static CALLS_AROUND: AtomicUsize = AtomicUsize::new(0);
/// The first symbol of each copy of a framework that has a listener.
static LISTENED_TO: Mutex<Vec<usize>> = Mutex::new(Vec::new());

fn begin(name: impl FnOnce(&mut State) -> Option<()>) {
    Stack::own().inspect(|stack| stack.pauses.set(0));
    CALLS_AROUND.store(Stack::own().map_or(0, Stack::depth), Release);
    let token = state::with(|state| {
        state.splits_tests.then_some(())?;
        ctest::note_a_test(state);
        // A test that ran others has had no end.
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

/// # Safety
/// `symbols` is the table of the framework's symbols.
pub unsafe extern "C" fn register_cpp_test(
    framework: usize,
    symbols: *const usize,
    string_size: usize,
    test: usize,
    location: usize,
) {
    if state::with(|state| Some(state.splits_tests)) != Some(true) {
        return;
    }
    let framework = Framework::ALL[framework];
    // SAFETY: the table has an address for each symbol.
    let symbols = unsafe { std::slice::from_raw_parts(symbols, framework.symbols().len()) };
    let case = match framework {
        Framework::GoogleTest => None,
        Framework::Catch2 | Framework::Catch3 => catch2::registered_case(test, location),
        Framework::Doctest => doctest::case_at(test),
    };
    case.into_iter().for_each(cases::Case::register);

    let mut listened_to = LISTENED_TO.lock().unwrap_or_else(PoisonError::into_inner);
    if !listened_to.contains(&symbols[0]) {
        listened_to.push(symbols[0]);
        drop(listened_to);
        match framework {
            Framework::GoogleTest => google_test::listen(symbols, string_size),
            Framework::Catch2 | Framework::Catch3 => catch2::listen(symbols, string_size),
            Framework::Doctest => doctest::listen(symbols),
        };
    }
}

fn begin_named(name: &str) {
    begin(|state| {
        state.text.extend(name.bytes());
        Some(())
    });
}

fn send_line(stream: u8, line: &str) {
    state::with(|state| {
        (state.splits_tests && state.test != 0).then_some(())?;
        state.record.extend([record::TEST_OUTPUT, stream].into_iter().chain(line.bytes()));
        state.record.push(b'\n');
        state.send();
        Some(())
    });
}

/// An alias without a class fits any class.
fn add_alias(class: &str, name: &str) {
    let [class, name] = [class, name].map(|text| text.replace(['\t', '\n', '\r'], " "));
    send_line(stream::ALIASES, &format!("{class}\t{name}"));
}

fn finish(outcome: u8) {
    Stack::own().inspect(|stack| stack.unwind_to(CALLS_AROUND.load(Acquire)));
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
        // No string has such a capacity. Which one stands for `Ok` depends on the version of rustc.
        let mut has_passed = should_panic == 0 && state.memory.word(result) >= Some(OK);
        if exception != 0 {
            let thrown = Thrown::at(exception, &mut state.memory);
            let message = &thrown.whole_message(&mut state.memory);
            state.text.resize(length, 0);
            state.memory.read(expected, &mut state.text);
            has_passed = should_panic != 0
                && (length == 0 || message.windows(length).any(|it| it == state.text));
            state
                .record
                .extend([record::TEST_OUTPUT, stream::STDERR].iter().chain(message).chain(b"\n"));
            state.send();
        }
        end(state, if has_passed { PASSED } else { FAILED })
    });
    ended.inspect(|()| pass_on(0));
    IS_TAKEN.store(false, Release);
}
