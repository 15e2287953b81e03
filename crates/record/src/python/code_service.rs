//! Answers a process that is about to load a file: with rewritten code if the file is traced.
//!
//! So the recorder also learns every file that the program loads.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_trace::UnitId;
use rustc_hash::FxHashMap;

use super::installed::InstalledCopies;
use super::packages::PackageFinder;
use super::rewriter::{Interpreter, Request, Rewriter, Rewritten};
use crate::cache::CHECKOUTS;
use crate::catalogue::Catalogue;
use crate::listener::Listener;
use crate::probes::Brief;
use crate::recorded::Warning;
use crate::sources::Place;

const LONGEST_QUESTION: u64 = 1 << 16;

pub fn start(socket: &Path, brief: &Brief, probe_files: &Path) -> io::Result<Listener> {
    let mut server = Server {
        catalogue: Arc::clone(brief.catalogue),
        own_files: probe_files.parent().unwrap_or(probe_files).to_owned(),
        rewriter: Rewriter::new(probe_files, Arc::clone(brief.selection)),
        answers: FxHashMap::default(),
        packages: PackageFinder::default(),
        copies: InstalledCopies::default(),
    };
    Listener::start(socket, move |stream| server.converse(stream))
}

struct Server {
    catalogue: Arc<Catalogue>,
    own_files: PathBuf,
    rewriter: Rewriter,
    answers: FxHashMap<UnitId, Vec<u8>>,
    packages: PackageFinder,
    copies: InstalledCopies,
}

impl Server {
    fn converse(&mut self, mut stream: UnixStream) -> io::Result<()> {
        let mut question = Vec::new();
        (&stream).take(LONGEST_QUESTION).read_to_end(&mut question)?;
        stream.write_all(self.answer(&question).unwrap_or_default())
    }

    /// None tells the process to run the file as it is.
    fn answer(&mut self, question: &[u8]) -> Option<&[u8]> {
        let words: Vec<_> = question.split(|&byte| byte == 0).collect();
        let [role, executable, version, &[optimize], path] = words[..] else { return None };
        let path = &self.copies.original(Path::new(OsStr::from_bytes(path)), &self.catalogue);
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
            let answer = Arc::clone(&self.catalogue).rewriting(|| self.rewrite(path, request));
            self.answers.insert(id, answer);
        }
        self.answers.get(&id).map(Vec::as_slice)
    }

    /// Logs a file, and gives its unit's path and qualifier if it is traced.
    fn note(&mut self, path: &Path) -> Option<(String, String)> {
        if path.strip_prefix(&self.own_files).is_ok_and(|it| !it.starts_with(CHECKOUTS)) {
            return None;
        }
        let in_package = self.packages.locate(path, &self.catalogue);
        let place = self.catalogue.load(path, || match self.catalogue.sources.locate(path) {
            traced @ Place::Traced { .. } => traced,
            other => in_package.unwrap_or(other),
        });
        let Place::Traced { name, folder } = place else { return None };
        Some((name.clone(), qualifier(&name, &folder)))
    }

    fn rewrite(&mut self, path: &Path, request: Request) -> Vec<u8> {
        let (id, is_traced) = (self.rewriter.id(&request), request.names.is_some());
        match self.rewriter.rewrite(request, self.catalogue.mutating.fault_in(id)) {
            Ok(Rewritten { unit, operators, code }) => {
                if let Some(unit) = unit {
                    self.catalogue.add_unit(unit, operators);
                }
                [&id.0.to_bytes(), &code[..]].concat()
            }
            Err(cause) => {
                if is_traced {
                    let cause = cause.to_string();
                    self.catalogue.warn(Warning::FileNotTraced { path: path.into(), cause });
                }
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
