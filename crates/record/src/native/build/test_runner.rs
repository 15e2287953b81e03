//! What the stand-ins share that make runs of tests by what a test runner prints.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use runsayer_llvm::abi::RUNTIME_VARIABLE;
use runsayer_wire::{self as wire, Encode, SegmentWriter, record, stream};

use crate::error::{IoContext, Result, cannot_start};

const LONGEST_MESSAGE: usize = 32 << 10;

/// Tells the recorder of tests, whose processes it knows by their tokens.
pub struct TestWriter {
    segment: SegmentWriter,
    pub first_token: u64,
}

impl TestWriter {
    /// None unless a recorder wants a run for each test, and this is no part of one.
    pub fn open() -> Option<Self> {
        let options = env::var(wire::OPTIONS_VARIABLE).ok()?;
        let is_wanted = options.split(' ').any(|option| option == wire::option::TESTS)
            && env::var_os(RUNTIME_VARIABLE).is_some()
            && env::var(wire::TEST_VARIABLE).ok().is_none_or(|token| token == "0");
        let folder = env::var_os(wire::FOLDER_VARIABLE).filter(|_| is_wanted)?;
        let segment = SegmentWriter::create(folder.as_ref(), 0)?;
        Some(Self { segment, first_token: u64::from(std::process::id()) << 32 })
    }

    /// It takes the place of the test before, which keeps its calls for when it begins again.
    pub fn begin(&mut self, position: u64, name: &str) {
        let mut begin = vec![record::TEST_BEGIN];
        begin.varint(self.first_token + position);
        begin.sized(name.as_bytes());
        self.segment.write(&begin);
    }

    pub fn end(&mut self, outcome: u8, message: &str) {
        if !message.is_empty() {
            let start = &message.as_bytes()[..message.len().min(LONGEST_MESSAGE)];
            self.segment.write(&[&[record::TEST_OUTPUT, stream::STDERR], start].concat());
        }
        self.segment.write(&[record::TEST_END, outcome]);
    }
}

/// The words less these options, each of which has a value.
pub fn without_options(words: Vec<OsString>, options: &[&str]) -> Vec<OsString> {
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
}

/// What a command prints that lists tests. It is no part of any run.
pub fn listing(command: &mut Command) -> String {
    let output = command.env_remove(RUNTIME_VARIABLE).stdin(Stdio::null()).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}

/// Runs the command with its output in the file `log`, and shows each piece of that to `watch`
/// before it passes it on.
pub fn follow(
    command: &mut Command,
    log: &Path,
    mut watch: impl FnMut(&[u8]),
) -> Result<ExitStatus> {
    let action = "follow the output of the tests";
    command.stdout(File::create(log).during(action)?);
    let mut log = File::open(log).during(action)?;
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
