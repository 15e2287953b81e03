//! Stands in for ctest, and makes a run of each of its tests that no framework splits further.
//!
//! Only ctest knows such a test's name and outcome. It runs them one at a time and prints each name
//! first, here to a file, where the test's processes [look it up](runsayer_llvm::abi::ctest).

use std::env;
use std::ffi::OsString;
use std::process::{Command, ExitStatus};

use runsayer_llvm::abi::ctest::{LOG, VARIABLE, started_by};
use runsayer_wire::test_end::{FAILED, PASSED, SHARED, SKIPPED};
use tempfile::TempDir;

use super::arguments::starts_with_any;
use super::programs::{self, status};
use super::test_runner::{TestWriter, follow, listing};
use crate::error::{IoContext, Result};

pub const NAME: &str = "ctest";
/// Options that begin so have ctest do other work, which a listing would do too.
const OTHER_WORK: &str = "-S -D -M -T --script --dashboard --test-model --test-action \
    --build-and-test --launch --instrument";

pub fn stand_in(given: &[OsString]) -> Result<ExitStatus> {
    let program = programs::find(NAME.as_ref()).unwrap_or(NAME.into());
    let only_tests = !given.iter().any(|word| starts_with_any(OTHER_WORK, &word.to_string_lossy()));
    let has_whole_programs = || {
        let listed = listing(Command::new(&program).args(["-N", "-V"]).args(in_turn(given)));
        let mut commands = listed.lines().filter(|line| line.contains("Test command: "));
        commands.any(|command| !command.contains("--gtest_filter="))
    };
    let writer = TestWriter::open()
        .filter(|_| only_tests && env::var_os(VARIABLE).is_none() && has_whole_programs());
    let mut ctest = Command::new(&program);
    let Some(mut writer) = writer else { return status(ctest.args(given)) };

    let folder = TempDir::new().during("create a temporary folder")?;
    let mut place = OsString::from(format!("{}:", writer.first_token));
    place.push(folder.path());
    ctest.args(in_turn(given)).env(VARIABLE, place);
    let first_token = writer.first_token;
    let is_split =
        |position: u64| folder.path().join((first_token + position).to_string()).exists();
    let (mut report, mut begun) = (CtestOutput::default(), None);
    // Shared work that no test rests on is dropped.
    follow(&mut ctest, &folder.path().join(LOG), |printed| {
        for test in report.read(printed) {
            let outcome = if is_split(test.position) { SHARED } else { test.outcome };
            writer.begin(test.position, &test.name);
            writer.end(outcome, &test.message);
            begun = None;
        }
        // The recorder must know which test is running, in case it never ends.
        let running = report.running.as_ref().filter(|(.., position)| !is_split(*position));
        match running {
            Some((_, name, position)) if begun.replace(*position) != Some(*position) => {
                writer.begin(*position, name);
            }
            // To end the test itself would cut off the process that has split it.
            None if begun.take().is_some() => {
                writer.begin(0, NAME);
                writer.end(SHARED, "");
            }
            _ => {}
        }
    })
}

/// ctest's arguments, with those that make it run one test at a time and say which.
fn in_turn(given: &[OsString]) -> Vec<OsString> {
    let (mut words, mut kept) = (given.iter().peekable(), vec!["-j1".into()]);
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        if text == "-j" || text == "--parallel" {
            words.next_if(|count| count.to_string_lossy().parse::<u32>().is_ok());
        } else if !starts_with_any("-j --parallel= -Q --quiet", &text) {
            kept.push(word.clone());
        }
    }
    kept
}

#[derive(Debug, PartialEq)]
struct EndedTest {
    name: String,
    /// How much had been printed when it started.
    position: u64,
    outcome: u8,
    /// What ctest says of a failure.
    message: String,
}

/// Reads what ctest prints, as it comes.
#[derive(Default)]
struct CtestOutput {
    line: Vec<u8>,
    position: u64,
    /// Its number, name and position.
    running: Option<(u32, String, u64)>,
}

impl CtestOutput {
    fn read(&mut self, printed: &[u8]) -> Vec<EndedTest> {
        let mut ended = Vec::new();
        for piece in printed.split_inclusive(|&byte| byte == b'\n') {
            self.position += piece.len() as u64;
            self.line.extend(piece);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.line);
                match started_by(&line) {
                    Some((number, name)) => {
                        self.running = Some((number, name.to_owned(), self.position));
                    }
                    None => ended.extend(self.ended_by(&String::from_utf8_lossy(&line))),
                }
            }
        }
        ended
    }

    /// Such a line is like ` 2/19 Test  #2: parse ......***Failed    0.01 sec`.
    fn ended_by(&mut self, line: &str) -> Option<EndedTest> {
        let line = console::strip_ansi_codes(line);
        let (start, rest) = line.split_once(": ")?;
        let (progress, ended) = start.split_once("Test ")?;
        progress.bytes().all(|byte| b"0123456789/ ".contains(&byte)).then_some(())?;
        let ended: u32 = ended.trim().strip_prefix('#')?.parse().ok()?;
        let (_, name, position) = self.running.take_if(|(number, ..)| *number == ended)?;
        let said = rest.strip_prefix(name.as_str()).unwrap_or(rest);
        let said = said.trim_start_matches([' ', '.']).trim_end();
        let timed = said.strip_suffix(" sec").and_then(|said| said.rsplit_once(' '));
        let said = timed.map_or(said, |(said, _)| said.trim_end());
        let (outcome, message) = match said.split_once("***") {
            None => (PASSED, ""),
            Some((_, "Skipped" | "Not Run (Disabled)")) => (SKIPPED, ""),
            Some(_) => (FAILED, said.trim_start_matches('*')),
        };
        Some(EndedTest { name, position, outcome, message: message.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use runsayer_llvm::abi::ctest::latest_start;

    use super::*;

    const PRINTED: &str = "Test project /b\n      Start  1: a ***\n\
        1:     Start 7: inner\n1: 1/1 Test #1: inner ...***Failed 0.00 sec\n \
        1/12 Test  #1: a *** ....   Passed    0.00 sec\n      Start 10: b\n \
        2/12 Test #10: b ........\x1b[0;31m***Timeout   1.50 sec\x1b[0m\n      Start 11: c\n      \
        Test #11: c ........***Not Run (Disabled)   0.00 sec\n";

    proptest! {
        #[test]
        fn a_report_is_read_the_same_in_pieces_of_any_size(size in 1..PRINTED.len()) {
            let mut report = CtestOutput::default();
            let pieces = PRINTED.as_bytes().chunks(size);
            let ended: Vec<_> = pieces.flat_map(|piece| report.read(piece)).collect();
            let expected = [
                ("a ***", " 1/12", PASSED, ""),
                ("b", " 2/12", FAILED, "Timeout"),
                ("c", "Test #11", SKIPPED, ""),
            ]
            .map(|(name, ending, outcome, message)| {
                let so_far = &PRINTED.as_bytes()[..PRINTED.find(ending).unwrap()];
                let position = latest_start(so_far).unwrap();
                EndedTest { name: name.into(), position, outcome, message: message.into() }
            });
            prop_assert_eq!(ended, expected);
        }
    }
}
