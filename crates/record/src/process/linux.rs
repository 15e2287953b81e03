//! Everything that is particular to Linux.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use rustix::fs::{Access, access};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, Signal, kill_process, pidfd_open, test_kill_process};

/// Where files are kept in memory alone, if there is such a place.
pub fn shared_memory_folder() -> PathBuf {
    access("/dev/shm", Access::WRITE_OK)
        .map_or_else(|_| std::env::temp_dir(), |()| "/dev/shm".into())
}

/// Becomes readable when the process exits.
pub fn exit_notice(process: Pid) -> Option<OwnedFd> {
    pidfd_open(process, PidfdFlags::empty()).ok()
}

pub fn is_alive(process: Pid) -> bool {
    test_kill_process(process) != Err(Errno::SRCH)
}

/// The processes of one run.
#[derive(Clone, Debug)]
pub struct Family {
    /// It leads their process group.
    pub leader: Pid,
    /// Text in their environment, which finds those that left the group and lost their parent.
    pub marker: Option<Vec<u8>>,
    /// These have the marker too, but outlive the run.
    pub spared: Vec<Pid>,
}

impl Family {
    /// Signals the members and their descendants, and says whether there were any.
    /// They join `known`, so that a later call finds them even after their parent has died.
    pub fn signal(&self, signal: Signal, known: &mut Vec<Pid>) -> bool {
        let mut others = living_processes();
        others.retain(|process| !self.spared.contains(&process.id));
        let is_member = |it: &mut Listed| {
            it.group == self.leader.as_raw_pid() || known.contains(&it.id) || self.is_marked(it.id)
        };
        let mut members: Vec<_> = others.extract_if(.., is_member).map(|it| it.id).collect();
        let mut next = 0;
        while let Some(parent) = members.get(next).map(|parent| parent.as_raw_pid()) {
            members.extend(others.extract_if(.., |it| it.parent == parent).map(|it| it.id));
            next += 1;
        }
        members.retain(|&member| kill_process(member, signal).is_ok());
        *known = members;
        !known.is_empty()
    }

    fn is_marked(&self, process: Pid) -> bool {
        self.marker.as_ref().is_some_and(|marker| {
            let environment = fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
            environment.split(|&byte| byte == 0).any(|variable| variable.starts_with(marker))
        })
    }
}

struct Listed {
    id: Pid,
    parent: i32,
    group: i32,
}

fn living_processes() -> Vec<Listed> {
    let listed = |entry: fs::DirEntry| {
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The program's name comes first, in brackets, and may hold anything.
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        let mut fields = str::from_utf8(after_name).ok()?.split_whitespace();
        fields.next().filter(|&state| state != "Z")?;
        Some(Listed {
            id,
            parent: fields.next()?.parse().ok()?,
            group: fields.next()?.parse().ok()?,
        })
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(listed).collect()
}
