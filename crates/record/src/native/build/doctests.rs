//! Stands in for rustdoc, and makes a run of each doctest.
//!
//! Only rustdoc knows a doctest's name and outcome. It runs them one at a time and prints each name
//! first, here to a file. So that file's length tells a doctest's process which test it is.

#[allow(dead_code, unsafe_code, reason = "it is the probes' writer, and no site runs here")]
#[path = "../../../../../probes/shared/segment.rs"]
mod segment;

use std::env;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use runsayer_llvm::abi::{DOCTEST_LOG_VARIABLE, RUNTIME_VARIABLE};
use runsayer_trace::wire::format::{self as wire, Encode, record, stream};
use segment::Segment;
use tempfile::NamedTempFile;

use super::rust_back_end::BackEnd;
use super::rustc::LINK_TIME_SETTINGS;
use super::rustc_arguments::RustcArguments;
use super::{cannot_start, cargo, status};
use crate::error::{During, Result};

const TEST_ARGUMENT: &str = "--test-args";
/// With these the harness runs no test, or prints for a program to read.
const NOT_SPLIT: [&str; 7] =
    ["--list", "--help", "-h", "json", "junit", "--format=json", "--format=junit"];
const MODES: [&str; 3] = [" - should panic", " - compile fail", " - compile"];
const LONGEST_MESSAGE: usize = 32 << 10;

pub fn stand_in(given: &[OsString]) -> Result<ExitStatus> {
    let mut rustdoc = Command::new(cargo::RUSTDOC.users().unwrap_or("rustdoc".into()));
    let arguments = RustcArguments::parse(given);
    if !arguments.has("--test") || arguments.foreign_target().is_some() {
        return status(rustdoc.args(given));
    }
    let words = arguments.without_settings(&LINK_TIME_SETTINGS);
    let for_harness: Vec<_> =
        arguments.values(TEST_ARGUMENT).flat_map(str::split_whitespace).collect();
    let is_split = !for_harness.iter().any(|word| NOT_SPLIT.contains(word));
    let segment = segments_folder().filter(|_| is_split).and_then(|at| Segment::create(&at, 0));
    let Some(mut segment) = segment else { return status(rustdoc.args(words)) };

    rustdoc.args(in_turn(&words, &for_harness)).env_remove("RUST_TEST_NOCAPTURE");
    // The crate's generic functions are compiled with each doctest.
    let (rustc, folder) = (env::var_os("RUSTC"), env::var_os("CARGO_MANIFEST_DIR").map(Into::into));
    let rustc = rustc.unwrap_or("rustc".into());
    // If this rustc will not do, the crate's own build has said so.
    if let Ok(back_end) = BackEnd::of_crate(&rustc, &arguments, folder.as_ref()) {
        back_end.take_over(&mut rustdoc, &arguments)?;
    }
    let first_token = u64::from(std::process::id()) << 32;
    let mut report = Report::default();
    follow(rustdoc.env(wire::TEST_VARIABLE, first_token.to_string()), |printed| {
        report.read(printed).into_iter().for_each(|news| news.send(first_token, &mut segment));
    })
}

/// None unless a recorder wants a run for each test, and this is no part of one.
fn segments_folder() -> Option<PathBuf> {
    let is_wanted = env::var("RUNSAYER_OPTIONS").ok()?.split(' ').any(|option| option == "tests")
        && env::var_os(RUNTIME_VARIABLE).is_some()
        && env::var(wire::TEST_VARIABLE).ok().is_none_or(|token| token == "0");
    env::var_os(wire::FOLDER_VARIABLE).filter(|_| is_wanted).map(PathBuf::from)
}

/// rustdoc's arguments, with those that make its harness run one test at a time, and print only
/// names and outcomes until the end.
fn in_turn(words: &[OsString], for_harness: &[&str]) -> Vec<OsString> {
    let without_pairs = |words: Vec<OsString>, options: &[&str]| {
        let (mut words, mut kept) = (words.into_iter(), Vec::new());
        while let Some(word) = words.next() {
            let text = word.to_string_lossy();
            match options.iter().find_map(|option| text.strip_prefix(option)) {
                Some("") => _ = words.next(),
                Some(joined) if joined.starts_with('=') => {}
                _ => kept.push(word),
            }
        }
        kept
    };
    let given = for_harness.iter().filter(|word| !["--nocapture", "--no-capture"].contains(word));
    let given = without_pairs(given.map(OsString::from).collect(), &["--test-threads", "--format"]);
    let for_harness =
        ["--test-threads=1".into(), "--format=pretty".into()].into_iter().chain(given);
    let for_harness = for_harness.flat_map(|word| [TEST_ARGUMENT.into(), word]);
    without_pairs(words.to_vec(), &[TEST_ARGUMENT]).into_iter().chain(for_harness).collect()
}

