//! What a program reads besides its input, so that its runs are reused only while that is the same.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::{env, io};

use runsayer_trace::{Aspect, Dependency, Digest};
use rustc_hash::{FxHashMap, FxHashSet};
use tracing::{debug, trace};

use crate::error::Result;
use crate::invocation::CommandTemplate;
use crate::language::{Language, Probe};
use crate::languages::{self, LANGUAGES, conventions, is_a_cache, is_installed};
use crate::monitor::{self, AccessObserver, MonitorScope, SocketAddress, SystemAccess};
use crate::paths::{has_extension, path_digest};
use crate::probes::Probes;
use crate::setup::{Confinement, RecordingSetup};
use crate::{cache, input_copies, scratch};

/// A larger file is known by its size and time.
const LARGEST_HASHED: u64 = 64 << 20;
/// Checking more would take about as long as running the program.
const MOST_PATHS: usize = 200_000;
const SYSTEM_FOLDERS: [&str; 8] =
    ["/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc", "/opt", "/nix"];
const TEST_FOLDERS: [&str; 4] = ["test", "tests", "testdata", "testing"];
/// How a probe spells a folder that is listed only to find modules.
const MODULES_SUFFIX: &[u8] = b"/./.";

/// A shell sets these for its own sake. Any other variable may matter to the program.
const SHELL_VARIABLES: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

/// A digest of what decides a program's runs, apart from the input and the files that it reads.
/// Runs are still good while this, and each of their code files and dependencies, is unchanged.
pub fn fingerprint(setup: &RecordingSetup) -> Result<Digest> {
    let sources = languages::sources(if setup.capture.black_box { &[] } else { &setup.sources })?;
    let mut environment: Vec<_> =
        env::vars_os().filter(|(name, _)| !SHELL_VARIABLES.iter().any(|own| name == own)).collect();
    environment.sort();
    environment.extend(setup.environment.iter().cloned());
    // For a function, the words stand for runsayer's own program too.
    let words = CommandTemplate::new(&setup.program, sources.roots())?.words;
    let request = (words, setup.folder.as_os_str(), &setup.capture, environment);
    let roots = sources.roots().iter().map(|root| root.as_os_str());
    let roots: Vec<_> = roots.chain(sources.packages().iter().map(OsStr::new)).collect();
    let bytes = postcard::to_stdvec(&(request, roots));
    let add_probe =
        |bytes, language: &&dyn Language| postcard::to_extend(&language.version(), bytes);
    let bytes =
        bytes.and_then(|bytes| LANGUAGES.iter().try_fold(bytes, add_probe)).expect("plain data");
    Ok(Digest::of(&bytes))
}

/// Notes the paths that the programs of one recording read and write.
pub struct DependencyTracker {
    project: PathBuf,
    cache: PathBuf,
    scope: MonitorScope,
    log: Mutex<AccessLog>,
    has_given_up: AtomicBool,
}

#[derive(Default)]
struct AccessLog {
    noted: FxHashMap<(PathBuf, Aspect), Digest>,
    /// The paths as they were written, and whether they were opened. Most are read many times.
    seen: FxHashSet<(Digest, bool)>,
    /// Whether each folder of the project is among installed packages.
    installed: FxHashMap<PathBuf, bool>,
    /// What the program made or overwrote before it had looked at it.
    made: FxHashSet<Digest>,
    /// What it may have changed, and the folders of those.
    written: FxHashSet<Digest>,
    pending: Vec<Dependency>,
}

/// Tells the tracker what one worker's programs do.
pub struct DependencyWatcher {
    dependencies: Arc<DependencyTracker>,
    run: Arc<Mutex<WatchedRun>>,
    /// None unless the program is traced.
    observers: Option<Vec<Arc<dyn AccessObserver>>>,
}

#[derive(Default)]
struct WatchedRun {
    /// It is stored with the run, and is no dependency of the others.
    input: PathBuf,
    lacked_privileges: bool,
}

