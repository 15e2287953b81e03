//! What a run showed the world: the thing that a label judges.

use std::borrow::Cow;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::Digest;

/// Never stderr: logs and warnings are not results.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Behaviour {
    pub stdout: Output,
    /// The `{out}` file, if the program wrote one. Beside a result, that result's types.
    pub file: Option<Output>,
    /// What the function of `--call` returned or raised, as JSON.
    pub result: Option<Output>,
    pub exit: Exit,
}

impl Behaviour {
    /// The main one: a function's result, else the `{out}` file, else stdout.
    pub fn output(&self) -> &Output {
        self.result.as_ref().or(self.file.as_ref()).unwrap_or(&self.stdout)
    }

    /// The `{out}` file.
    pub fn written_file(&self) -> Option<&Output> {
        self.file.as_ref().filter(|_| self.result.is_none())
    }

    /// Only two versions of a function are compared by these, and labels do not depend on them.
    pub fn result_types(&self) -> Option<&Output> {
        self.file.as_ref().filter(|_| self.result.is_some())
    }

    /// The main one first.
    pub fn outputs_mut(&mut self) -> impl Iterator<Item = &mut Output> {
        self.result.iter_mut().chain(&mut self.file).chain([&mut self.stdout])
    }

    pub fn abridged(&self) -> Self {
        let [file, result] =
            [&self.file, &self.result].map(|output| output.as_ref().map(Output::abridged));
        Self { stdout: self.stdout.abridged(), file, result, exit: self.exit }
    }

    /// Equal for identical behaviours. Use [`crate::Comparison`] to ask whether two count as the
    /// same.
    pub fn digest(&self) -> Digest {
        let output = |output: Option<&Output>| output.map(|output| output.digest.to_string());
        let exit = match self.exit {
            Exit::Code(code) => format!("code {code}"),
            Exit::Signal(signal) => format!("signal {signal}"),
            Exit::TimedOut => "timed out".to_owned(),
            Exit::Interrupted => "interrupted".to_owned(),
            Exit::Test(outcome) => format!("test {}", outcome as u8),
        };
        let outputs = [Some(&self.stdout), self.written_file(), self.result.as_ref()];
        Digest::of_parts(outputs.map(|part| output(part).unwrap_or_default()).iter().chain([&exit]))
    }
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
    /// The user stopped the recording.
    Interrupted,
    /// The run is a test. This is the framework's verdict, so it must never become a fact.
    Test(TestOutcome),
}

impl Exit {
    /// Whether the run ended in an error of any kind, a failed test included.
    pub fn is_crash(self) -> bool {
        !matches!(self, Self::Code(0) | Self::Test(TestOutcome::Passed | TestOutcome::Skipped))
    }

    /// Whether a process ended when it chose to. A JVM or a shell that gets SIGHUP, SIGINT or
    /// SIGTERM exits with 128 plus the signal.
    pub fn is_its_own(self) -> bool {
        matches!(self, Self::Code(code) if ![129, 130, 143].contains(&code))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TestOutcome {
    Passed,
    Failed,
    /// Skipped, or failed as expected: the framework passed no judgement.
    Skipped,
    /// Its process died during the test.
    Crashed,
}

/// The start of a stream or file, with the length and digest of the whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    pub start: Vec<u8>,
    pub length: u64,
    pub digest: Digest,
}

impl Output {
    /// The most bytes that are kept whole, to be compared.
    pub const WHOLE_LIMIT: usize = 64 << 20;
    /// The most bytes that are shown and learned from, and that are kept of an output that is not
    /// whole.
    pub const LIMIT: usize = 1 << 20;

    pub fn of(bytes: &[u8]) -> Self {
        let kept = if bytes.len() > Self::WHOLE_LIMIT { &bytes[..Self::LIMIT] } else { bytes };
        Self { start: kept.to_vec(), length: bytes.len() as u64, digest: Digest::of(bytes) }
    }

    /// Cut to [`Self::LIMIT`].
    pub fn abridged(&self) -> Self {
        Self { start: self.start[..self.start.len().min(Self::LIMIT)].to_vec(), ..*self }
    }

    /// With each `old` replaced. One that was cut keeps its digest, since its end is not known.
    pub fn replacing(self, old: &[u8], new: &[u8]) -> Self {
        if self.start.find(old).is_none() {
            return self;
        }
        let start = self.start.replace(old, new);
        if self.is_cut() {
            let length = self.length + start.len() as u64 - self.start.len() as u64;
            Self { start, length, ..self }.abridged()
        } else {
            Self::of(&start)
        }
    }

    pub fn is_cut(&self) -> bool {
        (self.start.len() as u64) < self.length
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.start)
    }
}

impl Default for Output {
    fn default() -> Self {
        Self::of(b"")
    }
}
