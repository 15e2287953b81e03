//! What a recording has learned of the program's code, in any language: its files and its units.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, RwLock};

use runsayer_trace::{Digest, Operator, Unit, Units};

use crate::recorded::{CodeFile, Recorded, Warning};
use crate::setup::Mutating;
use crate::sources::{Place, Sources};

/// The threads that serve rewritten code fill it.
pub struct Catalogue {
    pub sources: Sources,
    pub mutating: Mutating,
    units: RwLock<Units>,
    log: Mutex<Log>,
    rewrites: AtomicUsize,
}

#[derive(Default)]
struct Log {
    loaded: BTreeMap<PathBuf, Place>,
    news: Vec<Recorded>,
    found_packages: BTreeSet<String>,
    libraries: BTreeSet<String>,
}

impl Catalogue {
    pub fn new(sources: Sources, mutating: Mutating) -> Self {
        let (units, log, rewrites) = Default::default();
        Self { sources, mutating, units, log, rewrites }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no thread panics while it has the log")
    }

    /// Notes that the program loaded a file of code. `place` is asked the first time.
    pub fn load(&self, path: &Path, place: impl FnOnce() -> Place) -> Place {
        self.note(path, || fs::read(path).ok().map(|content| Digest::of(&content)), place)
    }

    /// The same for a source file that the program was compiled from, when it had this digest.
    pub fn load_compiled(
        &self,
        path: &Path,
        digest: Digest,
        place: impl FnOnce() -> Place,
    ) -> Place {
        self.note(path, || Some(digest), place)
    }

    fn note(
        &self,
        path: &Path,
        digest: impl FnOnce() -> Option<Digest>,
        place: impl FnOnce() -> Place,
    ) -> Place {
        let log = &mut *self.log();
        let known = log.loaded.entry(path.to_owned()).or_insert_with(|| {
            let file = digest().map(|digest| CodeFile { path: path.to_owned(), digest });
            log.news.extend(file.map(Recorded::CodeFile));
            place()
        });
        known.clone()
    }

    /// Notes that the program has code of this one among the sources' packages.
    pub fn note_package(&self, name: &str) {
        self.log().found_packages.insert(name.to_owned());
    }

    /// A package among the sources that the program has nothing of.
    pub fn missing_package(&self) -> Option<&str> {
        let log = self.log();
        self.sources
            .packages()
            .iter()
            .map(String::as_str)
            .find(|&name| !log.found_packages.contains(name))
    }

    /// Notes that traced code uses a dependency that is not traced. `--source` takes this name.
    pub fn note_library(&self, name: String) {
        self.log().libraries.insert(name);
    }

    pub fn libraries(&self) -> BTreeSet<String> {
        self.log().libraries.clone()
    }

    pub fn warn(&self, warning: Warning) {
        self.log().news.push(Recorded::Warning(warning));
    }

    /// The program waits for `work`, so its time does not count towards a timeout.
    pub fn rewriting<T>(&self, work: impl FnOnce() -> T) -> T {
        self.rewrites.fetch_add(1, Relaxed);
        let result = work();
        self.rewrites.fetch_sub(1, Relaxed);
        result
    }

    pub fn is_rewriting(&self) -> bool {
        self.rewrites.load(Relaxed) > 0
    }

    /// Every unit is news: one that no run enters may still hold a table that they read.
    pub fn add_unit(&self, unit: Unit, operators: Vec<Operator>) {
        let mut units = self.units.write().expect("no thread panics while it has the units");
        if units.get(unit.id).is_none() {
            let unit = Arc::new(unit);
            let news = &mut self.log().news;
            news.push(Recorded::Unit(Arc::clone(&unit)));
            if self.mutating == Mutating::Survey {
                news.push(Recorded::Operators(unit.id, operators));
            }
            units.insert(unit);
        }
    }

    pub fn units(&self) -> &RwLock<Units> {
        &self.units
    }

    /// The files and units loaded and the warnings due since the last call.
    pub fn take_news(&self) -> Vec<Recorded> {
        std::mem::take(&mut self.log().news)
    }

    pub fn has_traced_a_file(&self) -> bool {
        self.units.read().is_ok_and(|units| units.count() > 0)
    }

    pub fn with_loaded<T>(&self, read: impl FnOnce(&BTreeMap<PathBuf, Place>) -> T) -> T {
        read(&self.log().loaded)
    }
}
