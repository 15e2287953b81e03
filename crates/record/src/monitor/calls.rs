//! The system calls that matter: a filter for them, and what their arguments mean.

use std::ffi::OsStr;
use std::fs;
use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libc::{c_int, c_long, sock_filter};
use runsayer_wire::OWN_FILE;

use super::seccomp::Notification;
use crate::paths::read_text;

/// As `linux/audit.h` numbers them.
const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
const WRITING: c_int = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;
/// These are newer than some targets of `libc`, and have one number everywhere.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;

/// What a program is about to do. Paths are absolute, and their links are not resolved.
#[derive(Debug)]
pub enum SystemAccess {
    /// Opens a file or a folder to read it.
    Read(PathBuf),
    /// Asks whether it exists, and what it is.
    Inspect(PathBuf),
    Execute(PathBuf),
    /// A new program has been loaded, and has not reached its `main`.
    Start,
    /// Opens a file to write it.
    Write {
        path: PathBuf,
        may_create: bool,
        may_read: bool,
    },
    /// Changes its length, its owner, its mode or its times.
    Alter(PathBuf),
    /// Makes a name that must be new.
    Create(PathBuf),
    Unlink(PathBuf),
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    Bind(SocketAddress),
    Connect(SocketAddress),
    /// To a process, or to the group of the opposite number.
    Signal(i32),
    /// Sets up `io_uring`, through which files and sockets are used unseen.
    Bypass,
    /// The call could not be read.
    Unknown,
}

