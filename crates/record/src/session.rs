//! What the runs of one recording share.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use runsayer_trace::{Output, Redaction};

use crate::catalogue::Catalogue;
use crate::confinement::Sandbox;
use crate::dependencies::{Dependencies, Watch};
use crate::error::{During, Error, Result};
use crate::input_copies::InputCopies;
use crate::invocation::Template;
use crate::probes::{Brief, Probes};
use crate::process::{Limits, Oversight, Streams, Watchdog, shared_memory_folder};
use crate::python::UnprobedInterpreters;
use crate::scratch::Scratch;
use crate::selection::Selection;
use crate::setup::Setup;
use crate::sources::Sources;

pub struct Session<'a> {
    pub setup: &'a Setup,
    pub stop: &'a AtomicBool,
    pub template: Template,
    pub selection: Arc<Selection>,
    pub redaction: Redaction,
    pub catalogue: Arc<Catalogue>,
    pub probes: Probes,
    pub dependencies: Arc<Dependencies>,
    unprobed: Arc<UnprobedInterpreters>,
    pub copies: InputCopies,
    /// The most milliseconds that a case has taken.
    pub slowest: AtomicU64,
    /// A time limit that takes the place of the setup's.
    pub hurried: OnceLock<Duration>,
    /// For segments, pipes and sockets.
    memory: Scratch,
    /// For inputs and `{out}` files, which may be large.
    disk: Scratch,
}

impl<'a> Session<'a> {
    pub fn open(setup: &'a Setup, stop: &'a AtomicBool, splits_tests: bool) -> Result<Self> {
        Watchdog::start();
        let sources = Sources::new(&setup.sources)?;
        let mut template = Template::new(&setup.program, sources.roots())?;
        let memory = Scratch::new(&shared_memory_folder())?;
        let disk = Scratch::on_disk()?;
        let selection = Arc::new(Selection::new(&setup.capture).map_err(Error::BadPattern)?);
        let catalogue = Arc::new(Catalogue::new(sources, setup.mutating.clone()));
        let scratch = memory.path();
        let brief =
            Brief { setup, catalogue: &catalogue, selection: &selection, scratch, splits_tests };
        let probes = Probes::start(&brief, &mut template.words)?;
        Ok(Self {
            setup,
            stop,
            template,
            selection,
            redaction: crate::delivery::redaction(setup)?,
            unprobed: UnprobedInterpreters::new(&catalogue),
            catalogue,
            probes,
            dependencies: Dependencies::of(setup),
            copies: InputCopies::new()?,
            slowest: 0.into(),
            hurried: OnceLock::new(),
            memory,
            disk,
        })
    }

    /// For runs that the user asked for, or else for their repeats.
    pub fn oversight(&self, is_asked: bool) -> Result<Oversight> {
        if self.setup.confinement.covers(is_asked) {
            let ours = [self.memory.path(), self.disk.path(), self.copies.folder()];
            let writable: Vec<_> = ours.into_iter().chain(self.probes.build_folder()).collect();
            return Sandbox::new(&[&self.setup.folder], &writable).map(Oversight::Confined);
        }
        Ok(if is_asked {
            Oversight::Watched(Watch::new(&self.dependencies).with_probes(&self.unprobed))
        } else {
            Oversight::None
        })
    }

    pub fn slowest(&self) -> Duration {
        Duration::from_millis(self.slowest.load(Ordering::Relaxed))
    }

    /// Stdout and stderr as they would have been without the recorder.
    pub fn outputs(&self, streams: Streams, oversight: &Oversight) -> [Output; 2] {
        streams.outputs().map(|output| match &self.probes.jvm {
            Some(jvm) => jvm.without_announcement(oversight.restored(output)),
            None => oversight.restored(output),
        })
    }

    /// New folders for one worker: one in memory, and one on disk.
    pub fn folders(&self, worker: usize) -> Result<[PathBuf; 2]> {
        let folders = [&self.memory, &self.disk].map(|it| it.path().join(worker.to_string()));
        folders.iter().try_for_each(fs::create_dir).during("create a temporary folder")?;
        Ok(folders)
    }

    pub fn with_limits<T>(&self, work: impl FnOnce(&Limits) -> T) -> T {
        let is_clock_stopped = &|| self.catalogue.is_rewriting();
        let timeout = self.hurried.get().copied().or(self.setup.timeout);
        work(&Limits { timeout, stop: self.stop, is_clock_stopped })
    }
}
