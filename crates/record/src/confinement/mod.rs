//! Keeps a run that the user did not ask for from changing files, reaching the network and
//! signalling other processes.
//!
//! Landlock enforces that. The monitor covers what Landlock leaves open, and tells when a program
//! was refused something. Where namespaces are to be had, the program also gets folders to write
//! in that look like the real ones.

mod namespace;
mod policy;

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};
use std::{env, fs, io};

use landlock::{
    ABI, AccessFs, AccessNet, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, Scope, path_beneath_rules,
};
use runsayer_trace::Output;

use crate::error::{During, Error, Result};
use crate::monitor::{self, Interest};
use crate::scratch::Scratch;
use namespace::Namespace;
use policy::{DEVICES, Outcome, Policy, SHARED_MEMORY};

/// The JVM pays no heed to `TMPDIR`.
const JAVA_OPTIONS: &str = "_JAVA_OPTIONS";
/// The last version of Landlock that added a way to change a file.
const FILE_RIGHTS: ABI = ABI::V3;

static HAS_NAMESPACES: AtomicBool = AtomicBool::new(true);

/// Which runs are confined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Confinement {
    /// Those of generated inputs, and the repeats that check forking.
    #[default]
    Unasked,
    All,
    /// The user has said that no run needs it.
    Off,
}

impl Confinement {
    /// `is_asked` for a run that the user asked for.
    pub(crate) fn covers(self, is_asked: bool) -> bool {
        match self {
            Self::Unasked => !is_asked,
            Self::All => true,
            Self::Off => false,
        }
    }
}

pub struct Sandbox {
    scratch: Scratch,
    /// Where writing is real.
    writable: Vec<PathBuf>,
    /// Where it only seems so, given namespaces.
    layers: Vec<PathBuf>,
    /// The layer that has become the temporary folder.
    temporary_layer: OnceLock<PathBuf>,
    outcome: Arc<Outcome>,
}

impl Sandbox {
    /// The program works in or near `folders`, and may really write in `writable`.
    pub fn new(folders: &[&Path], writable: &[&Path]) -> Result<Self> {
        check_support().map_err(|cause| Error::CannotConfine { cause })?;
        let scratch = Scratch::on_disk()?;
        ["tmp", "layers"]
            .iter()
            .try_for_each(|name| fs::create_dir(scratch.path().join(name)))
            .during("create a temporary folder")?;
        let real = |folder: &Path| folder.canonicalize().ok();
        let writable = writable.iter().copied().chain([scratch.path()]).filter_map(real).collect();
        let repositories = folders
            .iter()
            .filter_map(|folder| folder.ancestors().find(|top| top.join(".git").exists()));
        let (home, temporary) = (env::home_dir(), env::temp_dir());
        let usual = home.as_deref().into_iter().chain([
            &temporary,
            Path::new("/tmp"),
            Path::new("/var/tmp"),
        ]);
        let layers = folders.iter().copied().chain(repositories).chain(usual).filter_map(real);
        Ok(Self {
            layers: namespace::layers(layers.collect()),
            scratch,
            writable,
            temporary_layer: OnceLock::new(),
            outcome: Arc::default(),
        })
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.env("TMPDIR", self.temporary_layer.get().unwrap_or(&self.temporary_folder()));
        let folder =
            command.get_current_dir().map_or_else(env::current_dir, |folder| Ok(folder.into()))?;
        let namespace = Namespace::new(
            &self.layers,
            &self.writable,
            &self.scratch.path().join("layers"),
            &folder,
        )?;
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
        let child = self.start(command.env(JAVA_OPTIONS, self.java_options()), None)?;
        // So it was not the command that had failed.
        HAS_NAMESPACES.store(false, Relaxed);
        Ok(child)
    }

    fn start(&self, command: &mut Command, layers: Option<&[PathBuf]>) -> io::Result<Child> {
        let mut policy = Policy::new(&self.writable, layers, Arc::clone(&self.outcome));
        monitor::spawn(command, Interest::Changes, move |thread, access| {
            policy.decide(thread, access)
        })?
    }

    fn ruleset(
        &self,
        is_layered: bool,
    ) -> std::result::Result<RulesetCreated, landlock::RulesetError> {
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
        let failed_move = self.outcome.failed_move().take().filter(|_| has_failed);
        let refusals = self.outcome.take_refusals().into_iter();
        refusals.chain(failed_move.map(|failed| failed.action)).collect()
    }

    /// After a run that failed to move a file, temporary files are made where that was to go. Says
    /// whether that is new, and so worth another run.
    pub fn adapt_to_failed_move(&self) -> bool {
        let mut failed = self.outcome.failed_move();
        let destination = failed.as_ref().and_then(|failed| failed.destination.clone());
        let is_new = destination.is_some_and(|layer| self.temporary_layer.set(layer).is_ok());
        failed.take_if(|_| is_new).is_some()
    }

    /// Whether a program has changed its copy of a folder since the last call. A process that
    /// serves many runs would show that to the next.
    pub fn take_is_used(&self) -> bool {
        self.outcome.has_written.swap(false, Relaxed)
    }

    pub fn restored(&self, output: Output) -> Output {
        let announcement =
            |options: OsString| format!("Picked up {JAVA_OPTIONS}: {}\n", options.display());
        let usual = env::var_os(JAVA_OPTIONS).map(announcement).unwrap_or_default();
        let [ours, theirs] = [self.temporary_folder(), env::temp_dir()];
        (output.replacing(announcement(self.java_options()).as_bytes(), usual.as_bytes()))
            .replacing(ours.as_os_str().as_bytes(), theirs.as_os_str().as_bytes())
    }

    fn temporary_folder(&self) -> PathBuf {
        self.scratch.path().join("tmp")
    }

    fn java_options(&self) -> OsString {
        let mut options = env::var_os(JAVA_OPTIONS).unwrap_or_default();
        options.push(format!(" \"-Djava.io.tmpdir={}\"", self.temporary_folder().display()));
        options
    }
}

/// The error says what this system lacks.
fn check_support() -> std::result::Result<(), String> {
    static SUPPORT: LazyLock<std::result::Result<(), String>> = LazyLock::new(|| {
        let strict = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        let ruleset = strict.handle_access(AccessFs::from_write(ABI::V1)).and_then(Ruleset::create);
        ruleset.map_err(|_| "the kernel has no Landlock".to_owned())?;
        monitor::check_support()
            .map_err(|cause| format!("seccomp's notifications cannot be used ({cause})"))
    });
    SUPPORT.clone()
}
