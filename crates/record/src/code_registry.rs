//! What a recording has learned of the program's code, in any language: its files and its units.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, RwLock, RwLockReadGuard};

use runsayer_trace::{Digest, Operator, Unit, Units};
use tracing::trace;

use crate::function_filter::FunctionFilter;
use crate::recorded::{CodeFile, Recorded, RecorderWarning};
use crate::setup::MutationMode;
use crate::sources::{SourcePlace, SourceRoots};

/// The threads that serve rewritten code fill it.
pub struct CodeRegistry {
    pub sources: SourceRoots,
    pub mutating: MutationMode,
    /// Which functions get probes.
    pub filter: FunctionFilter,
    pub unit_lock: RwLock<Units>,
    log: Mutex<LoadLog>,
    /// How many processes are waiting for rewritten code.
    pub rewrites: AtomicUsize,
}

#[derive(Default)]
struct LoadLog {
    loaded: BTreeMap<PathBuf, SourcePlace>,
    pending: Vec<Recorded>,
    found_packages: BTreeSet<String>,
    libraries: BTreeSet<String>,
}

impl CodeRegistry {
    pub fn new(sources: SourceRoots, filter: FunctionFilter, mutating: MutationMode) -> Self {
        let (unit_lock, log, rewrites) = Default::default();
        Self { sources, mutating, filter, unit_lock, log, rewrites }
    }

    fn log(&self) -> MutexGuard<'_, LoadLog> {
        self.log.lock().expect("no thread panics while it has the log")
    }

    /// Notes that the program loaded a file of code. `place` is asked the first time.
    pub fn load(&self, path: &Path, place: impl FnOnce() -> SourcePlace) -> SourcePlace {
        self.load_version(path, || fs::read(path).ok().map(|content| Digest::of(&content)), place)
    }

    /// The same where the file may have changed since the program was compiled from it.
    pub fn load_version(
        &self,
        path: &Path,
        digest: impl FnOnce() -> Option<Digest>,
        place: impl FnOnce() -> SourcePlace,
    ) -> SourcePlace {
        if let Some(known) = self.log().loaded.get(path) {
            return known.clone();
        }
        let (file, place) =
            (digest().map(|digest| CodeFile { path: path.into(), digest }), place());
        trace!(file = %path.display(), is_traced = place.is_traced(), "loaded code");
        let mut log = self.log();
        if log.loaded.insert(path.into(), place.clone()).is_none() {
            log.pending.extend(file.map(Recorded::CodeFile));
        }
        place
    }

    /// Notes that the program has code of this one among the sources' packages.
    pub fn note_package(&self, name: &str) {
        self.log().found_packages.insert(name.to_owned());
    }

    /// A package among the sources that the program has nothing of.
    pub fn missing_package(&self) -> Option<&str> {
        let (log, mut names) = (self.log(), self.sources.packages().iter().map(String::as_str));
        names.find(|&name| !log.found_packages.contains(name))
    }

    /// Notes that traced code uses a dependency that is not traced. `--source` takes this name.
    pub fn note_library(&self, name: String) {
        self.log().libraries.insert(name);
    }

    pub fn libraries(&self) -> BTreeSet<String> {
        self.log().libraries.clone()
    }

    pub fn warn(&self, warning: RecorderWarning) {
        self.log().pending.push(Recorded::Warning(warning));
    }

    pub fn warn_untraced(&self, path: impl Into<PathBuf>, cause: impl Into<String>) {
        self.warn(RecorderWarning::FileNotTraced { path: path.into(), cause: cause.into() });
    }

    /// The program waits for `work`, so its time does not count towards a timeout.
    pub fn rewriting<T>(&self, work: impl FnOnce() -> T) -> T {
        self.rewrites.fetch_add(1, Relaxed);
        let result = work();
        self.rewrites.fetch_sub(1, Relaxed);
        result
    }

    /// Every unit is passed on: one that no run enters may still hold a table that they read.
    pub fn add_unit(&self, unit: Unit, operators: Vec<Operator>) {
        let mut units = self.unit_lock.write().expect("no thread panics while it has the units");
        if units.get(unit.id).is_none() {
            let unit = Arc::new(unit);
            let pending = &mut self.log().pending;
            pending.push(Recorded::Unit(Arc::clone(&unit)));
            if self.mutating == MutationMode::Survey {
                pending.push(Recorded::Operators(unit.id, operators));
            }
            units.insert(unit);
        }
    }

    pub fn units(&self) -> RwLockReadGuard<'_, Units> {
        self.unit_lock.read().expect("no thread panics while it has the units")
    }

    /// The files and units loaded and the warnings due since the last call.
    pub fn take_pending(&self) -> Vec<Recorded> {
        std::mem::take(&mut self.log().pending)
    }

    pub fn has_traced_a_file(&self) -> bool {
        self.units().count() > 0
    }

    /// The files of code that were loaded at such a place.
    pub fn loaded(&self, is_wanted: impl Fn(&SourcePlace) -> bool) -> Vec<PathBuf> {
        let log = self.log();
        let wanted = log.loaded.iter().filter(|(_, place)| is_wanted(place));
        wanted.map(|(file, _)| file.clone()).collect()
    }

    pub fn has_loaded_nothing(&self) -> bool {
        self.log().loaded.is_empty()
    }
}
