//! Which accesses a confined program may make, and what it was refused.

use std::fs;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use rustix::io::Errno;
use tracing::debug;

use crate::languages::{LANGUAGES, is_a_cache};
use crate::monitor::{SocketAddress, SystemAccess};
use crate::paths::read_text;
use crate::process::process_entry;

/// Writing to these changes nothing.
pub const DEVICES: [&str; 7] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/ptmx", "/dev/pts"];
/// Semaphores and shared memory are files here. A program may add its own.
pub const SHARED_MEMORY: &str = "/dev/shm";
/// Names for a process's own state and descriptors. Landlock sees what they lead to.
const OWN: [&str; 6] =
    ["/proc/self", "/proc/thread-self", "/dev/fd", "/dev/stdin", "/dev/stdout", "/dev/stderr"];
/// The C library tries these services, and does as well without them.
const OPTIONAL_SERVICES: [&str; 3] = ["/run/nscd", "/run/systemd/userdb", "/run/systemd/journal"];
const MOST_REFUSALS: usize = 1000;

#[derive(Default)]
pub struct SandboxLog {
    refusals: Mutex<Vec<String>>,
    /// To an overlay.
    pub has_written: AtomicBool,
    shared_memory: Mutex<Vec<PathBuf>>,
    failed_move: Mutex<Option<FailedMove>>,
}

/// Many programs copy instead, so it matters only in a run that fails.
pub struct FailedMove {
    pub action: String,
    /// The overlay that it was to go to.
    pub destination: Option<PathBuf>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it notes an access")
}

impl SandboxLog {
    pub fn failed_move(&self) -> MutexGuard<'_, Option<FailedMove>> {
        lock(&self.failed_move)
    }

    pub fn take_refusals(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.refusals))
    }
}

impl Drop for SandboxLog {
    fn drop(&mut self) {
        for path in lock(&self.shared_memory).iter() {
            // A tidy program has removed it already.
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
        }
    }
}

pub struct SandboxPolicy {
    writable: Vec<PathBuf>,
    /// None without namespaces.
    layers: Option<Vec<PathBuf>>,
    /// The abstract sockets that the program has made.
    sockets: Vec<Vec<u8>>,
    log: Arc<SandboxLog>,
}

impl SandboxPolicy {
    pub fn new(writable: &[PathBuf], layers: Option<&[PathBuf]>, log: Arc<SandboxLog>) -> Self {
        let (writable, layers) = (writable.to_vec(), layers.map(Vec::from));
        Self { writable, layers, sockets: Vec::new(), log }
    }

    pub fn decide(&mut self, thread: i32, access: SystemAccess) -> Result<(), Errno> {
        match access {
            SystemAccess::Write { path, may_create, .. } => {
                self.change(&path, true, [true, may_create])
            }
            SystemAccess::Alter(path) => self.change(&path, true, [true, false]),
            SystemAccess::Create(path) | SystemAccess::Bind(SocketAddress::Path(path)) => {
                self.change(&path, false, [false, true])
            }
            SystemAccess::Unlink(path) => self.change(&path, false, [true, false]),
            SystemAccess::Move { from, to } => {
                self.change(&from, false, [true, false])?;
                self.change(&to, false, [true, true])?;
                self.note_move(&resolved(&from, false), &resolved(&to, false));
                Ok(())
            }
            SystemAccess::Bind(SocketAddress::Abstract(name)) => {
                self.sockets.push(name);
                Ok(())
            }
            SystemAccess::Connect(address) => self.connect(thread, &address),
            SystemAccess::Signal(target) if !may_signal(thread, target) => {
                self.refuse("signal another process".into())
            }
            SystemAccess::Start => {
                LANGUAGES.iter().for_each(|language| language.on_process_start(thread));
                Ok(())
            }
            // Programs then make do with plain calls.
            SystemAccess::Bypass => Err(Errno::NOSYS),
            SystemAccess::Unknown => {
                self.refuse("make a system call that cannot be checked".into())
            }
            _ => Ok(()),
        }
    }

    /// The kernel moves nothing between mounts, nor a real folder within an overlay.
    fn note_move(&self, from: &Path, to: &Path) {
        let layer = |path: &Path| {
            let layers = self.layers.iter().flatten().filter(|_| !is_in(path, &self.writable));
            layers.into_iter().find(|layer| path.starts_with(layer))
        };
        if layer(from) != layer(to) || layer(from).is_some() && from.is_dir() {
            let (action, destination) = (format!("move {}", from.display()), layer(to).cloned());
            *lock(&self.log.failed_move) = Some(FailedMove { action, destination });
        }
    }

