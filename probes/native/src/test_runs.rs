//! Begins and ends the run of each test, whatever its framework.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use runsayer_wire::test_end::FAILED;
use runsayer_wire::{SendRecords, TEST_VARIABLE, stream};

use crate::ctest::CtestTest;
use crate::stack::CallStack;
use crate::state::{self, ProcessState};
use crate::system;

/// How many traced calls, such as that of `main`, were under way when the test began.
static CALLS_AROUND: AtomicUsize = AtomicUsize::new(0);

pub fn begin(name: &[u8]) {
    CallStack::own().inspect(|stack| stack.pauses.set(0));
    CALLS_AROUND.store(CallStack::own().map_or(0, CallStack::depth), Release);
    let token = state::with(|state| {
        state.splits_tests.then_some(())?;
        state.ctest.take().into_iter().for_each(CtestTest::mark_as_split);
        // A test that ran others has had no end.
        end(state, FAILED);
        state.tests += 1;
        let token = u64::from(std::process::id()) << 32 | state.tests;
        state.send_test_begin(token, name);
        state.start_afresh();
        state.test = token;
        Some(token)
    });
    token.into_iter().for_each(export_token);
}

/// The processes that a test starts belong to it.
pub fn export_token(token: u64) {
    system::set_variable(TEST_VARIABLE, token.to_string());
}

pub fn end(state: &mut ProcessState, outcome: u8) -> Option<()> {
    state.is_in_own_test().then_some(())?;
    state.send_test_end(outcome);
    state.start_afresh();
    state.test = 0;
    Some(())
}

/// Outside a test, the program's own `assert_eq!` is just part of what it does.
pub extern "C" fn pause(has_begun: usize) {
    let Some(stack) = CallStack::own() else { return };
    if has_begun == 0 {
        stack.pauses.set(stack.pauses.get().saturating_sub(1));
    } else if state::with(|state| Some(state.test != 0)) == Some(true) {
        stack.pauses.set(stack.pauses.get() + 1);
    }
}

pub fn send_line(stream: u8, line: &str) {
    let line = format!("{line}\n");
    state::with(|state| state.is_in_own_test().then(|| state.send_stream(stream, line.as_bytes())));
}

/// An alias without a class fits any class.
pub fn add_alias(class: &str, name: &str) {
    let [class, name] = [class, name].map(|text| text.replace(['\t', '\n', '\r'], " "));
    send_line(stream::ALIASES, &format!("{class}\t{name}"));
}

/// Ends the test's calls that never returned, and then the test.
pub fn finish(outcome: u8) {
    CallStack::own().inspect(|stack| stack.unwind_to(CALLS_AROUND.load(Acquire)));
    state::with(|state| end(state, outcome)).inspect(|()| export_token(0));
}
