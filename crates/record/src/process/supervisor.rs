//! The loop that reads a run's output, watches its clock and ends it when it must.

use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use runsayer_trace::Exit;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::Signal;

use super::{Family, Streams};
use crate::error::{During, Result};

const TICK: Duration = Duration::from_millis(5);
/// How long a process has between SIGTERM and SIGKILL.
const TIME_TO_CLEAN_UP: Duration = Duration::from_millis(300);
/// How long children that hold the program's output open may outlive it.
const TIME_FOR_STRAGGLERS: Duration = Duration::from_secs(5);

pub trait Process {
    /// These become readable when the status may have changed.
    fn notices(&self) -> Vec<BorrowedFd<'_>>;
    fn status(&mut self) -> io::Result<Status>;
    fn family(&self) -> Family;
}

pub enum Status {
    Running,
    Exited(ExitStatus),
    /// It has paused, and waits to be given a case.
    Serving,
}

/// Reads a run's events while it goes on.
pub trait Watcher {
    /// Returns the time on `clock` from which the timeout now counts.
    fn tick(&mut self, clock: Duration) -> Duration;
}

pub struct Unwatched;

impl Watcher for Unwatched {
    fn tick(&mut self, _: Duration) -> Duration {
        Duration::ZERO
    }
}

pub struct Limits<'a> {
    pub timeout: Option<Duration>,
    pub stop: &'a AtomicBool,
    /// Time in which the program waits for the recorder is not held against it.
    pub is_clock_stopped: &'a dyn Fn() -> bool,
}

/// Returns how the process ended, or None if it has begun to serve.
pub fn supervise(
    process: &mut dyn Process,
    streams: &mut Streams,
    watcher: &mut dyn Watcher,
    limits: &Limits,
) -> Result<Option<Exit>> {
    let (mut clock, mut ticked) = (Duration::ZERO, Instant::now());
    let mut exited: Option<(Exit, Instant)> = None;
    loop {
        let notices = if exited.is_none() { process.notices() } else { Vec::new() };
        wait_for(notices.into_iter().chain(streams.open_pipes()), TICK);
        if exited.is_none() {
            match process.status().during("wait for the program")? {
                Status::Running => {}
                Status::Exited(status) => exited = Some((exit_of(status), Instant::now())),
                Status::Serving => {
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
        if !(limits.is_clock_stopped)() {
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
        kill(&process.family());
        streams.read();
        return Ok(Some(ending));
    }
}

/// Returns when one of the files is readable, or after `patience`.
pub fn wait_for<'f>(files: impl Iterator<Item = BorrowedFd<'f>>, patience: Duration) {
    let mut files: Vec<_> = files.map(|it| PollFd::from_borrowed_fd(it, PollFlags::IN)).collect();
    // A signal only makes it return early.
    let _ = poll(&mut files, Timespec::try_from(patience).ok().as_ref());
}

fn exit_of(status: ExitStatus) -> Exit {
    status.code().map_or_else(|| Exit::Signal(status.signal().unwrap_or(0)), Exit::Code)
}

/// Asks the processes to end, then makes them.
pub(super) fn kill(family: &Family) {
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
