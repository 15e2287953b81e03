//! Runs a program without tracing it, as for a reference, a checker or a black box.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use runsayer_trace::{Behaviour, Exit, Output};

use crate::access_control::AccessControl;
use crate::dependencies::DependencyWatcher;
use crate::error::{Error, IoContext, Result};
use crate::input_copies::InputCopies;
use crate::invocation::CommandTemplate;
use crate::process::{ChildProcess, RunLimits, Unwatched};
use crate::scratch::ScratchFolder;
use crate::setup::{Case, Confinement, Environment, Program, RecordingSetup};
use crate::worker::{FreshWorker, Worker, WorkerJob};

/// Where and how such programs run.
#[derive(Debug)]
pub struct UntracedRunner {
    folder: PathBuf,
    environment: Environment,
    timeout: Option<Duration>,
    confinement: Confinement,
    copies: InputCopies,
    scratch: ScratchFolder,
}

/// What such a program did.
pub struct UntracedRun {
    pub behaviour: Behaviour,
    pub stderr: Output,
    /// What confinement kept it from doing. Its behaviour then says nothing.
    pub refusal: Option<String>,
}

impl UntracedRunner {
    pub fn new(
        folder: PathBuf,
        timeout: Option<Duration>,
        confinement: Confinement,
    ) -> Result<Self> {
        let (copies, scratch) = (InputCopies::new()?, ScratchFolder::on_disk()?);
        Ok(Self { folder, environment: Vec::new(), timeout, confinement, copies, scratch })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn of(setup: &RecordingSetup) -> Result<Self> {
        let plain = Self::new(setup.folder.clone(), setup.timeout, setup.confinement)?;
        Ok(Self { environment: setup.environment.clone(), ..plain })
    }

    /// With `stdin`, the program reads that file in the place of the input.
    pub fn run(
        &self,
        program: &Program,
        case: &Case,
        stdin: Option<&Path>,
        stop: &AtomicBool,
    ) -> Result<UntracedRun> {
        let is_asked = !case.provenance.is_generated();
        self.run_as(program, case, is_asked, None, stdin, stop)
    }

    /// `is_asked` for a run that the user asked for.
    pub(crate) fn run_as(
        &self,
        program: &Program,
        case: &Case,
        is_asked: bool,
        watch: Option<DependencyWatcher>,
        stdin: Option<&Path>,
        stop: &AtomicBool,
    ) -> Result<UntracedRun> {
        let writable = [self.scratch.path(), self.copies.folder()];
        let control =
            AccessControl::new(self.confinement, is_asked, &self.folder, &writable, watch)?;
        let private =
            tempfile::tempdir_in(self.scratch.path()).during("create a temporary folder")?;
        let template = CommandTemplate::new(program, &[])?;
        let spawn = |command: &mut Command, _: &Path| {
            ChildProcess::new(control.spawn(command.envs(self.environment.clone()))?, None)
        };
        loop {
            let invocation =
                template.invoke(Some(case), &self.folder, private.path(), &self.copies)?;
            control.begin(invocation.input.clone());
            let (exit, streams) = FreshWorker.run(&mut WorkerJob {
                words: &invocation.words,
                stdin: stdin.unwrap_or(&invocation.stdin),
                working_folder: &self.folder,
                events: private.path(),
                spawn: &spawn,
                watcher: &mut Unwatched,
                limits: RunLimits { timeout: self.timeout, stop, waiting: None },
            })?;
            if exit == Exit::Interrupted {
                return Err(Error::Interrupted);
            } else if !control.has_interfered(exit) {
                let [stdout, stderr] = streams.outputs().map(|output| control.restored(output));
                return Ok(UntracedRun {
                    behaviour: invocation.behaviour(stdout, exit),
                    stderr: invocation.without_private_paths(stderr),
                    refusal: control.take_refusal(exit.is_crash()),
                });
            }
        }
    }
}