impl DependencyWatcher {
    pub fn new(dependencies: &Arc<DependencyTracker>, probes: Option<&Probes>) -> Self {
        let observers =
            probes.map(|probes| probes.iter().filter_map(Probe::access_observer).collect());
        Self { dependencies: Arc::clone(dependencies), run: Arc::default(), observers }
    }

    pub fn begin(&self, input: PathBuf) {
        lock(&self.run).input = input;
    }

    /// Whether the last run started a program such as `sudo`, which cannot work while it is
    /// watched.
    pub fn take_interference(&self) -> bool {
        std::mem::take(&mut lock(&self.run).lacked_privileges)
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let (dependencies, run) = (Arc::clone(&self.dependencies), Arc::clone(&self.run));
        let observers = self.observers.clone();
        let handler = move |thread, access: SystemAccess| {
            if let Some(observers) = &observers {
                if matches!(access, SystemAccess::Start) {
                    LANGUAGES.iter().for_each(|language| language.on_process_start(thread));
                }
                observers.iter().for_each(|observer| observer.observe(thread, &access));
            }
            let mut run = lock(&run);
            if let SystemAccess::Execute(path) = &access
                && monitor::drops_privileges()
                && gives_privileges(path)
            {
                dependencies.give_up("the program needs privileges");
                run.lacked_privileges = true;
            }
            if access.path() != Some(&run.input) {
                dependencies.note_access(access);
            }
            Ok(())
        };
        if !self.dependencies.has_given_up.load(Relaxed)
            && let Ok(started) = monitor::spawn(command, self.dependencies.scope, handler)
        {
            return started;
        }
        self.dependencies.give_up("seccomp's notifications cannot be used");
        command.spawn()
    }
}

fn gives_privileges(program: &Path) -> bool {
    program.metadata().is_ok_and(|about| about.mode() & (libc::S_ISUID | libc::S_ISGID) != 0)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it notes a dependency")
}

/// Whether the path is still as the program found it.
pub fn is_unchanged(dependency: &Dependency) -> bool {
    digest(&dependency.path, dependency.aspect) == Some(dependency.digest)
}

