//! What a program reads besides its input, so that its runs are reused only while that is the same.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use runsayer_trace::{Aspect, Dependency, Digest};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::input_copies;
use crate::monitor::{self, Access, Address, Interest};
use crate::python::{UnprobedInterpreters, restore_python_path};
use crate::scratch;
use crate::sources::is_installed;
use crate::{Confinement, Setup, cache};

/// A larger file is known by its size and time.
const LARGEST_HASHED: u64 = 64 << 20;
/// Checking more would take about as long as running the program.
const MOST_PATHS: usize = 200_000;
const SYSTEM_FOLDERS: [&str; 8] =
    ["/usr", "/lib", "/lib64", "/bin", "/sbin", "/etc", "/opt", "/nix"];
const TEST_FOLDERS: [&str; 4] = ["test", "tests", "testdata", "testing"];
const CODE_ENDINGS: [&str; 9] = ["py", "java", "kt", "scala", "groovy", "rs", "c", "cc", "cpp"];
/// How Python's probe spells a folder that is listed only to find modules.
const MODULES_SUFFIX: &[u8] = b"/./.";

pub struct Dependencies {
    project: PathBuf,
    cache: PathBuf,
    interest: Interest,

    log: Mutex<Log>,
    has_given_up: AtomicBool,
}

#[derive(Default)]
struct Log {
    noted: FxHashMap<(PathBuf, Aspect), Digest>,
    /// The paths as they were written, and whether they were opened. Most are read many times.
    heard: FxHashSet<(Digest, bool)>,
    /// Whether each folder of the project is among installed packages.
    installed: FxHashMap<PathBuf, bool>,
    /// What the program made or overwrote before it had looked at it.
    made: FxHashSet<Digest>,
    /// What it may have changed, and the folders of those.
    written: FxHashSet<Digest>,
    news: Vec<Dependency>,
}

/// One worker's part in it.
pub struct Watch {
    dependencies: Arc<Dependencies>,
    run: Arc<Mutex<WatchedRun>>,
    unprobed: Option<Arc<UnprobedInterpreters>>,
}

#[derive(Default)]
struct WatchedRun {
    /// It is stored with the run, and is no dependency of the others.
    input: PathBuf,
    lacked_privileges: bool,
}

impl Watch {
    pub fn new(dependencies: &Arc<Dependencies>) -> Self {
        Self { dependencies: Arc::clone(dependencies), run: Arc::default(), unprobed: None }
    }

