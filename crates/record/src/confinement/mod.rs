//! Keeps a run that the user did not ask for from changing files, reaching the network and
//! signalling other processes.
//!
//! Landlock enforces that. The monitor covers what Landlock leaves open, and tells when a program
//! was refused something. Where namespaces are to be had, the program also gets folders to write
//! in that look like the real ones.

mod namespace;
mod policy;

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};
use std::{env, fs, io};

use landlock::{
    ABI, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use runsayer_trace::Output;
use tracing::{debug, trace};

use crate::error::{Error, IoContext, Result};
use crate::languages::LANGUAGES;
use crate::monitor::{self, MonitorScope};
use crate::scratch::ScratchFolder;
use namespace::{FILE_RIGHTS, Namespace};
use policy::{DEVICES, SHARED_MEMORY, SandboxLog, SandboxPolicy};

static HAS_NAMESPACES: AtomicBool = AtomicBool::new(true);

/// The folders of one confined program at a time, and what it was refused.
pub struct Sandbox {
    scratch: ScratchFolder,
    /// Where writing is real.
    writable: Vec<PathBuf>,
    /// Where it only seems so, given namespaces.
    layers: Vec<PathBuf>,
    /// The layer that has become the temporary folder.
    temporary_layer: OnceLock<PathBuf>,
    log: Arc<SandboxLog>,
}

impl Sandbox {
    /// The program works in or near `folders`, and may really write in `writable`.
    pub fn new(folders: &[&Path], writable: &[&Path]) -> Result<Self> {
        check_support().map_err(|cause| Error::CannotConfine { cause })?;
        let scratch = ScratchFolder::on_disk()?;
        let create = |name| fs::create_dir(scratch.path().join(name));
        create("tmp").and_then(|()| create("layers")).during("create a temporary folder")?;
        let real = |folder: &Path| folder.canonicalize().ok();
        let writable = writable.iter().copied().chain([scratch.path()]).filter_map(real).collect();
        let is_top = |folder: &&Path| folder.join(".git").exists();
        let repositories = folders.iter().filter_map(|folder| folder.ancestors().find(is_top));
        let temporary = [env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        let usual: Vec<_> = env::home_dir().into_iter().chain(temporary).collect();
        let layers =
            folders.iter().copied().chain(repositories).chain(usual.iter().map(AsRef::as_ref));
        let layers = namespace::layers(layers.filter_map(real).collect());
        trace!(?layers, "made a sandbox");
        let (temporary_layer, log) = Default::default();
        Ok(Self { layers, scratch, writable, temporary_layer, log })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.env("TMPDIR", self.temporary_layer.get().unwrap_or(&self.temporary_folder()));
        let folder =
            command.get_current_dir().map_or_else(env::current_dir, |folder| Ok(folder.into()))?;
        let changes = self.scratch.path().join("layers");
        let namespace = Namespace::new(&self.layers, &self.writable, &changes, &folder)?;
        let is_layered = Arc::new(AtomicBool::new(HAS_NAMESPACES.load(Relaxed)));
        let rulesets = [self.ruleset(true), self.ruleset(false)];
        let [layered, plain] = rulesets.map(|ruleset| ruleset.map_err(io::Error::other));
        namespace.restrict(command, Arc::clone(&is_layered), layered?, plain?);

        if is_layered.load(Relaxed)
            && let Ok(child) = self.start(command, Some(&self.layers))
        {
            return Ok(child);
        }
        is_layered.store(false, Relaxed);
        let temporary = self.temporary_folder();
        LANGUAGES.iter().for_each(|language| language.set_temporary_folder(command, &temporary));
        let child = self.start(command, None)?;
        // So it was not the command that had failed.
        if HAS_NAMESPACES.swap(false, Relaxed) {
            debug!("namespaces are not allowed, so confined programs get no overlays");
        }
        Ok(child)
    }

    fn start(&self, command: &mut Command, layers: Option<&[PathBuf]>) -> io::Result<Child> {
        let mut policy = SandboxPolicy::new(&self.writable, layers, Arc::clone(&self.log));
        monitor::spawn(command, MonitorScope::Changes, move |thread, access| {
            policy.decide(thread, access)
        })?
    }

    fn ruleset(&self, is_layered: bool) -> Result<RulesetCreated, RulesetError> {
        let changes = AccessFs::from_write(FILE_RIGHTS);
        let mut ruleset = Ruleset::default()
            .handle_access(changes)?
            .scope(Scope::Signal | Scope::AbstractUnixSocket)?;
        // In a namespace, a program can reach only itself.
        if !is_layered {
            ruleset = ruleset.handle_access(AccessNet::ConnectTcp)?;
        }
        let shared = DEVICES.iter().chain([&SHARED_MEMORY]).map(Path::new);
        let writable = self.writable.iter().map(PathBuf::as_path).chain(shared);
        ruleset.create()?.add_rules(path_beneath_rules(writable, changes))
    }

    /// What programs were kept from doing since the last call, as in "write /etc/hosts".
    pub fn take_refusals(&self, has_failed: bool) -> Vec<String> {
        let failed_move = self.log.failed_move().take().filter(|_| has_failed);
        let refusals = self.log.take_refusals().into_iter();
        refusals.chain(failed_move.map(|failed| failed.action)).collect()
    }

    /// After a run that failed to move a file, temporary files are made where that was to go. Says
    /// whether that is new, and so worth another run.
    pub fn adapt_to_failed_move(&self) -> bool {
        let mut failed = self.log.failed_move();
        let destination = failed.as_ref().and_then(|failed| failed.destination.clone());
        let is_new = destination.is_some_and(|layer| self.temporary_layer.set(layer).is_ok());
        failed.take_if(|_| is_new).is_some()
    }

    /// Whether a program has changed its copy of a folder since the last call. A process that
    /// serves many runs would show that to the next.
    pub fn take_is_used(&self) -> bool {
        self.log.has_written.swap(false, Relaxed)
    }

    pub fn restored(&self, output: Output) -> Output {
        let (ours, theirs) = (self.temporary_folder(), env::temp_dir());
        let output =
            LANGUAGES.iter().fold(output, |output, own| own.hide_temporary_folder(output, &ours));
        output.replacing(ours.as_os_str().as_bytes(), theirs.as_os_str().as_bytes())
    }

    fn temporary_folder(&self) -> PathBuf {
        self.scratch.path().join("tmp")
    }
}

/// The error says what this system lacks.
fn check_support() -> Result<(), String> {
    static SUPPORT: LazyLock<Result<(), String>> = LazyLock::new(|| {
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let ruleset = strict.handle_access(AccessFs::from_write(ABI::V1)).and_then(Ruleset::create);
        ruleset.map_err(|_| "the kernel has no Landlock".to_owned())?;
        monitor::check_support()
            .map_err(|cause| format!("seccomp's notifications cannot be used ({cause})"))
    });
    SUPPORT.clone()
}
