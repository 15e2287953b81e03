//! What the runs of one recording share.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use runsayer_trace::{Output, Redaction};
use rustix::fs::{FlockOperation, flock};
use tempfile::TempDir;

use crate::catalogue::Catalogue;
use crate::error::{During, Error, Result};
use crate::invocation::Template;
use crate::probes::{Brief, Probes};
use crate::process::{Limits, Streams, shared_memory_folder};
use crate::selection::Selection;
use crate::setup::Setup;
use crate::sources::Sources;

const PREFIX: &str = "runsayer-recording-";
const OWNER_FILE: &str = "owner";

pub struct Session<'a> {
    pub setup: &'a Setup,
    pub stop: &'a AtomicBool,
    pub template: Template,
    pub selection: Arc<Selection>,
    pub redaction: Option<Redaction>,
    pub catalogue: Arc<Catalogue>,
    pub probes: Probes,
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
        let sources = Sources::new(&setup.sources)?;
        let mut template = Template::new(&setup.program, sources.roots())?;
        let memory = Scratch::new(&shared_memory_folder())?;
        let disk = Scratch::new(&std::env::temp_dir())?;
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
            redaction: Redaction::new(&setup.capture.redact).map_err(Error::BadName)?,
            catalogue,
            probes,
            slowest: 0.into(),
            hurried: OnceLock::new(),
            memory,
            disk,
        })
    }

    pub fn slowest(&self) -> Duration {
        Duration::from_millis(self.slowest.load(Ordering::Relaxed))
    }

    /// Stdout and stderr as they would have been without the recorder.
    pub fn outputs(&self, streams: Streams) -> [Output; 2] {
        match &self.probes.jvm {
            Some(jvm) => streams.outputs().map(|output| jvm.without_announcement(output)),
            None => streams.outputs(),
        }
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

/// A temporary folder that the next recorder removes, should this one be killed.
struct Scratch {
    folder: TempDir,
    _owner: File,
}

impl Scratch {
    fn new(parent: &Path) -> Result<Self> {
        remove_abandoned(parent);
        let create = || -> std::io::Result<Self> {
            let private = fs::Permissions::from_mode(0o700);
            let mut builder = tempfile::Builder::new();
            let folder = builder.prefix(PREFIX).permissions(private).tempdir_in(parent)?;
            let draft = folder.path().join("draft");
            let owner = File::create(&draft)?;
            flock(&owner, FlockOperation::LockExclusive)?;
            fs::rename(draft, folder.path().join(OWNER_FILE))?;
            Ok(Self { folder, _owner: owner })
        };
        create().during(&format!("create a temporary folder in {}", parent.display()))
    }

    fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX)
            && let Ok(owner) = File::open(entry.path().join(OWNER_FILE))
            && flock(&owner, FlockOperation::NonBlockingLockExclusive).is_ok()
        {
            // It may be another user's.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