    /// For a program that is to be traced.
    pub fn with_probes(self, unprobed: &Arc<UnprobedInterpreters>) -> Self {
        Self { unprobed: Some(Arc::clone(unprobed)), ..self }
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
        let unprobed = self.unprobed.clone();
        let handler = move |thread, access: Access| {
            if let Some(unprobed) = &unprobed {
                if matches!(access, Access::Start) {
                    restore_python_path(thread);
                }
                unprobed.hear(thread, &access);
            }
            let mut run = lock(&run);
            if let Access::Execute(path) = &access
                && monitor::drops_privileges()
                && gives_privileges(path)
            {
                dependencies.give_up();
                run.lacked_privileges = true;
            }
            if access.path() != Some(&run.input) {
                dependencies.hear(access);
            }
            Ok(())
        };
        if !self.dependencies.has_given_up.load(Relaxed)
            && let Ok(started) = monitor::spawn(command, self.dependencies.interest, handler)
        {
            return started;
        }
        self.dependencies.give_up();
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

pub fn is_system_file(path: &Path) -> bool {
    SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// What interpreters and test frameworks keep for their own speed.
pub(crate) fn is_a_cache(path: &Path) -> bool {
    path.iter().map(OsStrExt::as_bytes).any(|name| {
        matches!(name, b"__pycache__" | b".pytest_cache")
            || name.starts_with(b"hsperfdata_")
            || name.starts_with(b"pytest-cache-files-")
    })
}

impl Dependencies {
    pub fn of(setup: &Setup) -> Arc<Self> {
        let (log, has_given_up) = Default::default();
        let project = setup.folder.canonicalize().unwrap_or_else(|_| setup.folder.clone());
        let interest = if setup.is_reusable { Interest::Reads } else { Interest::Opens };
        let dependencies = Self { project, cache: cache::path(), interest, log, has_given_up };
        if !setup.is_reusable || setup.confinement == Confinement::All {
            dependencies.log().note(Path::new(""), Aspect::Unknown);
        }
        Arc::new(dependencies)
    }

    /// From now on programs are not watched, and no run of the recording is reused.
    fn give_up(&self) {
        self.has_given_up.store(true, Relaxed);
        self.log().note(Path::new(""), Aspect::Unknown);
    }

    pub fn take_news(&self) -> Vec<Dependency> {
        std::mem::take(&mut self.log().news)
    }

    /// The last news. What the program has itself changed says nothing of anyone's edits.
    pub fn finish(&self) -> Vec<Dependency> {
        let mut log = self.log();
        let changed = log.noted.iter().filter(|((path, aspect), before)| {
            log.written.contains(&key(path)) && digest(path, *aspect) != Some(**before)
        });
        let changed: Vec<_> = changed.map(|((path, _), _)| path.clone()).collect();
        changed.iter().for_each(|path| log.note(path, Aspect::Unknown));
        std::mem::take(&mut log.news)
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        lock(&self.log)
    }

    fn hear(&self, access: Access) {
        match access {
            Access::Read(path) => self.read(&path, true),
            // It is there only for this recording, and its probes know what it was built from.
            Access::Execute(path) if crate::native::is_lent(&path) => {}
            Access::Inspect(path) | Access::Execute(path) => self.read(&path, false),
            Access::Write { path, may_read, .. } => {
                if may_read {
                    self.read(&path, false);
                }
                self.write(&path, !may_read);
            }
            Access::Create(path) => self.write(&path, !path.exists()),
            Access::Unlink(path) => self.write(&path, false),
            Access::Move { from, to } => {
                self.write(&from, false);
                self.write(&to, true);
            }
            Access::Connect(Address::Path(path)) => {
                if let Some(path) = self.outside(&path) {
                    self.log().note(
                        &path,
                        if path.exists() { Aspect::Unknown } else { Aspect::Installed },
                    );
                }
            }
            Access::Connect(_) | Access::Bypass | Access::Unknown => {
                self.log().note(Path::new(""), Aspect::Unknown)
            }
            Access::Alter(_) | Access::Bind(_) | Access::Signal(_) | Access::Start => {}
        }
    }

    /// The user's own name for a path, unless it is runsayer's, the kernel's or a cache.
    fn outside(&self, path: &Path) -> Option<PathBuf> {
        if scratch::contains(path) {
            return input_copies::original_of(path).and_then(|original| self.outside(&original));
        }
        let is_ours =
            path.strip_prefix(&self.cache).is_ok_and(|below| !below.starts_with(cache::CHECKOUTS));
        let is_kernels = ["/proc", "/sys", "/dev"].iter().any(|folder| path.starts_with(folder))
            && !path.starts_with("/dev/shm");
        (!is_ours && !is_kernels && !is_a_cache(path)).then(|| path.components().collect())
    }

    fn read(&self, written: &Path, is_opened: bool) {
        if !self.log().is_new(written, is_opened) {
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
        let mut log = self.log();
        if log.made.is_empty() || !path.ancestors().any(|part| log.made.contains(&key(part))) {
            if aspect != Aspect::Entries || self.interest == Interest::Reads {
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
        let mut log = self.log();
        log.written.extend(path.ancestors().take(2).map(key));
        log.made.extend(is_replaced.then(|| key(&path)));
    }

    fn is_installed(&self, path: &Path) -> bool {
        let is_hidden = |name: &OsStr| name.as_bytes().starts_with(b".");
        match path.starts_with(&self.project) {
            true => {
                let folder = path.parent().filter(|_| path != self.project).unwrap_or(path);
                let mut log = self.log();
                *log.installed
                    .entry(folder.into())
                    .or_insert_with(|| is_installed(folder, &self.project))
            }
            false => {
                is_system_file(path)
                    || path.iter().any(is_hidden) && !path.iter().any(|name| name == "..")
            }
        }
    }
}

impl Log {
    fn is_new(&mut self, path: &Path, is_opened: bool) -> bool {
        if self.heard.len() >= MOST_PATHS {
            self.heard.clear();
        }
        self.heard.insert((key(path), is_opened))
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
            self.news.push(Dependency { path: entry.0.clone(), aspect, digest });
            self.noted.insert(entry, digest);
        }
    }
}

fn key(path: &Path) -> Digest {
    Digest::of(path.as_os_str().as_bytes())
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
    match aspect {
        Aspect::Entries | Aspect::Modules | Aspect::Tests if about.is_dir() => {
            names_in(path, aspect)
        }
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
        Some(ending) => ["py", "pyc", "so"].iter().any(|known| ending == *known),
        None => path.is_dir() && !path.join("store.sqlite").exists(),
    };
    let is_a_test = |path: &Path, name: &OsStr| match path.extension() {
        Some(ending) => {
            CODE_ENDINGS.iter().any(|known| ending == *known)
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
