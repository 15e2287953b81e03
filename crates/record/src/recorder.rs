//! What the runs of one recording share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use runsayer_trace::{Digest, Output, Redaction};
use tracing::debug;

use crate::access_control::AccessControl;
use crate::code_registry::CodeRegistry;
use crate::dependencies::{DependencyTracker, DependencyWatcher};
use crate::error::{Error, IoContext, Result};
use crate::events::{Collector, OnFinished, SampleCapacity};
use crate::function_filter::FunctionFilter;
use crate::input_copies::InputCopies;
use crate::invocation::CommandTemplate;
use crate::language::{Probe, ProbeContext};
use crate::languages;
use crate::probes::Probes;
use crate::process::{
    ChildProcess, OutputCapture, OutputStreams, RunLimits, Watchdog, shared_memory_folder,
};
use crate::rows::{FrameLog, TABLE_LIMIT};
use crate::scratch::ScratchFolder;
use crate::setup::RecordingSetup;

/// The probes, the registry of code and the temporary folders of one recording.
pub struct Recorder<'a> {
    pub setup: &'a RecordingSetup,
    pub stop: &'a AtomicBool,
    pub template: CommandTemplate,
    pub redaction: Redaction,
    pub registry: Arc<CodeRegistry>,
    pub probes: Probes,
    pub dependencies: Arc<DependencyTracker>,
    pub copies: InputCopies,
    /// The most milliseconds that a case has taken.
    pub slowest: AtomicU64,
    /// A time limit that takes the place of the setup's.
    pub shorter_timeout: OnceLock<Duration>,
    memory: ScratchFolder,
    disk: ScratchFolder,
}

/// One worker's own folders.
pub struct WorkerFolders {
    /// For segments, pipes and sockets.
    pub memory: PathBuf,
    /// For inputs and `{out}` files, which may be large.
    pub disk: PathBuf,
}

impl<'a> Recorder<'a> {
    pub fn open(
        setup: &'a RecordingSetup,
        stop: &'a AtomicBool,
        is_one_command: bool,
    ) -> Result<Self> {
        Watchdog::start();
        let sources = languages::sources(&setup.sources)?;
        let mut template = CommandTemplate::new(&setup.program, sources.roots())?;
        if setup.capture.row_key().is_some() {
            template.output_limit = TABLE_LIMIT;
        }
        let memory = ScratchFolder::new(&shared_memory_folder())?;
        let disk = ScratchFolder::on_disk()?;
        let filter = FunctionFilter::new(&setup.capture).map_err(Error::BadPattern)?;
        let (program, folder) = (&template.words[0], &setup.folder);
        debug!(?program, ?folder, %sources, scratch = ?memory.path(), "starting to record");
        let registry = Arc::new(CodeRegistry::new(sources, filter, setup.mutating.clone()));
        let probes = Probes::start(ProbeContext {
            setup,
            registry: &registry,
            scratch: memory.path(),
            is_one_command,
            splits_tests: is_one_command && setup.capture.split.is_none(),
            words: &mut template.words,
            environment: Vec::new(),
        })?;
        Ok(Self {
            setup,
            stop,
            template,
            redaction: setup.redaction()?,
            registry,
            probes,
            dependencies: DependencyTracker::of(setup),
            copies: InputCopies::new()?,
            slowest: 0.into(),
            shorter_timeout: OnceLock::new(),
            memory,
            disk,
        })
    }

    /// For runs that the user asked for, or else for their repeats.
    pub fn access_control(&self, is_asked: bool) -> Result<AccessControl> {
        let mut writable = vec![self.memory.path(), self.disk.path(), self.copies.folder()];
        writable.extend(self.probes.iter().filter_map(Probe::build_folder));
        let watch = Some(DependencyWatcher::new(&self.dependencies, Some(&self.probes)));
        AccessControl::new(self.setup.confinement, is_asked, &self.setup.folder, &writable, watch)
    }

    /// Starts a command whose probes put their segments in `events`.
    pub fn spawn(
        &self,
        command: &mut Command,
        events: &Path,
        control: &AccessControl,
    ) -> Result<(ChildProcess, OutputStreams)> {
        let marker = self.probes.attach(command, events);
        if let Some(key) = self.setup.capture.row_key() {
            let frames = self.frames_folder(events);
            fs::create_dir_all(&frames).during("create a temporary folder")?;
            command.env(FrameLog::VARIABLE, frames).env(FrameLog::KEY_VARIABLE, key);
        }
        let (process, mut streams) = ChildProcess::new(control.spawn(command)?, Some(marker))?;
        streams.captured[0] = OutputCapture::up_to(self.template.output_limit);
        Ok((process, streams))
    }

    /// Columns are too large to lie in memory, beside the segments.
    fn frames_folder(&self, events: &Path) -> PathBuf {
        self.disk
            .path()
            .join(format!("frames-{}", Digest::of(events.as_os_str().as_encoded_bytes())))
    }

    /// Of the command that was started with these `events`.
    pub fn take_frames(&self, events: &Path) -> FrameLog {
        let key = self.setup.capture.row_key();
        key.map(|_| FrameLog::take(&self.frames_folder(events))).unwrap_or_default()
    }

    pub fn collector<'c>(
        &'c self,
        events: PathBuf,
        on_finished: OnFinished<'c>,
    ) -> Result<Collector<'c>> {
        let (room, units) =
            (SampleCapacity::new(self.setup.capture.exact), &self.registry.unit_lock);
        Collector::new(events, room, units, on_finished).during("create a temporary folder")
    }

    pub fn slowest(&self) -> Duration {
        Duration::from_millis(self.slowest.load(Ordering::Relaxed))
    }

    /// Stdout and stderr as they would have been without the recorder.
    pub fn outputs(&self, streams: OutputStreams, control: &AccessControl) -> [Output; 2] {
        let restore = |output, probe: &dyn Probe| probe.restore_output(output);
        streams.outputs().map(|output| self.probes.iter().fold(control.restored(output), restore))
    }

    pub fn create_folders(&self, worker: usize) -> Result<WorkerFolders> {
        let create = |parent: &ScratchFolder| {
            let folder = parent.path().join(worker.to_string());
            fs::create_dir(&folder).during("create a temporary folder").map(|()| folder)
        };
        Ok(WorkerFolders { memory: create(&self.memory)?, disk: create(&self.disk)? })
    }

    pub fn limits(&self) -> RunLimits<'_> {
        let timeout = self.shorter_timeout.get().copied().or(self.setup.timeout);
        RunLimits { timeout, stop: self.stop, waiting: Some(&self.registry.rewrites) }
    }
}
