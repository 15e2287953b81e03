//! Names the code of the sources that an interpreter runs without the probe.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::diagnosis::defeating_flag;
use super::installed::InstalledCopies;
use super::python_path::{command_line, is_python};
use crate::catalogue::Catalogue;
use crate::monitor::Access;
use crate::recorded::Warning;
use crate::sources::Place;

const PROBE: &str = "_runsayer/native.so";
/// All of a project's files have the same cause.
const MOST_NAMED: usize = 10;

pub struct UnprobedInterpreters {
    catalogue: Arc<Catalogue>,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    /// The command line of each interpreter that has not loaded the probe yet.
    waiting: FxHashMap<i32, Vec<String>>,
    copies: InstalledCopies,
    named: FxHashSet<PathBuf>,
}

impl UnprobedInterpreters {
    pub fn new(catalogue: &Arc<Catalogue>) -> Arc<Self> {
        Arc::new(Self { catalogue: Arc::clone(catalogue), log: Mutex::default() })
    }

    pub fn hear(&self, thread: i32, access: &Access) {
        let log = &mut *self.log.lock().expect("no thread panics while it notes an interpreter");
        match access {
            Access::Start if is_python(thread) => {
                log.waiting.insert(thread, command_line(thread));
            }
            Access::Start => drop(log.waiting.remove(&thread)),
            Access::Read(path) if log.waiting.contains_key(&thread) => {
                if path.ends_with(PROBE) {
                    log.waiting.remove(&thread);
                } else if log.named.len() < MOST_NAMED {
                    self.name_if_run(path, thread, log);
                }
            }
            _ => {}
        }
    }

    fn name_if_run(&self, opened: &Path, thread: i32, log: &mut Log) {
        let (command, sources) = (&log.waiting[&thread], &self.catalogue.sources);
        let Some(file) = imported_file(opened).or_else(|| script(opened, command)) else { return };
        let path = log.copies.source_of(&file, sources).ok().flatten().unwrap_or(file);
        if path.is_file()
            && matches!(sources.locate(&path), Place::Traced { .. })
            && log.named.insert(path.clone())
        {
            let cause = match defeating_flag(command) {
                Some(flag) => format!("Python's -{flag} flag keeps the recorder out; remove it"),
                None => "a Python process had no probe; use a supported CPython, and pass on \
                         PYTHONPATH and the RUNSAYER_* variables to it"
                    .to_owned(),
            };
            self.catalogue.warn(Warning::FileNotTraced { path, cause });
        }
    }
}

/// An import tries to open the cached bytecode, even if there is none. A linter does not.
fn imported_file(opened: &Path) -> Option<PathBuf> {
    let cache = opened.parent().filter(|folder| folder.ends_with("__pycache__"))?;
    let (module, _) = opened.file_name()?.to_str()?.strip_suffix(".pyc")?.split_once('.')?;
    Some(cache.with_file_name(format!("{module}.py")).components().collect())
}

fn script(opened: &Path, command: &[String]) -> Option<PathBuf> {
    let mut words = command.iter().skip(1);
    let script = loop {
        match words.next()?.as_str() {
            "-W" | "-X" => drop(words.next()),
            word if !word.starts_with('-') => break Path::new(word),
            flags if !flags.starts_with("--") && flags.ends_with(['c', 'm']) => return None,
            _ => {}
        }
    };
    let script = script.strip_prefix(".").unwrap_or(script);
    opened.ends_with(script).then(|| opened.components().collect())
}
