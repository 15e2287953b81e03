//! Starts a program unwatched, with what it reads noted, or confined.

use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use runsayer_trace::{Exit, Output};
use tracing::trace;

use crate::confinement::Sandbox;
use crate::dependencies::DependencyWatcher;
use crate::error::{Result, cannot_start};
use crate::process::Watchdog;
use crate::setup::Confinement;

/// What is done about a program's dealings with the rest of the machine.
pub enum AccessControl {
    None,
    /// What it reads is noted.
    Watched(DependencyWatcher),
    Confined(Sandbox),
}

impl AccessControl {
    /// `is_asked` for a run that the user asked for. Only such a run gets the watcher. A confined
    /// program works in `folder`, and may really write in `writable`.
    pub fn new(
        confinement: Confinement,
        is_asked: bool,
        folder: &Path,
        writable: &[&Path],
        watch: Option<DependencyWatcher>,
    ) -> Result<Self> {
        if confinement == Confinement::All || confinement == Confinement::Unasked && !is_asked {
            return Sandbox::new(&[folder], writable).map(Self::Confined);
        }
        Ok(watch.filter(|_| is_asked).map_or(Self::None, Self::Watched))
    }

    pub fn spawn(&self, command: &mut Command) -> Result<Child> {
        Watchdog::start();
        let (child, access) = match self {
            Self::None => (command.spawn(), "free"),
            Self::Watched(watch) => (watch.spawn(command), "watched"),
            Self::Confined(sandbox) => (sandbox.spawn(command), "confined"),
        };
        let child = child.map_err(cannot_start(command))?;
        trace!(program = %command.get_program().display(), process = child.id(), access, "started");
        Ok(child)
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
        if let Self::Confined(sandbox) = self { sandbox.restored(output) } else { output }
    }
}
