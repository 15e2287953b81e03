//! Puts the probe back on a `PYTHONPATH` that a wrapper has replaced, as `PYTHONPATH=src pytest`
//! does, and names the code that an interpreter still runs without it.
//!
//! The monitor holds each new program before its `main`. Nothing in its environment can be moved or
//! added then, so every command gets a spare variable that is long enough to be overwritten with
//! the right `PYTHONPATH`. That names the probe's folder twice, by which `python_path.py` knows to
//! undo all this.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use tracing::debug;

use super::diagnosis::defeating_flag;
use super::modules::PATH_VARIABLE;
use super::packages::InstalledCopies;
use crate::code_registry::CodeRegistry;
use crate::monitor::{AccessObserver, SystemAccess};
use crate::paths::{file_name, read_text};

const SPARE: &str = "RUNSAYER_PYTHONPATH";
/// What the wrapper's variable is renamed to. It is as long as the old name.
const SET_ASIDE: &str = "RUNSAYER_P";
/// For the wrapper's own value.
const ROOM: usize = 1024;
/// Where `/proc/PID/stat` has the environment's address, counted from after the program's name.
const ENVIRONMENT_FIELD: usize = 47;

const PROBE: &str = "_runsayer/native.so";
/// All of a project's files have the same cause.
const MOST_NAMED: usize = 10;

pub fn spare_variable(startup: &Path) -> (&'static str, OsString) {
    let mut value = startup.as_os_str().to_owned();
    value.push(":".repeat(value.len() + ROOM));
    (SPARE, value)
}

/// Call it while the monitor holds a program that is starting.
pub fn restore_python_path(process: i32) {
    if is_python(process) && defeating_flag(&command_line(process)).is_none() {
        // If this fails, the code that runs untraced is named.
        if let Err(cause) = edit_environment(process) {
            debug!(process, %cause, "cannot look at a new interpreter's PYTHONPATH");
        }
    }
}

fn is_python(process: i32) -> bool {
    let program = fs::read_link(format!("/proc/{process}/exe")).unwrap_or_default();
    let name = file_name(&program);
    name.starts_with("python") && !name.starts_with("python2")
}

/// Of an interpreter, whatever name it was started by.
fn command_line(process: i32) -> Vec<String> {
    let line = read_text(format!("/proc/{process}/cmdline"));
    ["python"].into_iter().chain(line.split_terminator('\0').skip(1)).map(str::to_owned).collect()
}

fn edit_environment(process: i32) -> io::Result<()> {
    let Some(edited) = edited(&fs::read(format!("/proc/{process}/environ"))?) else {
        return Ok(());
    };
    debug!(process, "a wrapper replaced PYTHONPATH, so the probe is put back on it");
    let status = fs::read_to_string(format!("/proc/{process}/stat"))?;
    let field = status.rsplit(") ").next().and_then(|rest| rest.split(' ').nth(ENVIRONMENT_FIELD));
    let address = field.and_then(|field| field.parse().ok()).ok_or(io::ErrorKind::InvalidData)?;
    File::options().write(true).open(format!("/proc/{process}/mem"))?.write_all_at(&edited, address)
}

/// The same block of variables, each where it was. None if it needs no edit, or has no room.
fn edited(block: &[u8]) -> Option<Vec<u8>> {
    let find = |name: &str| {
        let mut end = 0;
        block.split(|&byte| byte == 0).find_map(|entry| {
            let start = end;
            end += entry.len() + 1;
            let value = entry.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?;
            Some((start..start + entry.len(), value))
        })
    };
    let (spare, folders) = find(SPARE)?;
    let folder = folders.split(|&byte| byte == b':').next()?;
    let given = find(PATH_VARIABLE);
    let users = given.as_ref().map(|given| given.1).filter(|path| !path.is_empty());
    if users.and_then(|path| path.split(|&byte| byte == b':').next()) == Some(folder) {
        return None;
    }
    let entries: Vec<_> = [folder, folder].into_iter().chain(users).collect();
    let variable = [PATH_VARIABLE.as_bytes(), b"=", &entries.join(&b':')].concat();
    let mut block = block.to_vec();
    block[spare.clone()].fill(0);
    block[spare].get_mut(..variable.len())?.copy_from_slice(&variable);
    if let Some((place, _)) = given {
        block[place][..PATH_VARIABLE.len()].copy_from_slice(SET_ASIDE.as_bytes());
    }
    Some(block)
}