impl SystemAccess {
    pub fn path(&self) -> Option<&PathBuf> {
        match self {
            Self::Read(path)
            | Self::Inspect(path)
            | Self::Execute(path)
            | Self::Alter(path)
            | Self::Create(path)
            | Self::Write { path, .. }
            | Self::Unlink(path) => Some(path),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum SocketAddress {
    Path(PathBuf),
    Abstract(Vec<u8>),
    Internet(SocketAddr),
}

#[derive(Clone, Copy, PartialEq)]
pub enum MonitorScope {
    /// What a program's behaviour can depend on, and which files it made itself.
    Reads,
    /// Less of that, for a quarter of the cost: which files it opened or made.
    Opens,
    /// What a program can change.
    Changes,
}

/// Which arguments name a file.
#[derive(Clone, Copy)]
enum FileArgument {
    Path(usize),
    /// A folder's descriptor, and then a path from there.
    At(usize),
    Descriptor(usize),
}

/// A number is the place of an argument.
#[derive(Clone, Copy)]
enum Syscall {
    /// With its flags.
    Open(FileArgument, usize),
    /// `openat2`, whose flags are behind a pointer.
    OpenHow,
    #[cfg(target_arch = "x86_64")]
    Creat,
    /// With its flags, if it has any.
    Inspect(FileArgument, Option<usize>),
    Execute(FileArgument),
    Start,
    Alter(FileArgument),
    Create(FileArgument),
    Unlink(FileArgument),
    Rename(FileArgument, FileArgument),
    Link(FileArgument, FileArgument),
    Bind,
    /// With the address, whose length follows it.
    Connect(usize),
    SendMessage,
    /// With the signal.
    Signal(usize),
    SignalByDescriptor,
    Bypass,
}

const CALLS: &[(c_long, Syscall)] = {
    use FileArgument::*;
    use Syscall::*;
    use libc::*;
    &[
        (SYS_openat, Open(At(0), 2)),
        (SYS_openat2, OpenHow),
        (SYS_newfstatat, Inspect(At(0), Some(3))),
        (SYS_statx, Inspect(At(0), Some(2))),
        (SYS_faccessat, Inspect(At(0), None)),
        (SYS_faccessat2, Inspect(At(0), None)),
        (SYS_readlinkat, Inspect(At(0), None)),
        (SYS_chdir, Inspect(Path(0), None)),
        (SYS_execve, Execute(Path(0))),
        (SYS_execveat, Execute(At(0))),
        // The C library makes this call once, as it sets up the main thread.
        (SYS_set_tid_address, Start),
        (SYS_truncate, Alter(Path(0))),
        (SYS_fchmod, Alter(Descriptor(0))),
        (SYS_fchmodat, Alter(At(0))),
        (FCHMODAT2, Alter(At(0))),
        (SYS_fchown, Alter(Descriptor(0))),
        (SYS_fchownat, Alter(At(0))),
        (SYS_utimensat, Alter(At(0))),
        (SYS_setxattr, Alter(Path(0))),
        (SYS_lsetxattr, Alter(Path(0))),
        (SYS_fsetxattr, Alter(Descriptor(0))),
        (SETXATTRAT, Alter(At(0))),
        (SYS_removexattr, Alter(Path(0))),
        (SYS_lremovexattr, Alter(Path(0))),
        (SYS_fremovexattr, Alter(Descriptor(0))),
        (REMOVEXATTRAT, Alter(At(0))),
        (SYS_mkdirat, Create(At(0))),
        (SYS_mknodat, Create(At(0))),
        (SYS_symlinkat, Create(At(1))),
        (SYS_unlinkat, Unlink(At(0))),
        (SYS_renameat, Rename(At(0), At(2))),
        (SYS_renameat2, Rename(At(0), At(2))),
        (SYS_linkat, Link(At(0), At(2))),
        (SYS_bind, Bind),
        (SYS_connect, Connect(1)),
        (SYS_sendto, Connect(4)),
        (SYS_sendmsg, SendMessage),
        (SYS_sendmmsg, SendMessage),
        (SYS_kill, Signal(1)),
        (SYS_tkill, Signal(1)),
        (SYS_tgkill, Signal(2)),
        (SYS_rt_sigqueueinfo, Signal(1)),
        (SYS_rt_tgsigqueueinfo, Signal(2)),
        (SYS_pidfd_send_signal, SignalByDescriptor),
        (SYS_io_uring_setup, Bypass),
    ]
};

/// Other architectures have only the forms that end in `at`.
#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: &[(c_long, Syscall)] = {
    use FileArgument::*;
    use Syscall::*;
    use libc::*;
    &[
        (SYS_open, Open(Path(0), 1)),
        (SYS_creat, Creat),
        (SYS_stat, Inspect(Path(0), None)),
        (SYS_lstat, Inspect(Path(0), None)),
        (SYS_access, Inspect(Path(0), None)),
        (SYS_readlink, Inspect(Path(0), None)),
        (SYS_chmod, Alter(Path(0))),
        (SYS_chown, Alter(Path(0))),
        (SYS_lchown, Alter(Path(0))),
        (SYS_utime, Alter(Path(0))),
        (SYS_utimes, Alter(Path(0))),
        (SYS_futimesat, Alter(At(0))),
        (SYS_mkdir, Create(Path(0))),
        (SYS_mknod, Create(Path(0))),
        (SYS_symlink, Create(Path(1))),
        (SYS_unlink, Unlink(Path(0))),
        (SYS_rmdir, Unlink(Path(0))),
        (SYS_rename, Rename(Path(0), Path(1))),
        (SYS_link, Link(Path(0), Path(1))),
    ]
};
#[cfg(not(target_arch = "x86_64"))]
const OLDER_CALLS: &[(c_long, Syscall)] = &[];

fn calls() -> impl Iterator<Item = (c_long, Syscall)> {
    CALLS.iter().chain(OLDER_CALLS).copied()
}

/// When the listener hears of a call.
enum NotifyCondition {
    Never,
    Always,
    AnyBits(usize, c_int),
    NoBits(usize, c_int),
}

impl Syscall {
    fn condition(self, scope: MonitorScope) -> NotifyCondition {
        use MonitorScope::*;
        use NotifyCondition::{Always, AnyBits, Never, NoBits};
        match (self, scope) {
            (Self::Open(_, flags), Changes) => AnyBits(flags, WRITING),
            (Self::Inspect(..) | Self::Connect(_) | Self::Bypass, Opens) => Never,
            (Self::Open(_, flags), _) => NoBits(flags, OWN_FILE),
            (Self::Inspect(..) | Self::Execute(_), Changes) => Never,
            // That is how the C library asks about a file that is open already.
            (Self::Inspect(_, Some(flags)), Reads) => NoBits(flags, libc::AT_EMPTY_PATH),
            (Self::Alter(_) | Self::Bind | Self::SendMessage, Reads | Opens) => Never,
            (Self::Signal(_) | Self::SignalByDescriptor, Reads | Opens) => Never,
            (Self::Connect(address), _) => AnyBits(address + 1, !0),
            (Self::Signal(signal), _) => AnyBits(signal, !0),
            _ => Always,
        }
    }
}

pub fn filter(scope: MonitorScope) -> Vec<sock_filter> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W};
    let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let [allow, notify] = [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF]
        .map(|action| step(BPF_RET, action, 0, 0));
    let test = |argument: usize, bits: c_int, if_any, if_none| {
        vec![load(16 + 8 * argument), step(BPF_JMP | BPF_JSET, bits as u32, 0, 1), if_any, if_none]
    };
    // The offsets are those of `seccomp_data`: the number, the architecture, and then the
    // arguments.
    let mut filter = vec![load(4), step(BPF_JMP | BPF_JEQ, ARCHITECTURE, 1, 0), notify, load(0)];
    for (number, call) in calls() {
        let decision = match call.condition(scope) {
            NotifyCondition::Never => continue,
            NotifyCondition::Always => vec![notify],
            NotifyCondition::AnyBits(argument, bits) => test(argument, bits, notify, allow),
            NotifyCondition::NoBits(argument, bits) => test(argument, bits, allow, notify),
        };
        filter.push(step(BPF_JMP | BPF_JEQ, number as u32, 0, decision.len() as u8));
        filter.extend(decision);
    }
    filter.push(allow);
    filter
}

