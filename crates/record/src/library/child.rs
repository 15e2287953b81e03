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
use serde_json::Value as Json;
use tempfile::TempDir;

use crate::access_control::AccessControl;
use crate::confinement::Sandbox;
use crate::error::{During, Result};
use crate::process::wait_for;

const TICK: Duration = Duration::from_millis(50);
const STDERR: &str = "stderr";

pub struct Child {
    process: process::Child,
    answers: BufReader<ChildStdout>,
    scratch: TempDir,
    oversight: AccessControl,
}

/// Why there was no answer. The child is of no use after that.
#[derive(Debug)]
pub enum Silence {
    Late,
    /// With the last thing that it said, or else how it ended.
    Ended(String),
    Interrupted,
}

impl Child {
    /// It works in an empty folder, which goes when it does.
    /// It is confined if there is a library that it must not change.
    pub(super) fn start(mut command: Command, library: Option<&Path>) -> Result<Self> {
        let scratch = tempfile::tempdir().during("create a temporary folder")?;
        let folder = scratch.path().join("work");
        let stderr =
            fs::create_dir(&folder).and_then(|()| File::create(scratch.path().join(STDERR)));
        command.current_dir(folder).process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(stderr.during("create a temporary file")?);
        let confined = |library: &Path| {
            let folders = [library.parent().unwrap_or(library), Path::new(".")];
            Sandbox::new(&folders, &[scratch.path()]).map(AccessControl::Confined)
        };
        let oversight = library.map_or(Ok(AccessControl::None), confined)?;
        let mut process = oversight.spawn(&mut command)?;
        let answers = process.stdout.take().expect("it is piped");
        let unblocked = rustix::io::ioctl_fionbio(&answers, true);
        let child = Self { process, answers: BufReader::new(answers), scratch, oversight };
        unblocked.during("read from a child process").map(|()| child)
    }

    /// What confinement has kept it from doing since the last call.
    pub fn take_refusal(&self) -> Option<String> {
        self.oversight.take_refusal(false)
    }

    pub fn ask(&mut self, request: &Json, patience: Duration, stop: &AtomicBool) -> Answer {
        let requests = self.process.stdin.as_mut().expect("it is piped");
        // If it has gone, listening finds that out.
        let _ = requests.write_all(format!("{request}\n").as_bytes());
        self.listen(patience, stop)
    }

    pub fn listen(&mut self, patience: Duration, stop: &AtomicBool) -> Answer {
        let (since, mut line) = (Instant::now(), Vec::new());
        loop {
            if stop.load(Ordering::Relaxed) {
                return Err(Silence::Interrupted);
            }
            wait_for([self.answers.get_ref().as_fd()].into_iter(), TICK.min(patience));
            if self.answers.read_until(b'\n', &mut line).is_ok() {
                return serde_json::from_slice(&line).map_err(|_| self.ending());
            }
            if since.elapsed() >= patience {
                return Err(Silence::Late);
            }
        }
    }

    fn ending(&mut self) -> Silence {
        let status = self.end();
        let stderr = fs::read(self.scratch.path().join(STDERR)).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        let last = stderr.lines().rfind(|line| line.starts_with(char::is_alphabetic));
        Silence::Ended(last.map_or(status, |line| line.chars().take(200).collect()))
    }

    /// Whatever it has started ends with it.
    fn end(&mut self) -> String {
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        self.process.wait().map_or_else(|cause| cause.to_string(), |status| status.to_string())
    }
}

pub type Answer = std::result::Result<Json, Silence>;

impl Drop for Child {
    fn drop(&mut self) {
        self.end();
    }
}
