//! A process that ends every program that runsayer started, however runsayer itself ends.
//!
//! The programs are known by their limit on file locks. Linux has ignored that limit since 2.4, and
//! a process passes it on whatever it does with its group, its session or its environment.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::UNIX_EPOCH;

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, Rlimit, getppid, getrlimit, setrlimit};
use tracing::debug;

use super::linux::{ProcessFamily, ProcessMarker, exit_notice};
use super::supervisor::kill;

/// It does not mention runsayer, so that `pkill -f runsayer` leaves it to do its job.
const NAME: &str = "watchdog";

enum WatchdogState {
    /// This program's `main` would not run a watchdog.
    Unavailable,
    Idle,
    Running(Child),
}

static STATE: Mutex<WatchdogState> = Mutex::new(WatchdogState::Unavailable);

fn state() -> MutexGuard<'static, WatchdogState> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// When it is dropped, the programs that are left are ended.
pub struct Watchdog(());

impl Watchdog {
    /// The first thing in `main`. In the watchdog's own process, it does not return.
    pub fn install() -> Self {
        let words: Vec<_> = std::env::args_os().take(4).collect();
        if let [name, owner, limit] = &words[..]
            && name == NAME
            && let Some(owner) = owner.to_str().and_then(|id| Pid::from_raw(id.parse().ok()?))
            && let Some(limit) = limit.to_str().and_then(|limit| limit.parse().ok())
        {
            watch(owner, limit);
        }
        *state() = WatchdogState::Idle;
        Self(())
    }

    /// Call it before starting a program. Commands that start none need no watchdog.
    pub fn start() {
        let mut state = state();
        if !matches!(*state, WatchdogState::Idle) {
            return;
        }
        let nanoseconds = UNIX_EPOCH.elapsed().unwrap_or_default().subsec_nanos();
        let limit = 1 << 62 | u64::from(process::id()) << 32 | u64::from(nanoseconds);
        let mut command = Command::new("/proc/self/exe");
        command.arg0(NAME).args([process::id().to_string(), limit.to_string()]).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        // If no process can be started, then neither can the program.
        if let Ok(child) = command.current_dir("/").spawn() {
            debug!(process = child.id(), "started the watchdog");
            set_lock_limit(Some(limit));
            *state = WatchdogState::Running(child);
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let WatchdogState::Running(child) = &mut *state() {
            // This closes its stdin.
            let _ = child.wait();
        }
    }
}

fn set_lock_limit(current: Option<u64>) {
    let _ = setrlimit(Resource::Locks, Rlimit { current, ..getrlimit(Resource::Locks) });
}

/// The owner closes stdin as it ends. If it is killed while it starts a program, that child still
/// has the pipe, and may wait for good for the owner's answer to a system call.
fn watch(owner: Pid, limit: u64) -> ! {
    // If the owner is a program of another runsayer, that one's watchdog must spare this one.
    set_lock_limit(None);
    let (stdin, owners_end) = (io::stdin(), exit_notice(owner));
    let ends = owners_end.iter().map(OwnedFd::as_fd).chain([stdin.as_fd()]);
    let mut ends: Vec<_> = ends.map(|end| PollFd::from_borrowed_fd(end, PollFlags::IN)).collect();
    while getppid() == Some(owner) && poll(&mut ends, None) == Err(Errno::INTR) {}
    let marker = Some(ProcessMarker::LockLimit(limit));
    kill(&ProcessFamily { leader: None, marker, spared: vec![owner] });
    process::exit(0)
}