pub fn accesses(notification: &Notification) -> Vec<SystemAccess> {
    let call = calls().find(|(number, _)| {
        *number == notification.number && notification.architecture == ARCHITECTURE
    });
    call.and_then(|(_, call)| notification.decode(call))
        .unwrap_or_else(|| vec![SystemAccess::Unknown])
}

impl Notification {
    fn decode(&self, call: Syscall) -> Option<Vec<SystemAccess>> {
        let (argument, path) = (|at: usize| self.arguments[at], |file| self.path(file));
        let connecting = |address, length| {
            Vec::from_iter(self.address(address, length).map(SystemAccess::Connect))
        };

        Some(match call {
            Syscall::Open(file, flags) => vec![opening(path(file)?, argument(flags) as c_int)],
            Syscall::OpenHow => {
                vec![opening(path(FileArgument::At(0))?, self.word(argument(2))? as c_int)]
            }
            #[cfg(target_arch = "x86_64")]
            Syscall::Creat => {
                vec![opening(path(FileArgument::Path(0))?, libc::O_WRONLY | libc::O_CREAT)]
            }
            Syscall::Inspect(file, _) => vec![SystemAccess::Inspect(path(file)?)],
            Syscall::Execute(file) => vec![SystemAccess::Execute(path(file)?)],
            Syscall::Start => vec![SystemAccess::Start],
            Syscall::Alter(file) => vec![SystemAccess::Alter(path(file)?)],
            Syscall::Create(file) => vec![SystemAccess::Create(path(file)?)],
            Syscall::Unlink(file) => vec![SystemAccess::Unlink(path(file)?)],
            Syscall::Rename(from, to) => {
                vec![SystemAccess::Move { from: path(from)?, to: path(to)? }]
            }
            Syscall::Link(from, to) => vec![
                SystemAccess::Read(path(from)?),
                SystemAccess::Alter(path(from)?),
                SystemAccess::Create(path(to)?),
            ],
            Syscall::Bind => {
                Vec::from_iter(self.address(argument(1), argument(2)).map(SystemAccess::Bind))
            }
            Syscall::Connect(at) => connecting(argument(at), argument(at + 1)),
            Syscall::SendMessage => {
                connecting(self.word(argument(1))?, self.word(argument(1) + 8)?)
            }
            Syscall::Signal(_) => vec![SystemAccess::Signal(argument(0) as i32)],
            Syscall::SignalByDescriptor => {
                let about =
                    read_text(format!("/proc/{}/fdinfo/{}", self.thread, argument(0) as i32));
                let target = about.lines().find_map(|line| line.strip_prefix("Pid:"))?;
                let target = target.trim().parse().ok()?;
                // It is -1 for a process that has ended.
                Vec::from_iter((target > 0).then_some(SystemAccess::Signal(target)))
            }
            Syscall::Bypass => vec![SystemAccess::Bypass],
        })
    }

