//! A process that the recorder started itself.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::process::{Child, ChildStdin, Command};

use rustix::process::Pid;

use super::linux::{self, Family};
use super::{Process, Status, Streams};
use crate::error::{During, Error, Result};

pub struct Started {
    child: Child,
    exit_notice: Option<OwnedFd>,
    marker: Option<Vec<u8>>,
}

impl Started {
    /// The command pipes its stdout and stderr, and has its own process group.
    pub fn spawn(command: &mut Command, marker: Option<Vec<u8>>) -> Result<(Self, Streams)> {
        let mut child = command.spawn().map_err(|cause| Error::CannotStart {
            program: command.get_program().display().to_string(),
            cause,
        })?;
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
        Family { leader: self.id(), marker: self.marker.clone(), spared: Vec::new() }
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
