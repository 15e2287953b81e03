//! Runs a program without tracing it, as for a reference, a checker or a black box.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use runsayer_trace::{Behaviour, Exit, Output};

use crate::confinement::{Confinement, Sandbox};
use crate::dependencies::{Dependencies, Watch};
use crate::error::{During, Error, Result};
use crate::input_copies::InputCopies;
use crate::invocation::Template;
use crate::process::{Limits, Oversight, Started, Unwatched, supervise};
use crate::scratch::Scratch;
use crate::setup::{Case, Program, Setup};

/// Where and how such programs run.
#[derive(Debug)]
pub struct Untraced {
    folder: PathBuf,
    environment: Vec<(OsString, OsString)>,
    timeout: Option<Duration>,
    confinement: Confinement,
    copies: InputCopies,
    scratch: Scratch,
}

pub struct UntracedRun {
    pub behaviour: Behaviour,
    pub stderr: Output,
    /// What confinement kept it from doing. Its behaviour then says nothing.
    pub refusal: Option<String>,
}

impl Untraced {
    pub fn new(
        folder: PathBuf,
        timeout: Option<Duration>,
        confinement: Confinement,
    ) -> Result<Self> {
        let (copies, scratch) = (InputCopies::new()?, Scratch::on_disk()?);
        Ok(Self { folder, environment: Vec::new(), timeout, confinement, copies, scratch })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn of(setup: &Setup) -> Result<Self> {
        let environment = setup.environment.clone();
        Ok(Self {
            environment,
            ..Self::new(setup.folder.clone(), setup.timeout, setup.confinement)?
        })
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
        self.run_as(program, case, &self.oversight(is_asked, None)?, stdin, stop)
    }

    /// `is_asked` for a run that the user asked for.
    pub(crate) fn oversight(
        &self,
        is_asked: bool,
        dependencies: Option<&Arc<Dependencies>>,
    ) -> Result<Oversight> {
        if self.confinement.covers(is_asked) {
            let writable = [self.scratch.path(), self.copies.folder()];
            return Sandbox::new(&[&self.folder], &writable).map(Oversight::Confined);
        }
        Ok(dependencies.map_or(Oversight::None, |all| Oversight::Watched(Watch::new(all))))
    }

    pub(crate) fn run_as(
        &self,
        program: &Program,
        case: &Case,
        oversight: &Oversight,
        stdin: Option<&Path>,
        stop: &AtomicBool,
    ) -> Result<UntracedRun> {
        let private =
            tempfile::tempdir_in(self.scratch.path()).during("create a temporary folder")?;
        loop {
            let template = Template::new(program, &[])?;
            let mut invocation =
                template.invoke(Some(case), &self.folder, private.path(), &self.copies)?;
            stdin.into_iter().for_each(|file| invocation.stdin = file.into());
            oversight.begin(invocation.input.clone());
            let mut command = invocation.command(&self.folder)?;
            let (mut process, mut streams) =
                Started::spawn(command.envs(self.environment.clone()), None, oversight)?;
            let limits = Limits { timeout: self.timeout, stop, is_clock_stopped: &|| false };
            let exit = supervise(&mut process, &mut streams, &mut Unwatched, &limits)?;
            let exit = exit.filter(|&exit| exit != Exit::Interrupted).ok_or(Error::Interrupted)?;
            if !oversight.has_interfered(exit) {
                let [stdout, stderr] = streams.outputs().map(|output| oversight.restored(output));
                return Ok(UntracedRun {
                    behaviour: invocation.behaviour(stdout, exit),
                    stderr: invocation.without_private_paths(stderr),
                    refusal: oversight.take_refusal(exit.is_crash()),
                });
            }
        }
    }
}
