//! A running program, and the loop that reads its output, watches its clock and ends it when it must.

use std::ffi::OsString;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use runsayer_trace::Exit;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal};
use tracing::debug;

use super::linux::{ProcessFamily, ProcessMarker, exit_notice};
use super::streams::OutputStreams;
use crate::error::{IoContext, Result};

const TICK: Duration = Duration::from_millis(5);
/// How long a process has between SIGTERM and SIGKILL.
const TIME_TO_CLEAN_UP: Duration = Duration::from_millis(300);
/// How long children that hold the program's output open may outlive it.
const TIME_FOR_STRAGGLERS: Duration = Duration::from_secs(5);

pub trait Process {
    /// These become readable when the status may have changed.
    fn notices(&self) -> Vec<BorrowedFd<'_>>;
    fn status(&mut self) -> io::Result<ProcessStatus>;
    fn family(&self) -> ProcessFamily;
}

pub enum ProcessStatus {
    Running,
    Exited(ExitStatus),
    /// It has paused, and waits to be given a case.
    Serving,
}

/// Reads a run's events while it goes on.
pub trait RunWatcher {
    /// Returns the time on `clock` from which the timeout now counts.
    fn tick(&mut self, clock: Duration) -> Duration;
}

pub struct Unwatched;

impl RunWatcher for Unwatched {
    fn tick(&mut self, _: Duration) -> Duration {
        Duration::ZERO
    }
}

pub struct RunLimits<'a> {
    pub timeout: Option<Duration>,
    pub stop: &'a AtomicBool,
    /// While this count is above zero the program waits for the recorder, and its clock stands still.
    pub waiting: Option<&'a AtomicUsize>,
}

/// Returns how the process ended, or None if it has begun to serve.
pub fn supervise(
    process: &mut dyn Process,
    streams: &mut OutputStreams,
    watcher: &mut dyn RunWatcher,
    limits: &RunLimits,
) -> Result<Option<Exit>> {
    let (mut clock, mut ticked) = (Duration::ZERO, Instant::now());
    let mut exited: Option<(Exit, Instant)> = None;
    loop {
        let notices = if exited.is_none() { process.notices() } else { Vec::new() };
        wait_for(notices.into_iter().chain(streams.open_pipes()), TICK);
        if exited.is_none() {
            match process.status().during("wait for the program")? {
                ProcessStatus::Running => {}
                ProcessStatus::Exited(status) => exited = Some((exit_of(status), Instant::now())),
                ProcessStatus::Serving => {
                    streams.read();
                    return Ok(None);
                }
            }
        }
        streams.read();
        if let Some((exit, _)) = exited.filter(|_| streams.open_pipes().next().is_none()) {
            return Ok(Some(exit));
        }
        if ticked.elapsed() < TICK {
            continue;
        }
        if limits.waiting.is_none_or(|count| count.load(Ordering::Relaxed) == 0) {
            clock += ticked.elapsed();
        }
        ticked = Instant::now();
        let running_for = clock - watcher.tick(clock);
        let is_late = limits.timeout.is_some_and(|timeout| running_for >= timeout);
        let ending = match exited {
            _ if limits.stop.load(Ordering::Relaxed) => Exit::Interrupted,
            Some((exit, at)) if is_late || at.elapsed() >= TIME_FOR_STRAGGLERS => exit,
            None if is_late => Exit::TimedOut,
            _ => continue,
        };
        debug!(?ending, ?running_for, "stopping the processes of a run");
        kill(&process.family());
        streams.read();
        return Ok(Some(ending));
    }
}

/// Returns when one of the files is readable, or after `timeout`.
pub fn wait_for<'f>(files: impl Iterator<Item = BorrowedFd<'f>>, timeout: Duration) {
    let mut files: Vec<_> =
        files.map(|file| PollFd::from_borrowed_fd(file, PollFlags::IN)).collect();
    // A signal only makes it return early.
    let _ = poll(&mut files, Timespec::try_from(timeout).ok().as_ref());
}

fn exit_of(status: ExitStatus) -> Exit {
    status.code().map_or_else(|| Exit::Signal(status.signal().unwrap_or(0)), Exit::Code)
}

/// Asks the processes to end, then makes them.
pub fn kill(family: &ProcessFamily) {
    let mut known = Vec::new();
    let mut repeat_while_any_live = |first: Signal, then: Signal| {
        let (since, mut signal) = (Instant::now(), first);
        while family.signal(signal, &mut known) && since.elapsed() < TIME_TO_CLEAN_UP {
            signal = then;
            sleep(TICK);
        }
    };
    // A stopped process must go on before it can act on SIGTERM.
    repeat_while_any_live(Signal::TERM, Signal::CONT);
    repeat_while_any_live(Signal::KILL, Signal::KILL);
}

/// The command, in a process group of its own so that all of it can be stopped.
pub fn command_of(words: &[OsString], folder: &Path) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(folder).process_group(0);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// A process that the recorder started itself.
pub struct ChildProcess {
    child: Child,
    exit_notice: Option<OwnedFd>,
    marker: Option<Vec<u8>>,
}

impl ChildProcess {
    /// `child` was started by [`command_of`]. Its descendants have `marker` in their environment.
    pub fn new(mut child: Child, marker: Option<Vec<u8>>) -> Result<(Self, OutputStreams)> {
        let pipes = [child.stdout.take().map(Into::into), child.stderr.take().map(Into::into)];
        let pipes = pipes.map(|pipe| pipe.expect("the command pipes both streams"));
        let streams =
            OutputStreams::new(pipes, Default::default()).during("read the program's output")?;
        let exit_notice = exit_notice(Pid::from_child(&child));
        Ok((Self { child, exit_notice, marker }, streams))
    }

    pub fn id(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.child.stdin.take()
    }
}

impl Process for ChildProcess {
    fn notices(&self) -> Vec<BorrowedFd<'_>> {
        self.exit_notice.iter().map(OwnedFd::as_fd).collect()
    }

    fn status(&mut self) -> io::Result<ProcessStatus> {
        Ok(self.child.try_wait()?.map_or(ProcessStatus::Running, ProcessStatus::Exited))
    }

    fn family(&self) -> ProcessFamily {
        let marker = self.marker.clone().map(ProcessMarker::Variable);
        ProcessFamily { leader: Some(self.id()), marker, spared: Vec::new() }
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            kill(&self.family());
            let _ = self.child.wait();
        }
    }
}
