//! Answers a process that is about to load a file: with rewritten code if the file is traced.
//!
//! So the recorder also learns every file that the program loads.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_trace::Digest;
use rustc_hash::{FxHashMap, FxHashSet};
use zip::ZipArchive;

use super::modules::is_package;
use super::packages::{InstalledCopies, PackageFinder, locate_other_version};
use super::rewriter::{Interpreter, RewriteRequest, Rewriter, Rewritten};
use crate::cache::CHECKOUTS;
use crate::code_registry::CodeRegistry;
use crate::error::Result;
use crate::language::ProbeContext;
use crate::paths::has_extension;
use crate::socket_server::SocketServer;
use crate::sources::SourcePlace;

/// A question may hold a syntax tree.
const LONGEST_QUESTION: u64 = 1 << 28;
const LARGEST_SOURCE: u64 = 1 << 26;

pub fn start(socket: &Path, context: &ProbeContext, probe_files: &Path) -> Result<SocketServer> {
    let mut server = CodeServer {
        registry: Arc::clone(context.registry),
        checked: FxHashMap::default(),
        named_as_untraced: FxHashSet::default(),
        own_files: probe_files.parent().unwrap_or(probe_files).to_owned(),
        rewriter: Rewriter::new(probe_files, Arc::clone(context.registry)),
        answers: FxHashMap::default(),
        packages: PackageFinder::default(),
        copies: InstalledCopies::default(),
        compared_function: context.setup.compared_function.clone(),
    };
    SocketServer::start(socket, move |stream| server.serve(stream))
}

struct CodeServer {
    registry: Arc<CodeRegistry>,
    /// Whether the probe works on an interpreter that is newer than it.
    checked: FxHashMap<Interpreter, bool>,
    named_as_untraced: FxHashSet<PathBuf>,
    own_files: PathBuf,
    rewriter: Rewriter,
    answers: FxHashMap<Digest, Vec<u8>>,
    packages: PackageFinder,
    copies: InstalledCopies,
    compared_function: Option<String>,
}

impl CodeServer {
    fn serve(&mut self, mut stream: UnixStream) -> io::Result<()> {
        let mut question = Vec::new();
        (&stream).take(LONGEST_QUESTION).read_to_end(&mut question)?;
        stream.write_all(self.answer(&question).unwrap_or_default())
    }

    /// None tells the process to run the file as it is.
    fn answer(&mut self, question: &[u8]) -> Option<&[u8]> {
        let words: Vec<_> = question.splitn(6, |&byte| byte == 0).collect();
        let [role, executable, version, &[optimize], path, rest] = words[..] else { return None };
        let path = Path::new(OsStr::from_bytes(path));
        let path = &match self.compared_function {
            // What a reference has installed is meant to differ from the sources.
            Some(_) => path.to_owned(),
            None => self.copies.original(path, &self.registry),
        };
        let interpreter = &Interpreter {
            executable: OsStr::from_bytes(executable).to_owned(),
            version: version.to_vec(),
            optimize: optimize.checked_sub(b'0')?,
        };
        match role {
            b"check" => self.has_passed_check(interpreter).then_some(b"passed"),
            b"query" => self.names(path).map(|_| b"traced".as_slice()),
            b"untraced" => {
                let source = source_of(path)?;
                self.names(&source)?;
                self.warn(&source, String::from_utf8_lossy(rest).into());
                None
            }
            _ => {
                let names = self.names(path);
                let source = &(names.is_some() || role == b"main").then(|| read(path))??;
                let request = RewriteRequest { interpreter, source, names, variant: &[] };
                // A variant has no unit but its source's.
                self.code(path, request.clone()).first()?;
                Some(self.code(path, RewriteRequest { variant: rest, ..request }))
            }
        }
    }

    fn has_passed_check(&mut self, interpreter: &Interpreter) -> bool {
        let check = || {
            let result = self.registry.rewriting(|| self.rewriter.check(interpreter));
            let warn = |failure: &String| {
                let version = String::from_utf8_lossy(&interpreter.version);
                let cause = format!(
                    "Python {} is newer than this runsayer, and failed its self-check ({failure}); \
                     use Python 3.9 to 3.15, or a later runsayer",
                    version.split(' ').next().unwrap_or_default()
                );
                self.registry.warn_untraced(&interpreter.executable, cause);
            };
            result.inspect_err(warn).is_ok()
        };
        *self.checked.entry(interpreter.clone()).or_insert_with(check)
    }