    fn word(&self, address: u64) -> Option<u64> {
        Some(u64::from_ne_bytes(self.read(address, &mut [0; 8]).try_into().ok()?))
    }

    fn path(&self, file: FileArgument) -> Option<PathBuf> {
        let argument = |at: usize| self.arguments[at];
        let (folder, address) = match file {
            FileArgument::Path(at) => (libc::AT_FDCWD, argument(at)),
            FileArgument::At(at) => (argument(at) as c_int, argument(at + 1)),
            FileArgument::Descriptor(at) => (argument(at) as c_int, 0),
        };
        if address == 0 {
            return self.absolute(folder, b"");
        }
        let mut buffer = [0; libc::PATH_MAX as usize];
        // Nearly every path is short, and one page is quicker to read than two.
        let length = [256, buffer.len()].into_iter().find_map(|most| {
            self.read(address, &mut buffer[..most]).iter().position(|&byte| byte == 0)
        })?;
        self.absolute(folder, &buffer[..length])
    }

    fn absolute(&self, folder: c_int, path: &[u8]) -> Option<PathBuf> {
        let path = Path::new(OsStr::from_bytes(path));
        if path.is_absolute() {
            return Some(path.into());
        }
        let link = match folder {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.thread),
            descriptor => format!("/proc/{}/fd/{descriptor}", self.thread),
        };
        // A pipe or a socket has no path but that link.
        let start = Some(fs::read_link(&link).ok()?).filter(|start| start.is_absolute());
        let start = start.unwrap_or_else(|| "/proc/self/fd".into());
        Some(if path.as_os_str().is_empty() { start } else { start.join(path) })
    }

    /// None for no address, and for the kinds that lead only to the kernel.
    fn address(&self, address: u64, length: u64) -> Option<SocketAddress> {
        let mut buffer = [0; size_of::<libc::sockaddr_storage>()];
        let length = (length as u32 as usize).min(buffer.len());
        let (family, rest) = self.read(address, &mut buffer[..length]).split_first_chunk()?;
        let port = || Some(u16::from_be_bytes(*rest.first_chunk()?));
        let internet = |host| Some(SocketAddress::Internet(SocketAddr::new(host, port()?)));
        Some(match (u16::from_ne_bytes(*family).into(), rest) {
            (libc::AF_UNIX, [0, name @ ..]) => SocketAddress::Abstract(name.to_vec()),
            (libc::AF_UNIX, [_, ..]) => SocketAddress::Path(
                self.absolute(libc::AT_FDCWD, rest.split(|&byte| byte == 0).next()?)?,
            ),
            (libc::AF_INET, _) => internet(IpAddr::from(*rest.get(2..)?.first_chunk::<4>()?))?,
            (libc::AF_INET6, _) => internet(IpAddr::from(*rest.get(6..)?.first_chunk::<16>()?))?,
            _ => return None,
        })
    }
}

fn opening(path: PathBuf, flags: c_int) -> SystemAccess {
    let has = |bits: c_int| flags & bits == bits;
    if has(libc::O_PATH) {
        SystemAccess::Inspect(path)
    } else if has(libc::O_TMPFILE) {
        SystemAccess::Create(path.join("a file without a name"))
    } else if has(libc::O_CREAT | libc::O_EXCL) {
        SystemAccess::Create(path)
    } else if flags & WRITING == 0 {
        SystemAccess::Read(path)
    } else {
        let may_read = !has(libc::O_WRONLY) && !has(libc::O_TRUNC);
        SystemAccess::Write { path, may_create: has(libc::O_CREAT), may_read }
    }
}
