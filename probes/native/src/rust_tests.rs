//! Makes a run of each test of Rust's harness, or of a whole test program that has none.

use std::env;
use std::ffi::c_int;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

use runsayer_wire::test_end::{FAILED, PASSED, SKIPPED};
use runsayer_wire::{SendRecords, stream};

use crate::exception::Exception;
use crate::{state, test_runs};

/// The first word of a `Result<(), String>` that is `Ok`.
const OK: u64 = 1 << 63;
/// With these the harness runs no test, or runs the ignored ones.
const NONE_IGNORED: [&str; 5] = ["--list", "--help", "-h", "--ignored", "--include-ignored"];
const WITH_A_VALUE: [&str; 6] =
    ["--color", "--format", "--logfile", "--shuffle-seed", "--test-threads", "-Z"];

/// Rust's tests take turns, since threads that they start could not be told apart.
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    safe fn on_exit(handler: extern "C" fn(c_int, usize), argument: usize) -> c_int;
}

/// None unless a run is wanted for each test.
fn read_name(start: usize, length: usize) -> Option<Vec<u8>> {
    state::with(|state| {
        let mut name = Vec::new();
        state.splits_tests.then_some(())?;
        state.memory.forget(0..0, true);
        state.memory.text(start, length, &mut name).map(|()| name)
    })
}

pub extern "C" fn begin(name: usize, length: usize) {
    read_name(name, length).inspect(|name| begin_in_turn(name));
}

fn begin_in_turn(name: &[u8]) {
    while IS_TAKEN.swap(true, Acquire) {
        std::thread::sleep(Duration::from_micros(200));
    }
    test_runs::begin(name);
}

pub extern "C" fn end(
    result: usize,
    exception: usize,
    should_panic: usize,
    expected: usize,
    length: usize,
) {
    let ended = state::with(|state| {
        state.is_in_own_test().then_some(())?;
        state.memory.forget(0..0, true);
        // No string has such a capacity. Which one stands for `Ok` depends on the version of rustc.
        let mut has_passed = should_panic == 0 && state.memory.word(result) >= Some(OK);
        if exception != 0 {
            let thrown = Exception::at(exception, &mut state.memory);
            let message = &thrown.whole_message(&mut state.memory);
            state.text.resize(length, 0);
            state.memory.read(expected, &mut state.text);
            has_passed = should_panic != 0
                && (length == 0 || message.windows(length).any(|part| part == state.text));
            state.send_stream(stream::STDERR, message);
            state.send_stream(stream::STDERR, b"\n");
        }
        test_runs::end(state, if has_passed { PASSED } else { FAILED })
    });
    ended.inspect(|()| test_runs::export_token(0));
    IS_TAKEN.store(false, Release);
}

/// The program's exit status is the outcome of its one test.
pub extern "C" fn begin_program(name: usize, length: usize) {
    extern "C" fn end_program(status: c_int, _: usize) {
        let result = if status == 0 { OK } else { 0 };
        end((&raw const result).expose_provenance(), 0, 0, 0, 0);
    }
    let runs = |_: &Vec<u8>| env::args_os().all(|word| word != "--list");
    let Some(mut name) = read_name(name, length).filter(runs) else { return };
    // nextest starts such a program once for each test that it lists.
    if let Ok(test) = env::var("NEXTEST_TEST_NAME") {
        name.extend([b"::", test.as_bytes()].concat());
    }
    begin_in_turn(&name);
    on_exit(end_program, 0);
}

/// Makes a skipped run of an `#[ignore]`d test, if the harness will report it. The harness's name
/// for it is the last `own_length` bytes of the run's.
pub extern "C" fn ignore(name: usize, length: usize, own_length: usize) {
    let Some(name) = read_name(name, length) else { return };
    let name = String::from_utf8_lossy(&name);
    if name.get(name.len().saturating_sub(own_length)..).is_some_and(is_reported) {
        test_runs::begin(name.as_bytes());
        test_runs::finish(SKIPPED);
    }
}

fn is_reported(test: &str) -> bool {
    let mut words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let (mut wanted, mut unwanted, mut is_exact) = (Vec::new(), Vec::new(), false);
    while let Some(word) = words.next() {
        match word.as_str() {
            "--exact" => is_exact = true,
            "--skip" => unwanted.extend(words.next()),
            option if NONE_IGNORED.contains(&option) => return false,
            option if WITH_A_VALUE.contains(&option) => _ = words.next(),
            option if option.starts_with('-') => {
                unwanted.extend(option.strip_prefix("--skip=").map(str::to_owned));
            }
            _ => wanted.push(word),
        }
    }
    let fits = |filter: &String| if is_exact { test == filter } else { test.contains(filter) };
    (wanted.is_empty() || wanted.iter().any(fits)) && !unwanted.iter().any(fits)
}