    /// Like `note`, but the file may be in a zip archive.
    fn names(&mut self, path: &Path) -> Option<(String, String)> {
        let Some((archive, member)) = in_archive(path) else { return self.note(path) };
        let (archive, _) = self.note(archive)?;
        let modules = member.trim_end_matches(".py").split('/').filter(|&part| part != "__init__");
        Some((format!("{archive}/{member}"), modules.flat_map(|part| [part, "."]).collect()))
    }

    /// Logs a file, and gives its unit's path and qualifier if it is traced.
    fn note(&mut self, path: &Path) -> Option<(String, String)> {
        if path.strip_prefix(&self.own_files).is_ok_and(|below| !below.starts_with(CHECKOUTS)) {
            return None;
        }
        let place = self.registry.load(path, || {
            let in_package = self.packages.locate(path, &self.registry);
            let place = self.registry.sources.locate(path);
            match in_package.filter(|_| !place.is_traced()).unwrap_or(place) {
                traced @ SourcePlace::Traced { .. } => traced,
                other => (self.packages.locate_split(path, &self.registry))
                    .or_else(|| locate_other_version(path, self.compared_function.as_ref()?))
                    .unwrap_or(other),
            }
        });
        let SourcePlace::Traced { name, folder } = place else { return None };
        Some((name.clone(), qualifier(&name, &folder)))
    }

    /// Empty if the file cannot take probes.
    fn code(&mut self, path: &Path, request: RewriteRequest) -> &[u8] {
        let id = self.rewriter.code_id(&request);
        if !self.answers.contains_key(&id) {
            let answer = Arc::clone(&self.registry).rewriting(|| self.rewrite(path, request));
            self.answers.insert(id, answer);
        }
        &self.answers[&id]
    }

    fn rewrite(&mut self, path: &Path, request: RewriteRequest) -> Vec<u8> {
        let id = self.rewriter.id(&request);
        // Whether a variant was the file's code at all, only the process can tell.
        let is_missed = request.names.is_some() && request.variant.is_empty();
        match self.rewriter.rewrite(request) {
            Ok(Rewritten { unit, operators, code }) => {
                if let Some(unit) = unit {
                    self.registry.add_unit(unit, operators);
                }
                [&id.0.to_bytes(), &code[..]].concat()
            }
            Err(cause) => {
                if is_missed {
                    self.warn(path, cause.to_string());
                }
                Vec::new()
            }
        }
    }

    fn warn(&mut self, path: &Path, cause: String) {
        if self.named_as_untraced.insert(path.to_owned()) {
            self.registry.warn_untraced(path, cause);
        }
    }
}

/// The archive that zipimport's path for a module leads into, and the module's name there.
fn in_archive(path: &Path) -> Option<(&Path, &str)> {
    let is_below_a_file = fs::metadata(path).err()?.kind() == io::ErrorKind::NotADirectory;
    let archive = path.ancestors().find(|outer| is_below_a_file && outer.is_file())?;
    Some((archive, path.strip_prefix(archive).ok()?.to_str()?))
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let Some((archive, member)) = in_archive(path) else { return fs::read(path).ok() };
    let mut archive = ZipArchive::new(File::open(archive).ok()?).ok()?;
    let mut source = Vec::new();
    archive.by_name(member).ok()?.take(LARGEST_SOURCE).read_to_end(&mut source).ok()?;
    Some(source)
}

/// The file that a warning about this one names. An extension module matters only if Cython or
/// mypyc compiled it from a file beside it.
fn source_of(path: &Path) -> Option<PathBuf> {
    if !has_extension(path, &["so"]) {
        return (path.is_file() || in_archive(path).is_some()).then(|| path.to_owned());
    }
    let module = path.file_name()?.to_str()?.split('.').next()?;
    let sources = ["py", "pyx"].map(|ending| path.with_file_name(format!("{module}.{ending}")));
    sources.into_iter().find(|source| source.is_file())
}

/// The module's dotted name and a dot, including any packages that `folder` is in.
fn qualifier(name: &str, folder: &Path) -> String {
    let packages = folder.ancestors().take_while(|above| is_package(above));
    let mut parts: Vec<_> = packages.filter_map(|package| package.file_name()?.to_str()).collect();
    parts.reverse();
    parts.extend(name.strip_suffix(".py").unwrap_or(name).split('/'));
    parts.iter().filter(|&&part| part != "__init__").map(|part| format!("{part}.")).collect()
}
