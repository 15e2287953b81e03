//! A process that the recorder started itself.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::PathBuf;
use std::process::{Child, ChildStdin, Command};

use runsayer_trace::Exit;
use runsayer_trace::Output;
use rustix::process::Pid;

use super::linux::{self, Family, Marker};
use super::{Process, Status, Streams, Watchdog};
use crate::confinement::Sandbox;
use crate::dependencies::Watch;
use crate::error::{During, Error, Result};

/// What is done about a program's dealings with the rest of the machine.
pub enum Oversight {
    None,
    /// What it reads is noted.
    Watched(Watch),
    Confined(Sandbox),
}

impl Oversight {
    pub fn spawn(&self, command: &mut Command) -> Result<Child> {
        Watchdog::start();
        let child = match self {
            Self::None => command.spawn(),
            Self::Watched(watch) => watch.spawn(command),
            Self::Confined(sandbox) => sandbox.spawn(command),
        };
        child.map_err(|cause| Error::CannotStart {
            program: command.get_program().display().to_string(),
            cause,
        })
    }

    /// `input` is the file from which the next run reads its input.
    pub fn begin(&self, input: PathBuf) {
        if let Self::Watched(watch) = self {
            watch.begin(input);
        }
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        if let Self::Confined(sandbox) = self { Some(sandbox) } else { None }
    }

    /// What the program was kept from doing since the last call.
    pub fn take_refusal(&self, has_failed: bool) -> Option<String> {
        self.sandbox()?.take_refusals(has_failed).into_iter().next()
    }

    /// Whether this made the last run go otherwise than it would have, and will not do so again.
    pub fn has_interfered(&self, exit: Exit) -> bool {
        match self {
            Self::None => false,
            Self::Watched(watch) => watch.take_interference(),
            Self::Confined(sandbox) => exit.is_crash() && sandbox.adapt_to_failed_move(),
        }
    }

    /// As it would have been without a sandbox.
    pub fn restored(&self, output: Output) -> Output {
        match self.sandbox() {
            Some(sandbox) => sandbox.restored(output),
            None => output,
        }
    }
}

pub struct Started {
    child: Child,
    exit_notice: Option<OwnedFd>,
    marker: Option<Vec<u8>>,
}

impl Started {
    /// The command pipes its stdout and stderr, and has its own process group.
    pub fn spawn(
        command: &mut Command,
        marker: Option<Vec<u8>>,
        oversight: &Oversight,
    ) -> Result<(Self, Streams)> {
        let mut child = oversight.spawn(command)?;
        let pipes = [child.stdout.take().map(Into::into), child.stderr.take().map(Into::into)];
        let pipes = pipes.map(|pipe| pipe.expect("the command pipes both streams"));
        let streams =
            Streams::new(pipes, Default::default()).during("read the program's output")?;
        let exit_notice = linux::exit_notice(Pid::from_child(&child));
        Ok((Self { child, exit_notice, marker }, streams))
    }

    pub fn id(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn take_stdin(&mut self) -> Option<ChildStdin> {
        self.child.stdin.take()
    }
}

impl Process for Started {
    fn notices(&self) -> Vec<BorrowedFd<'_>> {
        self.exit_notice.iter().map(OwnedFd::as_fd).collect()
    }

    fn status(&mut self) -> io::Result<Status> {
        Ok(self.child.try_wait()?.map_or(Status::Running, Status::Exited))
    }

    fn family(&self) -> Family {
        Family {
            leader: Some(self.id()),
            marker: self.marker.clone().map(Marker::Variable),
            spared: Vec::new(),
        }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            super::supervisor::kill(&self.family());
            let _ = self.child.wait();
        }
    }
}
