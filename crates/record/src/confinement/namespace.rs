//! What a confined process does to itself before it becomes the program.
//!
//! It covers the usual folders with overlays, whose changes go when it does, and leaves the
//! network.

#![allow(unsafe_code, reason = "this runs between fork and exec")]

use std::ffi::{CStr, CString};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fs, io};

use landlock::{ABI, AccessFs, PathBeneath, RulesetCreated, RulesetCreatedAttr, RulesetStatus};
use rustix::fs::{Mode, OFlags, chmod, mkdir, open};
use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_bind_recursive, mount_change};
use rustix::process::{chdir, getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

/// The last version of Landlock that added a way to change a file.
pub const FILE_RIGHTS: ABI = ABI::V3;

/// Every text is made beforehand, since a forked process must not allocate.
pub struct Namespace {
    /// Where the changes are kept, in memory.
    changes: CString,
    overlays: Vec<Overlay>,
    working_folder: CString,
    /// What to write to which file, to be the same user in a new user namespace.
    identity: [(&'static CStr, String); 3],
}

struct Overlay {
    folder: CString,
    mode: Mode,
    upper: CString,
    work: CString,
    /// For a privileged process, and for any other.
    options: [CString; 2],
    /// The folders in it that stay real: each one's path from here, and its whole path.
    holes: Vec<[CString; 2]>,
}

/// Those of the folders that can be covered, less those that lie in another.
pub fn layers(mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
    let table = fs::read_to_string("/proc/self/mountinfo").unwrap_or_default();
    let points = table.lines().filter_map(|line| line.split(' ').nth(4));
    let points: Vec<_> = points.map(|point| PathBuf::from(point.replace(r"\040", " "))).collect();
    // An overlay would hide what is mounted below it.
    let has_mounts =
        |folder: &Path| points.iter().any(|point| point.starts_with(folder) && point != folder);
    folders.retain(|folder| folder.is_dir() && !has_mounts(folder));
    folders.sort();
    folders.dedup_by(|later, earlier| later.starts_with(earlier));
    folders
}

fn text(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

impl Namespace {
    pub fn new(
        layers: &[PathBuf],
        holes: &[PathBuf],
        changes: &Path,
        working_folder: &Path,
    ) -> io::Result<Self> {
        let overlay = |(number, folder): (usize, &PathBuf)| {
            let [upper, work] =
                ["upper", "work"].map(|part| changes.join(format!("{part}-{number}")));
            let options =
                format!("lowerdir=.,upperdir={},workdir={}", upper.display(), work.display());
            let within =
                holes.iter().filter_map(|hole| Some((hole.strip_prefix(folder).ok()?, hole)));
            let holes = within.map(|(below, hole)| Ok([text(below)?, text(hole)?]));
            io::Result::Ok(Overlay {
                folder: text(folder)?,
                mode: Mode::from_raw_mode(folder.metadata()?.mode()),
                upper: text(&upper)?,
                work: text(&work)?,
                options: [CString::new(options.as_str())?, CString::new(options + ",userxattr")?],
                holes: holes.collect::<io::Result<_>>()?,
            })
        };
        let same = |id: u32| format!("{id} {id} 1");
        Ok(Self {
            changes: text(changes)?,
            overlays: layers.iter().enumerate().map(overlay).collect::<io::Result<_>>()?,
            working_folder: text(&std::path::absolute(working_folder)?)?,
            identity: [
                (c"/proc/self/setgroups", "deny".into()),
                (c"/proc/self/uid_map", same(geteuid().as_raw())),
                (c"/proc/self/gid_map", same(getegid().as_raw())),
            ],
        })
    }

    /// The command's process takes on one of the rulesets, and with the first it enters this
    /// namespace.
    pub fn restrict(
        self,
        command: &mut Command,
        is_layered: Arc<AtomicBool>,
        layered: RulesetCreated,
        plain: RulesetCreated,
    ) {
        let refused = || io::Error::from(io::ErrorKind::PermissionDenied);
        let restrict = move || {
            let mut ruleset =
                if is_layered.load(Relaxed) { &layered } else { &plain }.try_clone()?;
            if is_layered.load(Relaxed) {
                self.enter()?;
                for Overlay { folder, .. } in &self.overlays {
                    let folder = open(folder, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
                    let rule = PathBeneath::new(folder, AccessFs::from_write(FILE_RIGHTS));
                    ruleset = ruleset.add_rule(rule).map_err(|_| refused())?;
                }
            }
            let status = ruleset.restrict_self().map_err(|_| refused())?;
            if status.ruleset == RulesetStatus::NotEnforced { Err(refused()) } else { Ok(()) }
        };
        // SAFETY: the closure makes only system calls. It takes no lock, and allocates nothing.
        unsafe { command.pre_exec(restrict) };
    }

    fn enter(&self) -> io::Result<()> {
        let own = UnshareFlags::NEWNS | UnshareFlags::NEWNET;
        // SAFETY: these flags leave the table of descriptors alone.
        let unshare = |flags| unsafe { unshare_unsafe(flags) };
        let is_privileged = unshare(own).is_ok();
        if !is_privileged {
            unshare(own | UnshareFlags::NEWUSER)?;
            for (file, line) in &self.identity {
                let file = open(*file, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
                rustix::io::write(file, line.as_bytes())?;
            }
        }
        // Or the mounts below would show outside too.
        mount_change(c"/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
        mount(c"tmpfs", &self.changes, c"tmpfs", MountFlags::empty(), c"size=25%")?;
        for Overlay { folder, mode, upper, work, options, holes } in &self.overlays {
            mkdir(upper, Mode::RWXU).and_then(|()| chmod(upper, *mode))?;
            mkdir(work, Mode::RWXU)?;
            // The working folder stays the real one, and relative paths start there.
            chdir(folder)?;
            let options = &*options[usize::from(!is_privileged)];
            mount(c"overlay", folder, c"overlay", MountFlags::empty(), options)?;
            holes.iter().try_for_each(|[real, covered]| mount_bind_recursive(real, covered))?;
        }
        chdir(&self.working_folder)?;
        start_loopback()
    }
}

/// A test may well talk to a server of its own.
fn start_loopback() -> io::Result<()> {
    let socket = std::os::unix::net::UnixDatagram::unbound()?;
    // SAFETY: it is plain data, and a name of zeros is an empty one.
    let mut request: libc::ifreq = unsafe { std::mem::zeroed() };
    request.ifr_name[..2].copy_from_slice(&b"lo".map(|byte| byte as libc::c_char));
    request.ifr_ifru.ifru_flags = libc::IFF_UP as libc::c_short;
    // SAFETY: this request reads one such struct.
    match unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as libc::Ioctl, &request) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}
