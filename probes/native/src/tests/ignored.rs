//! Makes a skipped run of each `#[ignore]`d test that Rust's harness will report.

use std::env;

use super::{SKIPPED, begin_named, finish};
use crate::state;

/// With these the harness runs no test, or runs the ignored ones.
const NONE_IGNORED: [&str; 5] = ["--list", "--help", "-h", "--ignored", "--include-ignored"];
const WITH_A_VALUE: [&str; 6] =
    ["--color", "--format", "--logfile", "--shuffle-seed", "--test-threads", "-Z"];

/// The harness's name for the test is the last `own_length` bytes of the run's.
pub extern "C" fn ignore_rust_test(name: usize, length: usize, own_length: usize) {
    let mut text = Vec::new();
    let read = state::with(|state| {
        state.splits_tests.then_some(())?;
        state.memory.text(name, length, &mut text)
    });
    let name = String::from_utf8_lossy(&text);
    let own = name.get(name.len().saturating_sub(own_length)..);
    if read.and(own).is_some_and(is_reported) {
        begin_named(&name);
        finish(SKIPPED);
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
