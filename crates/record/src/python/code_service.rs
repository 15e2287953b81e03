//! Answers a process that is about to load a file: with rewritten code if the file is traced.
//!
//! So the recorder also learns every file that the program loads.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, RwLock};
use std::thread::JoinHandle;
use std::time::Duration;

use runsayer_trace::{Digest, Unit, UnitId, Units};
use rustc_hash::FxHashMap;

use super::rewriter::{Interpreter, Request, Rewriter};
use crate::recorded::{CodeFile, Recorded, Warning};
use crate::selection::Selection;
use crate::sources::{Place, Sources};

const LONGEST_QUESTION: u64 = 1 << 16;
/// A process that is suspended in mid-question must not hold up the others for good.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct CodeService {
    shared: Arc<Shared>,
    socket: PathBuf,
    thread: Option<JoinHandle<()>>,
}

struct Shared {
    sources: Sources,
    units: RwLock<Units>,
    log: Mutex<Log>,
    is_rewriting: AtomicBool,
    is_closing: AtomicBool,
}

#[derive(Default)]
struct Log {
    loaded: BTreeMap<PathBuf, Place>,
    news: Vec<Recorded>,
}

impl CodeService {
    pub fn start(
        socket: &Path,
        sources: Sources,
        selection: &Arc<Selection>,
        probe_files: &Path,
    ) -> io::Result<Self> {
        let listener = UnixListener::bind(socket)?;
        let shared = Arc::new(Shared {
            sources,
            units: RwLock::default(),
            log: Mutex::default(),
            is_rewriting: AtomicBool::new(false),
            is_closing: AtomicBool::new(false),
        });
        let mut server = Server {
            shared: Arc::clone(&shared),
            own_files: probe_files.parent().unwrap_or(probe_files).to_owned(),
            rewriter: Rewriter::new(probe_files, Arc::clone(selection)),
            answers: FxHashMap::default(),
        };
        let thread = std::thread::spawn(move || server.serve(&listener));
        Ok(Self { shared, socket: socket.to_owned(), thread: Some(thread) })
    }

    pub fn is_rewriting(&self) -> bool {
        self.shared.is_rewriting.load(Relaxed)
    }

    pub fn units(&self) -> &RwLock<Units> {
        &self.shared.units
    }

    /// A unit that a trace refers to.
    pub fn unit(&self, id: UnitId) -> Arc<Unit> {
        let units = self.units().read().expect("no thread panics while it adds a unit");
        Arc::clone(units.get(id).expect("traces keep only sites of known units"))
    }

    /// The files loaded and the warnings due since the last call.
    pub fn take_news(&self) -> Vec<Recorded> {
        std::mem::take(&mut self.shared.log().news)
    }

    pub fn has_traced_a_file(&self) -> bool {
        self.shared.log().loaded.values().any(|place| matches!(place, Place::Traced { .. }))
    }

    pub fn with_loaded<T>(&self, read: impl FnOnce(&Sources, &BTreeMap<PathBuf, Place>) -> T) -> T {
        read(&self.shared.sources, &self.shared.log().loaded)
    }
}

impl Drop for CodeService {
    fn drop(&mut self) {
        self.shared.is_closing.store(true, Relaxed);
        // Connecting wakes the thread.
        if let (Ok(_), Some(thread)) = (UnixStream::connect(&self.socket), self.thread.take()) {
            let _ = thread.join();
        }
    }
}

impl Shared {
    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no thread panics while it has the log")
    }
}

struct Server {
    shared: Arc<Shared>,
    own_files: PathBuf,
    rewriter: Rewriter,
    answers: FxHashMap<UnitId, Vec<u8>>,
}

impl Server {
    fn serve(&mut self, listener: &UnixListener) {
        for stream in listener.incoming().flatten() {
            if self.shared.is_closing.load(Relaxed) {
                return;
            }
            // A process that has gone needs no answer.
            let _ = self.converse(stream);
        }
    }

    fn converse(&mut self, mut stream: UnixStream) -> io::Result<()> {
        stream.set_read_timeout(Some(PATIENCE))?;
        let mut question = Vec::new();
        (&stream).take(LONGEST_QUESTION).read_to_end(&mut question)?;
        stream.write_all(self.answer(&question).unwrap_or_default())
    }

    /// None tells the process to run the file as it is.
    fn answer(&mut self, question: &[u8]) -> Option<&[u8]> {
        let words: Vec<_> = question.split(|&byte| byte == 0).collect();
        let [role, executable, version, &[optimize], path] = words[..] else { return None };
        let path = Path::new(OsStr::from_bytes(path));
        let names = self.note(path);
        match (role, &names) {
            (b"query", Some(_)) => return Some(b"traced"),
            (b"main", _) | (_, Some(_)) => {}
            _ => return None,
        }
        let interpreter = &Interpreter {
            executable: OsStr::from_bytes(executable).to_owned(),
            version: version.to_vec(),
            optimize: optimize.checked_sub(b'0')?,
        };
        let request = Request { interpreter, source: &fs::read(path).ok()?, names };
        let id = self.rewriter.id(&request);
        if !self.answers.contains_key(&id) {
            self.shared.is_rewriting.store(true, Relaxed);
            let answer = self.rewrite(path, request);
            self.shared.is_rewriting.store(false, Relaxed);
            self.answers.insert(id, answer);
        }
        self.answers.get(&id).map(Vec::as_slice)
    }

    /// Logs a file, and gives its unit's path and qualifier if it is traced.
    fn note(&self, path: &Path) -> Option<(String, String)> {
        if path.starts_with(&self.own_files) {
            return None;
        }
        let log = &mut *self.shared.log();
        let place = log.loaded.entry(path.to_owned()).or_insert_with(|| {
            if let Ok(content) = fs::read(path) {
                let file = CodeFile { path: path.to_owned(), digest: Digest::of(&content) };
                log.news.push(Recorded::CodeFile(file));
            }
            self.shared.sources.locate(path)
        });
        let Place::Traced { name, folder } = place else { return None };
        Some((name.clone(), qualifier(name, folder)))
    }

    fn rewrite(&mut self, path: &Path, request: Request) -> Vec<u8> {
        let (id, is_traced) = (self.rewriter.id(&request), request.names.is_some());
        match self.rewriter.rewrite(request) {
            Ok(rewritten) => {
                if let (Some(unit), Ok(mut units)) = (rewritten.unit, self.shared.units.write()) {
                    units.insert(Arc::new(unit));
                }
                [&id.0.to_bytes(), &rewritten.code[..]].concat()
            }
            Err(cause) => {
                let warning =
                    Warning::FileNotTraced { path: path.into(), cause: cause.to_string() };
                self.shared.log().news.extend(is_traced.then_some(Recorded::Warning(warning)));
                Vec::new()
            }
        }
    }
}

/// The module's dotted name and a dot, including any packages that `folder` is in.
fn qualifier(name: &str, folder: &Path) -> String {
    let packages = folder.ancestors().take_while(|it| it.join("__init__.py").exists());
    let mut parts: Vec<_> = packages.filter_map(|it| it.file_name()?.to_str()).collect();
    parts.reverse();
    parts.extend(name.strip_suffix(".py").unwrap_or(name).split('/'));
    parts.iter().filter(|&&part| part != "__init__").map(|part| format!("{part}.")).collect()
}