/// Runs the command, and shows each piece of its output to `watch` before it passes that on.
fn follow(command: &mut Command, mut watch: impl FnMut(&[u8])) -> Result<ExitStatus> {
    let action = "follow rustdoc's output";
    let mut log = NamedTempFile::new().during(action)?;
    command.env(DOCTEST_LOG_VARIABLE, log.path()).stdout(log.reopen().during(action)?);
    let mut child = command.spawn().map_err(cannot_start(command))?;
    loop {
        let (ending, mut printed) = (child.try_wait().during(action)?, Vec::new());
        log.read_to_end(&mut printed).during(action)?;
        watch(&printed);
        let _ = io::stdout().write_all(&printed).and_then(|()| io::stdout().flush());
        match ending {
            Some(ending) => return Ok(ending),
            None => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Doctest {
    name: String,
    /// How much had been printed when it started.
    position: u64,
}

#[derive(Debug, PartialEq)]
enum News {
    Started(Doctest),
    Passed(Doctest),
    Ignored(Doctest),
    /// With rustdoc's message.
    Failed(Doctest, String),
}

impl News {
    /// A test that begins takes the place of the one before, which keeps its calls for later.
    fn send(&self, first_token: u64, segment: &mut Segment) {
        let (test, outcome) = match self {
            Self::Started(test) => (test, None),
            Self::Passed(test) => (test, Some(0)),
            Self::Failed(test, _) => (test, Some(1)),
            Self::Ignored(test) => (test, Some(2)),
        };
        let mut begin = vec![record::TEST_BEGIN];
        begin.varint(first_token + test.position);
        begin.sized(test.name.as_bytes());
        segment.write(&begin);
        if let Self::Failed(_, message) = self {
            let start = &message.as_bytes()[..message.len().min(LONGEST_MESSAGE)];
            segment.write(&[&[record::TEST_OUTPUT, stream::STDERR], start].concat());
        }
        if let Some(outcome) = outcome {
            segment.write(&[record::TEST_END, outcome]);
        }
    }
}

/// Reads what Rust's harness prints, as it comes.
#[derive(Default)]
struct Report {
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

impl Report {
    fn read(&mut self, printed: &[u8]) -> Vec<News> {
        let mut news = Vec::new();
        for &byte in printed {
            self.position += 1;
            if byte == b'\n' {
                let line = std::mem::take(&mut self.line);
                self.end_line(
                    &console::strip_ansi_codes(&String::from_utf8_lossy(&line)),
                    &mut news,
                );
                continue;
            }
            self.line.push(byte);
            if self.left > 0 && self.running.is_none() && self.line.ends_with(b" ... ") {
                let line = String::from_utf8_lossy(&self.line[..self.line.len() - " ... ".len()]);
                let Some(name) = line.strip_prefix("test ") else { continue };
                let name = MODES.iter().find_map(|mode| name.strip_suffix(mode)).unwrap_or(name);
                let test = Doctest { name: name.to_owned(), position: self.position };
                news.push(News::Started(self.running.insert(test).clone()));
                self.line.clear();
            }
        }
        news
    }

    fn end_line(&mut self, line: &str, news: &mut Vec<News>) {
        let heading = |(test, _): &(Doctest, _)| line == format!("---- {} stdout ----", test.name);
        if let Some(test) = self.running.take() {
            self.left -= 1;
            match line {
                "ok" => news.push(News::Passed(test)),
                _ if line.starts_with("ignored") => news.push(News::Ignored(test)),
                _ => self.failed.push((test, String::new())),
            }
        } else if line.starts_with("test result: ") {
            news.extend(self.failed.drain(..).map(|(test, message)| News::Failed(test, message)));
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
    use proptest::test_runner::RngSeed;

    use super::*;

    const PRINTED: &str = "\nrunning 2 tests\ntest a.rs - f (line 1) - should panic ... \
        \x1b[32mok\x1b[0m\ntest a.rs - (line 4) ... FAILED\n\nfailures:\n\n\
        ---- a.rs - (line 4) stdout ----\nrunning 1 test\ntest quoted ... ok\nfailures:\n    \
        a.rs - (line 4)\n\ntest result: FAILED. 1 passed\n";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn a_report_is_read_the_same_in_pieces_of_any_size(size in 1..PRINTED.len()) {
            let mut report = Report::default();
            let pieces = PRINTED.as_bytes().chunks(size);
            let news: Vec<_> = pieces.flat_map(|piece| report.read(piece)).collect();
            let [first, second] = [("a.rs - f (line 1)", 59), ("a.rs - (line 4)", 96)]
                .map(|(name, position)| Doctest { name: name.into(), position });
            let expected = [
                News::Started(first.clone()),
                News::Passed(first),
                News::Started(second.clone()),
                News::Failed(second, "running 1 test\ntest quoted ... ok\n".into()),
            ];
            prop_assert_eq!(news, expected);
        }
    }
}
