//! Stands in for rustdoc, and makes a run of each doctest.
//!
//! Only rustdoc knows a doctest's name and outcome. It runs them one at a time and prints each name
//! first, here to a file. So that file's length tells a doctest's process which test it is.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitStatus};

use runsayer_llvm::abi::DOCTEST_LOG_VARIABLE;
use runsayer_wire::TEST_VARIABLE;
use runsayer_wire::test_end::{FAILED, PASSED, SKIPPED};
use tempfile::NamedTempFile;

use super::cargo;
use super::programs::status;
use super::rust_crate::RustcArguments;
use super::rustc::{BackEnd, LINK_TIME_SETTINGS};
use super::test_runner::{TestWriter, follow, listing, without_options};
use crate::error::{IoContext, Result};

const TEST_ARGUMENT: &str = "--test-args";
/// With these the harness runs no test, or prints for a program to read.
const NOT_SPLIT: [&str; 7] =
    ["--list", "--help", "-h", "json", "junit", "--format=json", "--format=junit"];
const MODES: [&str; 3] = [" - should panic", " - compile fail", " - compile"];

pub fn stand_in(given: &[OsString]) -> Result<ExitStatus> {
    let program = cargo::RUSTDOC.users().unwrap_or("rustdoc".into());
    let mut rustdoc = Command::new(&program);
    let arguments = RustcArguments::parse(given);
    if !arguments.has("--test") || arguments.foreign_target().is_some() {
        return status(rustdoc.args(given));
    }
    let words = arguments.without_settings(&LINK_TIME_SETTINGS);
    let for_harness: Vec<_> =
        arguments.values(TEST_ARGUMENT).flat_map(str::split_whitespace).collect();
    let is_split = !for_harness.iter().any(|word| NOT_SPLIT.contains(word));
    let writer = is_split.then(TestWriter::open).flatten();
    let Some(mut writer) = writer else { return status(rustdoc.args(words)) };

    // A filter must not change the name of a test that it lets through.
    let unfiltered = without_options(words.clone(), &[TEST_ARGUMENT]);
    let listed = listing(Command::new(&program).args(unfiltered).args([TEST_ARGUMENT, "--list"]));
    let names = DoctestNames::of(&listed);
    rustdoc.args(in_turn(&words, &for_harness)).env_remove("RUST_TEST_NOCAPTURE");
    // The crate's generic functions are compiled with each doctest.
    let (rustc, folder) = (env::var_os("RUSTC"), env::var_os("CARGO_MANIFEST_DIR").map(Into::into));
    let rustc = rustc.unwrap_or("rustc".into());
    // If this rustc will not do, the crate's own build has said so.
    if let Ok(back_end) = BackEnd::of_crate(&rustc, &arguments, folder.as_ref()) {
        back_end.take_over(&mut rustdoc, &arguments)?;
    }
    let log = NamedTempFile::new().during("create a temporary file")?;
    rustdoc.env(TEST_VARIABLE, writer.first_token.to_string());
    rustdoc.env(DOCTEST_LOG_VARIABLE, log.path());
    let mut report = HarnessOutput::default();
    follow(&mut rustdoc, log.path(), |printed| {
        for (test, ending) in report.read(printed) {
            writer.begin(test.position, &names.name(&test.name));
            ending.into_iter().for_each(|(outcome, message)| writer.end(outcome, &message));
        }
    })
}

/// rustdoc's arguments, with those that make its harness run one test at a time, and print only
/// names and outcomes until the end.
fn in_turn(words: &[OsString], for_harness: &[&str]) -> Vec<OsString> {
    let given = for_harness.iter().filter(|word| !["--nocapture", "--no-capture"].contains(word));
    let given =
        without_options(given.map(OsString::from).collect(), &["--test-threads", "--format"]);
    let for_harness =
        ["--test-threads=1".into(), "--format=pretty".into()].into_iter().chain(given);
    let for_harness = for_harness.flat_map(|word| [TEST_ARGUMENT.into(), word]);
    without_options(words.to_vec(), &[TEST_ARGUMENT]).into_iter().chain(for_harness).collect()
}

/// Names that last when lines are added above a doctest: its file and item, and which of that
/// item's doctests it is.
struct DoctestNames(BTreeMap<String, BTreeSet<u32>>);

impl DoctestNames {
    fn of(listed: &str) -> Self {
        let mut lines_by_item = BTreeMap::<_, BTreeSet<_>>::new();
        let tests = listed.lines().filter_map(|line| line.strip_suffix(": test"));
        for (item, line) in tests.filter_map(item_and_line) {
            lines_by_item.entry(item).or_default().insert(line);
        }
        Self(lines_by_item)
    }

