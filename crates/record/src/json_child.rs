//! A process that answers each line of JSON with another, within a time limit.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use serde::Serialize;
use serde_json::Value as Json;
use tempfile::TempDir;
use tracing::debug;

use crate::access_control::AccessControl;
use crate::confinement::Sandbox;
use crate::error::{IoContext, Result};
use crate::process::wait_for;

const TICK: Duration = Duration::from_millis(50);
const STDERR: &str = "stderr";

/// A child process that runs code of the user's, which is not recorded.
pub struct JsonChild {
    process: process::Child,
    answers: BufReader<ChildStdout>,
    scratch: TempDir,
    oversight: AccessControl,
}

/// Why there was no answer. The child is of no use after that.
#[derive(Debug)]
pub enum NoAnswer {
    TimedOut,
    /// With the last thing that it said, or else how it ended.
    Ended(String),
    Interrupted,
}

impl JsonChild {
    /// It works in an empty folder, which goes when it does.
    /// It is confined if there is a `protected` file or folder that it must not change.
    pub fn start(mut command: Command, protected: Option<&Path>) -> Result<Self> {
        let scratch = tempfile::tempdir().during("create a temporary folder")?;
        let folder = scratch.path().join("work");
        let stderr =
            fs::create_dir(&folder).and_then(|()| File::create(scratch.path().join(STDERR)));
        command.current_dir(folder).process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(stderr.during("create a temporary file")?);
        let confined = |protected: &Path| {
            let folders = [protected.parent().unwrap_or(protected), Path::new(".")];
            Sandbox::new(&folders, &[scratch.path()]).map(AccessControl::Confined)
        };
        let oversight = protected.map_or(Ok(AccessControl::None), confined)?;
        let mut process = oversight.spawn(&mut command)?;
        let (program, is_confined) = (command.get_program().display(), protected.is_some());
        debug!(%program, is_confined, "started a child to call functions in");
        let answers = process.stdout.take().expect("it is piped");
        let unblocked = rustix::io::ioctl_fionbio(&answers, true);
        let child = Self { process, answers: BufReader::new(answers), scratch, oversight };
        unblocked.during("read from a child process").map(|()| child)
    }

    /// What confinement has kept it from doing since the last call.
    pub fn take_refusal(&self) -> Option<String> {
        self.oversight.take_refusal(false)
    }

    /// Sends one line, and waits for the next.
    pub fn ask(
        &mut self,
        request: &impl Serialize,
        timeout: Duration,
        stop: &AtomicBool,
    ) -> Result<Json, NoAnswer> {
        let line = serde_json::to_string(request).expect("it is plain data") + "\n";
        let requests = self.process.stdin.as_mut().expect("it is piped");
        // If it has gone, listening finds that out.
        let _ = requests.write_all(line.as_bytes());
        self.listen(timeout, stop)
    }

    /// Waits for its next line.
    pub fn listen(&mut self, timeout: Duration, stop: &AtomicBool) -> Result<Json, NoAnswer> {
        let (since, mut line) = (Instant::now(), Vec::new());
        loop {
            if stop.load(Ordering::Relaxed) {
                return Err(NoAnswer::Interrupted);
            }
            wait_for([self.answers.get_ref().as_fd()].into_iter(), TICK.min(timeout));
            if self.answers.read_until(b'\n', &mut line).is_ok() {
                return serde_json::from_slice(&line).map_err(|_| self.ending());
            }
            if since.elapsed() >= timeout {
                return Err(NoAnswer::TimedOut);
            }
        }
    }

    fn ending(&mut self) -> NoAnswer {
        let status = self.end();
        let stderr = fs::read(self.scratch.path().join(STDERR)).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        let last = stderr.lines().rfind(|line| line.starts_with(char::is_alphabetic));
        NoAnswer::Ended(last.map_or(status, |line| line.chars().take(200).collect()))
    }

    /// Whatever it has started ends with it.
    fn end(&mut self) -> String {
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        self.process.wait().map_or_else(|cause| cause.to_string(), |status| status.to_string())
    }
}

impl Drop for JsonChild {
    fn drop(&mut self) {
        self.end();
    }
}
