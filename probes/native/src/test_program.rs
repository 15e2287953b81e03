//! Makes one run of a Rust test program that has no harness. Its exit status is its outcome.

use std::env;
use std::ffi::c_int;

use crate::{state, tests};

/// The first word of the `Result` that a test which passes gives.
const OK: u64 = 1 << 63;

unsafe extern "C" {
    safe fn on_exit(handler: extern "C" fn(c_int, usize), argument: usize) -> c_int;
}

pub extern "C" fn begin(name: usize, length: usize) {
    let mut text = Vec::new();
    let is_wanted = state::with(|state| {
        (state.splits_tests && env::args_os().all(|word| word != "--list")).then_some(())?;
        state.memory.text(name, length, &mut text)
    });
    if is_wanted.is_some() {
        // nextest starts such a program once for each test that it lists.
        if let Ok(test) = env::var("NEXTEST_TEST_NAME") {
            text.extend([b"::", test.as_bytes()].concat());
        }
        tests::begin_rust_test(text.as_ptr().expose_provenance(), text.len());
        on_exit(end, 0);
    }
}

extern "C" fn end(status: c_int, _: usize) {
    let result = if status == 0 { OK } else { 0 };
    tests::end_rust_test((&raw const result).expose_provenance(), 0, 0, 0, 0);
}