    fn name(&self, test: &str) -> String {
        let named = item_and_line(test).and_then(|(item, line)| {
            let lines = self.0.get(&item).filter(|lines| lines.contains(&line))?;
            Some(match lines.range(..line).count() {
                0 => item,
                earlier => format!("{item} ({})", earlier + 1),
            })
        });
        named.unwrap_or_else(|| test.to_owned())
    }
}

/// rustdoc's name is `FILE - ITEM (line N)`, and has no item for the crate's own documentation.
fn item_and_line(test: &str) -> Option<(String, u32)> {
    let (item, line) = test.strip_suffix(')')?.rsplit_once(" (line ")?;
    let item = if item.ends_with(" -") { format!("{item} crate") } else { item.to_owned() };
    Some((item, line.parse().ok()?))
}

#[derive(Clone, Debug, PartialEq)]
struct Doctest {
    name: String,
    /// How much had been printed when it started.
    position: u64,
}

/// A test has started, or with an outcome and rustdoc's message it has ended.
type DoctestEvent = (Doctest, Option<(u8, String)>);

/// Reads what Rust's harness prints, as it comes.
#[derive(Default)]
struct HarnessOutput {
    line: Vec<u8>,
    position: u64,
    /// How many tests of this batch have yet to end.
    left: usize,
    running: Option<Doctest>,
    /// Their messages come after the batch.
    failed: Vec<(Doctest, String)>,
    /// Which of those is being printed.
    quoted: Option<usize>,
}

impl HarnessOutput {
    fn read(&mut self, printed: &[u8]) -> Vec<DoctestEvent> {
        let mut events = Vec::new();
        for &byte in printed {
            self.position += 1;
            if byte == b'\n' {
                let line = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
                self.end_line(&console::strip_ansi_codes(&line), &mut events);
                continue;
            }
            self.line.push(byte);
            if self.left > 0 && self.running.is_none() && self.line.ends_with(b" ... ") {
                let line = String::from_utf8_lossy(&self.line[..self.line.len() - " ... ".len()]);
                let Some(name) = line.strip_prefix("test ") else { continue };
                let name = MODES.iter().find_map(|mode| name.strip_suffix(mode)).unwrap_or(name);
                let test = Doctest { name: name.to_owned(), position: self.position };
                events.push((self.running.insert(test).clone(), None));
                self.line.clear();
            }
        }
        events
    }

    fn end_line(&mut self, line: &str, events: &mut Vec<DoctestEvent>) {
        let heading = |(test, _): &(Doctest, _)| line == format!("---- {} stdout ----", test.name);
        if let Some(test) = self.running.take() {
            self.left -= 1;
            match line {
                "ok" => events.push((test, Some((PASSED, String::new())))),
                _ if line.starts_with("ignored") => events.push((test, Some((SKIPPED, "".into())))),
                _ => self.failed.push((test, String::new())),
            }
        } else if line.starts_with("test result: ") {
            events.extend(self.failed.drain(..).map(|(test, said)| (test, Some((FAILED, said)))));
            (self.left, self.quoted) = (0, None);
        } else if let Some(at) = self.failed.iter().position(heading) {
            self.quoted = Some(at);
        } else if line == "failures:" {
            self.quoted = None;
        } else if let Some(at) = self.quoted {
            self.failed[at].1.extend([line, "\n"]);
        } else if let Some(rest) = line.strip_prefix("running ") {
            self.left = rest.split(' ').next().and_then(|count| count.parse().ok()).unwrap_or(0);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PRINTED: &str = "\nrunning 2 tests\ntest a.rs - f (line 1) - should panic ... \
        \x1b[32mok\x1b[0m\ntest a.rs - (line 4) ... FAILED\n\nfailures:\n\n\
        ---- a.rs - (line 4) stdout ----\nrunning 1 test\ntest quoted ... ok\nfailures:\n    \
        a.rs - (line 4)\n\ntest result: FAILED. 1 passed\n";

    proptest! {
        #[test]
        fn a_report_is_read_the_same_in_pieces_of_any_size(size in 1..PRINTED.len()) {
            let mut report = HarnessOutput::default();
            let pieces = PRINTED.as_bytes().chunks(size);
            let events: Vec<_> = pieces.flat_map(|piece| report.read(piece)).collect();
            let [first, second] = [("a.rs - f (line 1)", 59), ("a.rs - (line 4)", 96)]
                .map(|(name, position)| Doctest { name: name.into(), position });
            let expected = [
                (first.clone(), None), (first, Some((PASSED, String::new()))), (second.clone(), None), (second, Some((FAILED, "running 1 test\ntest quoted ... ok\n".into()))),
            ];
            prop_assert_eq!(events, expected);
        }
    }
}