pub struct UnprobedInterpreters {
    registry: Arc<CodeRegistry>,
    log: Mutex<InterpreterLog>,
}

#[derive(Default)]
struct InterpreterLog {
    /// The command line of each interpreter that has not loaded the probe yet.
    waiting: FxHashMap<i32, Vec<String>>,
    copies: InstalledCopies,
    named: FxHashSet<PathBuf>,
}

impl AccessObserver for UnprobedInterpreters {
    fn observe(&self, thread: i32, access: &SystemAccess) {
        let log = &mut *self.log.lock().expect("no thread panics while it notes an interpreter");
        match access {
            SystemAccess::Start if is_python(thread) => {
                log.waiting.insert(thread, command_line(thread));
            }
            SystemAccess::Start => drop(log.waiting.remove(&thread)),
            SystemAccess::Read(path) if log.waiting.contains_key(&thread) => {
                if path.ends_with(PROBE) {
                    log.waiting.remove(&thread);
                } else if log.named.len() < MOST_NAMED {
                    self.name_if_run(path, thread, log);
                }
            }
            _ => {}
        }
    }
}

impl UnprobedInterpreters {
    pub fn new(registry: &Arc<CodeRegistry>) -> Self {
        Self { registry: Arc::clone(registry), log: Mutex::default() }
    }

    fn name_if_run(&self, opened: &Path, thread: i32, log: &mut InterpreterLog) {
        let (command, sources) = (&log.waiting[&thread], &self.registry.sources);
        let Some(file) = imported_file(opened).or_else(|| script(opened, command)) else { return };
        let path = log.copies.source_of(&file, sources).ok().flatten().unwrap_or(file);
        if path.is_file() && sources.locate(&path).is_traced() && log.named.insert(path.clone()) {
            let cause = match defeating_flag(command) {
                Some(flag) => format!("Python's -{flag} flag keeps the recorder out; remove it"),
                None => "a Python process had no probe; use a supported CPython, and pass on \
                         PYTHONPATH and the RUNSAYER_* variables to it"
                    .to_owned(),
            };
            self.registry.warn_untraced(path, cause);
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The variables as a program finds them, by where each began.
    fn after_edit(others: &[&str]) -> Option<Vec<String>> {
        let (name, value) = spare_variable(Path::new("/probe"));
        let spare = format!("{name}={}", value.display());
        let variables = [&["A=1", spare.as_str()], others].concat();
        let block = edited((variables.join("\0") + "\0").as_bytes())?;
        let mut rest = std::str::from_utf8(&block).unwrap();
        let read = |variable: &&str| {
            let (place, later) = rest.split_at(variable.len() + 1);
            rest = later;
            place.split_once('\0').unwrap().0.to_owned()
        };
        Some(variables.iter().map(read).collect())
    }

    #[test]
    fn the_probe_goes_before_the_wrappers_path_and_no_variable_moves() {
        let (ours, wrappers) = ("PYTHONPATH=/probe:/probe:src:/probe", "RUNSAYER_P=src:/probe");
        let variables = after_edit(&["PYTHONPATH=src:/probe", "PYTHONPATHS=b"]).unwrap();
        assert_eq!(variables, ["A=1", ours, wrappers, "PYTHONPATHS=b"]);
        // An empty entry would add the working folder.
        assert_eq!(after_edit(&["PYTHONPATH="]).unwrap()[1], "PYTHONPATH=/probe:/probe");
        assert_eq!(after_edit(&[]).unwrap()[1], "PYTHONPATH=/probe:/probe");
    }

    #[test]
    fn a_path_that_has_the_probe_first_or_is_too_long_is_left_alone() {
        assert_eq!(after_edit(&["PYTHONPATH=/probe:src"]), None);
        assert_eq!(edited(b"PYTHONPATH=src\0"), None);
        for length in ROOM - 20..ROOM + 20 {
            let path = "a".repeat(length);
            let edited = after_edit(&[&format!("PYTHONPATH={path}")]);
            assert!(edited.map_or(length > ROOM, |variables| variables[1].ends_with(&path)));
        }
    }
}
