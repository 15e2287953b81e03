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

/// What finds the processes that left their group and lost their parent.
#[derive(Clone, Debug)]
pub enum ProcessMarker {
    /// The start of a variable in their environment.
    Variable(Vec<u8>),
    LockLimit(u64),
}

/// The processes of one run.
#[derive(Clone, Debug, Default)]
pub struct ProcessFamily {
    /// It leads their process group.
    pub leader: Option<Pid>,
    pub marker: Option<ProcessMarker>,
    /// These have the marker too, but outlive the run.
    pub spared: Vec<Pid>,
}

impl ProcessFamily {
    /// Signals the members and their descendants, and says whether there were any.
    /// They join `known`, so that a later call finds them even after their parent has died.
    pub fn signal(&self, signal: Signal, known: &mut Vec<Pid>) -> bool {
        *known = self.members(known);
        known.retain(|&member| kill_process(member, signal).is_ok());
        !known.is_empty()
    }

    /// With those that are `known` to be members, and the descendants of all.
    pub fn members(&self, known: &[Pid]) -> Vec<Pid> {
        let mut others = living_processes();
        others.retain(|process| !self.spared.contains(&process.id));
        let is_member = |process: &mut ProcessEntry| {
            self.leader.is_some_and(|leader| process.group == leader.as_raw_pid())
                || known.contains(&process.id)
                || self.is_marked(process.id)
        };
        let id = |process: ProcessEntry| process.id;
        let mut members: Vec<_> = others.extract_if(.., is_member).map(id).collect();
        let mut next = 0;
        while let Some(parent) = members.get(next).map(|parent| parent.as_raw_pid()) {
            members.extend(others.extract_if(.., |process| process.parent == parent).map(id));
            next += 1;
        }
        members
    }

    fn is_marked(&self, process: Pid) -> bool {
        let read = |file| fs::read(format!("/proc/{process}/{file}")).unwrap_or_default();
        match &self.marker {
            Some(ProcessMarker::Variable(start)) => {
                read("environ").split(|&byte| byte == 0).any(|variable| variable.starts_with(start))
            }
            Some(ProcessMarker::LockLimit(limit)) => {
                String::from_utf8_lossy(&read("limits")).contains(&limit.to_string())
            }
            None => false,
        }
    }
}

pub struct ProcessEntry {
    id: Pid,
    pub parent: i32,
    pub group: i32,
}

/// None unless it is alive.
pub fn process_entry(id: i32) -> Option<ProcessEntry> {
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    // The program's name comes first, in brackets, and may hold anything.
    let after_name = stat.rsplit(|&byte| byte == b')').next()?;
    let mut fields = str::from_utf8(after_name).ok()?.split_whitespace();
    fields.next().filter(|&state| state != "Z")?;
    let mut number = || fields.next()?.parse().ok();
    Some(ProcessEntry { id: Pid::from_raw(id)?, parent: number()?, group: number()? })
}

fn living_processes() -> Vec<ProcessEntry> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| process_entry(entry.file_name().to_str()?.parse().ok()?)).collect()
}
