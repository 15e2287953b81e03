//! The ways in which a program's processes are started: for each case, or once for many.

use std::ffi::OsString;
use std::fs::File;
use std::path::Path;
use std::process::Command;

use runsayer_trace::Exit;

use crate::error::{IoContext, Result};
use crate::process::{
    ChildProcess, OutputStreams, Process, RunLimits, RunWatcher, command_of, supervise,
};

/// Runs one case after another, in the way of a [`runsayer_trace::StartMode`].
pub trait Worker: Send {
    fn run(&mut self, job: &mut WorkerJob) -> Result<(Exit, OutputStreams)>;

    /// Whether the last run shared a process's start with others.
    fn has_shared_a_start(&self) -> bool {
        false
    }

    /// Why the program declined to share its start, if it said.
    fn take_refusal(&mut self) -> Option<String> {
        None
    }

    /// Ends any process that it keeps, so that the next case starts another.
    fn reset(&mut self) {}
}

/// One case, and the means to run it.
pub struct WorkerJob<'a> {
    pub words: &'a [OsString],
    pub stdin: &'a Path,
    pub working_folder: &'a Path,
    /// Where its processes put their segments. The worker may keep its own files beside that.
    pub events: &'a Path,
    /// Starts a command whose processes put their segments in this folder.
    pub spawn: &'a SpawnCommand<'a>,
    pub watcher: &'a mut dyn RunWatcher,
    pub limits: RunLimits<'a>,
}

type SpawnCommand<'a> = dyn Fn(&mut Command, &Path) -> Result<(ChildProcess, OutputStreams)> + 'a;

impl WorkerJob<'_> {
    /// The command that runs just this case.
    pub fn command(&self) -> Result<Command> {
        let stdin = File::open(self.stdin).during(&format!("open {}", self.stdin.display()))?;
        let mut command = command_of(self.words, self.working_folder);
        command.stdin(stdin);
        Ok(command)
    }

    /// Returns how the process ended, or None if it has begun to wait for a case.
    pub fn supervise(
        &mut self,
        process: &mut dyn Process,
        streams: &mut OutputStreams,
    ) -> Result<Option<Exit>> {
        supervise(process, streams, self.watcher, &self.limits)
    }
}

/// Starts the program for each case.
pub struct FreshWorker;

impl Worker for FreshWorker {
    fn run(&mut self, job: &mut WorkerJob) -> Result<(Exit, OutputStreams)> {
        let (mut process, mut streams) = (job.spawn)(&mut job.command()?, job.events)?;
        let exit = job.supervise(&mut process, &mut streams)?;
        Ok((exit.expect("it was not asked to serve"), streams))
    }
}