/// Whether it lies where the operating system keeps its own files.
pub fn is_system_file(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

impl DependencyTracker {
    pub fn of(setup: &RecordingSetup) -> Arc<Self> {
        let (log, has_given_up) = Default::default();
        let project = setup.folder.canonicalize().unwrap_or_else(|_| setup.folder.clone());
        let scope = if setup.is_reusable { MonitorScope::Reads } else { MonitorScope::Opens };
        let dependencies = Self { project, cache: cache::path(), scope, log, has_given_up };
        if !setup.is_reusable || setup.confinement == Confinement::All {
            lock(&dependencies.log).note(Path::new(""), Aspect::Unknown);
        }
        Arc::new(dependencies)
    }

    /// From now on programs are not watched, and no run of the recording is reused.
    fn give_up(&self, cause: &str) {
        if !self.has_given_up.swap(true, Relaxed) {
            debug!(cause, "what programs read is not watched, so no run will be reused");
        }
        lock(&self.log).note(Path::new(""), Aspect::Unknown);
    }

    pub fn take_pending(&self) -> Vec<Dependency> {
        std::mem::take(&mut lock(&self.log).pending)
    }

    /// The last dependencies. What the program has itself changed says nothing of anyone's edits.
    pub fn finish(&self) -> Vec<Dependency> {
        let mut log = lock(&self.log);
        let changed = log.noted.iter().filter(|((path, aspect), before)| {
            log.written.contains(&path_digest(path)) && digest(path, *aspect) != Some(**before)
        });
        let changed: Vec<_> = changed.map(|((path, _), _)| path.clone()).collect();
        changed.iter().for_each(|path| log.note(path, Aspect::Unknown));
        std::mem::take(&mut log.pending)
    }

    fn note_access(&self, access: SystemAccess) {
        match access {
            SystemAccess::Read(path) => self.read(&path, true),
            // It is there only for this recording, and its probes know what it was built from.
            SystemAccess::Execute(path)
                if LANGUAGES.iter().any(|own| own.is_temporary_program(&path)) => {}
            SystemAccess::Inspect(path) | SystemAccess::Execute(path) => self.read(&path, false),
            SystemAccess::Write { path, may_read, .. } => {
                if may_read {
                    self.read(&path, false);
                }
                self.write(&path, !may_read);
            }
            SystemAccess::Create(path) => self.write(&path, !path.exists()),
            SystemAccess::Unlink(path) => self.write(&path, false),
            SystemAccess::Move { from, to } => {
                self.write(&from, false);
                self.write(&to, true);
            }
            SystemAccess::Connect(SocketAddress::Path(path)) => {
                if let Some(path) = self.outside(&path) {
                    let aspect = if path.exists() { Aspect::Unknown } else { Aspect::Installed };
                    lock(&self.log).note(&path, aspect);
                }
            }
            SystemAccess::Connect(_) | SystemAccess::Bypass | SystemAccess::Unknown => {
                lock(&self.log).note(Path::new(""), Aspect::Unknown)
            }
            SystemAccess::Alter(_)
            | SystemAccess::Bind(_)
            | SystemAccess::Signal(_)
            | SystemAccess::Start => {}
        }
    }

    /// The user's own name for a path, unless it is runsayer's, the kernel's or a cache.
    fn outside(&self, path: &Path) -> Option<PathBuf> {
        if scratch::below(path).is_some() {
            return input_copies::original_of(path).and_then(|original| self.outside(&original));
        }
        let is_ours =
            path.strip_prefix(&self.cache).is_ok_and(|below| !below.starts_with(cache::CHECKOUTS));
        let is_kernels = ["/proc", "/sys", "/dev"].iter().any(|folder| path.starts_with(folder))
            && !path.starts_with("/dev/shm");
        (!is_ours && !is_kernels && !is_a_cache(path)).then(|| path.components().collect())
    }

    fn read(&self, written: &Path, is_opened: bool) {
        if !lock(&self.log).is_new(written, is_opened) {
            return;
        }
        let Some(path) = self.outside(written) else { return };
        let aspect = if written.as_os_str().as_bytes().ends_with(MODULES_SUFFIX) {
            Aspect::Modules
        } else if is_opened && path.is_dir() {
            Aspect::Entries
        } else if self.is_installed(&path) {
            Aspect::Installed
        } else {
            Aspect::Content
        };
        let mut log = lock(&self.log);
        if log.made.is_empty()
            || !path.ancestors().any(|part| log.made.contains(&path_digest(part)))
        {
            if aspect != Aspect::Entries || self.scope == MonitorScope::Reads {
                return log.note(&path, aspect);
            }
            // A framework lists the whole project, but only to find tests and their data.
            let Ok(below) = path.strip_prefix(&self.project) else { return };
            log.note(&path, Aspect::Tests);
            if below.iter().any(is_a_folder_of_tests) {
                log.note(&path, aspect);
            }
        }
    }

    fn write(&self, path: &Path, is_replaced: bool) {
        let Some(path) = self.outside(path) else { return };
        let mut log = lock(&self.log);
        log.written.extend(path.ancestors().take(2).map(path_digest));
        log.made.extend(is_replaced.then(|| path_digest(&path)));
    }

    fn is_installed(&self, path: &Path) -> bool {
        let is_hidden = |name: &OsStr| name.as_bytes().starts_with(b".");
        if !path.starts_with(&self.project) {
            return is_system_file(path)
                || path.iter().any(is_hidden) && !path.iter().any(|name| name == "..");
        }
        let folder = path.parent().filter(|_| path != self.project).unwrap_or(path);
        let installed = &mut lock(&self.log).installed;
        *installed.entry(folder.into()).or_insert_with(|| is_installed(folder, &self.project))
    }
}

impl AccessLog {
    fn is_new(&mut self, path: &Path, is_opened: bool) -> bool {
        if self.seen.len() >= MOST_PATHS {
            self.seen.clear();
        }
        self.seen.insert((path_digest(path), is_opened))
    }

    fn note(&mut self, path: &Path, aspect: Aspect) {
        let entry = match self.noted.len() {
            ..MOST_PATHS => (path.to_owned(), aspect),
            _ => (PathBuf::new(), Aspect::Unknown),
        };
        if !self.noted.contains_key(&entry) {
            let digest = digest(&entry.0, entry.1);
            let aspect = if digest.is_some() { entry.1 } else { Aspect::Unknown };
            let digest = digest.unwrap_or_default();
            trace!(path = %entry.0.display(), ?aspect, "noted a dependency");
            self.pending.push(Dependency { path: entry.0.clone(), aspect, digest });
            self.noted.insert(entry, digest);
        }
    }
}

fn is_a_folder_of_tests(name: &OsStr) -> bool {
    TEST_FOLDERS.iter().any(|known| name == *known)
}

/// None if it cannot be told, as of a pipe.
fn digest(path: &Path, aspect: Aspect) -> Option<Digest> {
    let digest = digest_of_target(path, aspect)?;
    Some(match path.read_link() {
        Ok(link) => Digest::of_parts([link.as_os_str().as_bytes(), &digest.to_bytes()]),
        Err(_) => digest,
    })
}

fn digest_of_target(path: &Path, aspect: Aspect) -> Option<Digest> {
    let of = |text: String| Some(Digest::of(text.as_bytes()));
    let about = match path.metadata() {
        _ if aspect == Aspect::Unknown => return None,
        Ok(about) => about,
        Err(error) => return of(format!("{:?}", error.raw_os_error())),
    };
    let stamp = format!("{} {} {}", about.len(), about.mtime(), about.mtime_nsec());
    let is_listed = matches!(aspect, Aspect::Entries | Aspect::Modules | Aspect::Tests);
    match aspect {
        _ if is_listed && about.is_dir() => names_in(path, aspect),
        _ if about.is_dir() => of("folder".into()),
        _ if !about.is_file() => None,
        Aspect::Installed => of(format!("{stamp} {} {}", about.ctime(), about.ctime_nsec())),
        _ if about.len() > LARGEST_HASHED => of(stamp),
        _ => {
            let content =
                File::open(path).and_then(Digest::of_reader).map_err(|error| error.raw_os_error());
            of(format!("{content:?} {}", about.mode() & libc::S_IXUSR))
        }
    }
}

fn names_in(folder: &Path, aspect: Aspect) -> Option<Digest> {
    let is_module = |path: &Path| match path.extension() {
        Some(_) => conventions().iter().any(|own| has_extension(path, own.module_extensions)),
        None => path.is_dir() && !path.join("store.sqlite").exists(),
    };
    let is_a_test = |path: &Path, name: &OsStr| match path.extension() {
        Some(_) => {
            conventions().iter().any(|own| has_extension(path, own.test_extensions))
                && name.to_string_lossy().to_lowercase().contains("test")
        }
        None => path.is_dir() && path.iter().rev().take(2).any(is_a_folder_of_tests),
    };
    let counts = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default();
        match aspect {
            _ if is_a_cache(name.as_ref()) || name == ".runsayer" => false,
            Aspect::Modules => is_module(path),
            Aspect::Tests => is_a_test(path, name),
            _ => true,
        }
    };
    let paths = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).filter(counts);
    let mut names: Vec<_> =
        paths.filter_map(|path| Some(path.file_name()?.as_bytes().to_vec())).collect();
    names.sort_unstable();
    Some(Digest::of_parts(names))
}