    fn refuse(&self, action: String) -> Result<(), Errno> {
        let mut refusals = lock(&self.log.refusals);
        if refusals.len() < MOST_REFUSALS {
            debug!(action = action.split(' ').next(), "confinement refused a program");
            refusals.push(action);
        }
        Err(Errno::ACCESS)
    }

    /// The last two say whether the call does anything to a file that exists, and to one that does
    /// not.
    fn change(
        &self,
        path: &Path,
        follows_a_link: bool,
        [if_present, if_absent]: [bool; 2],
    ) -> Result<(), Errno> {
        if is_in(path, &OWN) {
            return Ok(());
        }
        let path = resolved(path, follows_a_link);
        if is_in(&path, &self.writable)
            || is_in(&path, &DEVICES)
            || is_in(&path, &lock(&self.log.shared_memory))
        {
            return Ok(());
        } else if self.layers.as_ref().is_some_and(|layers| is_in(&path, layers)) {
            self.log.has_written.fetch_or(!is_a_cache(&path), Relaxed);
            return Ok(());
        }
        let exists = path.symlink_metadata().is_ok();
        if !(if exists { if_present } else { if_absent && path.parent().is_some_and(Path::exists) })
        {
            return Ok(());
        } else if !exists && path.parent() == Some(Path::new(SHARED_MEMORY)) {
            lock(&self.log.shared_memory).push(path);
            return Ok(());
        }
        if is_a_cache(&path) {
            return Err(Errno::ACCESS);
        }
        self.refuse(format!("change {}", path.display()))
    }

    fn connect(&self, thread: i32, address: &SocketAddress) -> Result<(), Errno> {
        match address {
            SocketAddress::Path(path) => match path.canonicalize() {
                Ok(path) if is_in(&path, &OPTIONAL_SERVICES) => Err(Errno::ACCESS),
                Ok(path) if !is_in(&path, &self.writable) => {
                    self.refuse(format!("connect to {}", path.display()))
                }
                // One that is only in an overlay is the program's own.
                _ => Ok(()),
            },
            SocketAddress::Abstract(name) if self.sockets.contains(name) => Ok(()),
            SocketAddress::Abstract(name) => {
                self.refuse(format!("connect to @{}", name.escape_ascii()))
            }
            // The C library does this to sort addresses, and sends nothing.
            SocketAddress::Internet(address) if address.port() == 0 => Err(Errno::NETUNREACH),
            SocketAddress::Internet(address)
                if self.layers.is_some() && is_own_server(thread, address) =>
            {
                Ok(())
            }
            SocketAddress::Internet(address) => self.refuse(format!("connect to {address}")),
        }
    }
}

fn is_in(path: &Path, folders: &[impl AsRef<Path>]) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

/// Without links, as far as it exists.
fn resolved(path: &Path, follows_a_link: bool) -> PathBuf {
    let mut starts = path.ancestors().skip(usize::from(!follows_a_link));
    let real = starts
        .find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    real.unwrap_or_else(|| path.into()).components().collect()
}

/// Whether a socket in the program's own network has that port.
fn is_own_server(thread: i32, address: &SocketAddr) -> bool {
    let (host, port) = (address.ip().to_canonical(), format!(":{:04X}", address.port()));
    let has_port = |protocol: &&str| {
        let table = read_text(format!("/proc/{thread}/net/{protocol}"));
        let mut sockets = table.lines().filter_map(|row| row.split_whitespace().nth(1));
        sockets.any(|local| local.ends_with(&port))
    };
    (host.is_loopback() || host.is_unspecified())
        && ["tcp", "tcp6", "udp", "udp6"].iter().any(has_port)
}

/// A program may signal its own group, and whatever descends from that.
fn may_signal(sender: i32, target: i32) -> bool {
    let lineage =
        |id| std::iter::successors(process_entry(id), |process| process_entry(process.parent));
    let Some(own_group) = process_entry(sender).map(|process| process.group) else { return false };
    match target {
        0 => true,
        -1 => false,
        // The kernel says so if there is no such process.
        _ => {
            process_entry(target.abs()).is_none()
                || lineage(target.abs()).any(|process| process.group == own_group)
        }
    }
}
