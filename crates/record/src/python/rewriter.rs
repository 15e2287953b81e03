//! Rewrites source with a helper on the program's own interpreter, and caches the result.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use runsayer_trace::{Digest, Function, Mutation, Operator, Site, Unit, UnitId};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use tracing::debug;

use super::files::version;
use crate::cache;
use crate::code_registry::CodeRegistry;
use crate::function_filter::FunctionFilter;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Interpreter {
    pub executable: OsString,
    pub version: Vec<u8>,
    /// How many times `-O` was given.
    pub optimize: u8,
}

impl Interpreter {
    /// Runs one of the probe's modules.
    fn command(&self, module: &str, files: &Path) -> Command {
        let mut command = Command::new(&self.executable);
        command.args((0..self.optimize).map(|_| "-O")).args(["-S", "-m", module]);
        // Ctrl-C is for the recorder, which ends the helper in its turn.
        command.env("PYTHONPATH", files).current_dir(files).process_group(0);
        command.env_remove("PYTHONOPTIMIZE").env_remove("PYTHONDONTWRITEBYTECODE");
        command
    }
}

#[derive(Clone)]
pub struct RewriteRequest<'a> {
    pub interpreter: &'a Interpreter,
    pub source: &'a [u8],
    /// The unit's path and qualifier; None when only the leading imports are wanted.
    pub names: Option<(String, String)>,
    /// What a loader of the program's compiled in the source's place, or nothing.
    pub variant: &'a [u8],
}

pub struct Rewritten {
    pub unit: Option<Unit>,
    pub operators: Vec<Operator>,
    /// What the probe unmarshals.
    pub code: Vec<u8>,
}

#[derive(Deserialize)]
struct RewriterReply {
    error: Option<String>,
    unit: Option<SiteTable>,
    #[serde(default)]
    operators: Vec<Operator>,
}

#[derive(Deserialize)]
struct SiteTable {
    source: String,
    functions: Vec<Function>,
    sites: Vec<Site>,
    constants: Vec<Function>,
}

pub struct Rewriter {
    /// The unpacked probe.
    files: PathBuf,
    registry: Arc<CodeRegistry>,
    helpers: FxHashMap<Interpreter, RewriterProcess>,
}

impl Rewriter {
    pub fn new(files: &Path, registry: Arc<CodeRegistry>) -> Self {
        Self { files: files.to_owned(), registry, helpers: FxHashMap::default() }
    }

    pub fn id(&self, request: &RewriteRequest) -> UnitId {
        let (path, qualifier) = request.names.clone().unwrap_or_default();
        let Interpreter { version: release, optimize, .. } = request.interpreter;
        let [probe, filter] = [version(), self.registry.filter.digest()].map(Digest::to_bytes);
        let parts = [&probe, &release[..], &[*optimize], path.as_bytes(), qualifier.as_bytes()];
        UnitId(Digest::of_parts(parts.into_iter().chain([&filter, request.source])))
    }

    /// A variant has the sites of its source, and code of its own.
    pub fn code_id(&self, request: &RewriteRequest) -> Digest {
        Digest::of_parts([&self.id(request).0.to_bytes()[..], request.variant])
    }

    /// Says what is wrong, if the probe does not work on this interpreter. A success is cached.
    pub fn check(&self, interpreter: &Interpreter) -> Result<(), String> {
        let key = Digest::of_parts([interpreter.executable.as_bytes(), &interpreter.version]);
        let passed = self.files.join("checked").join(key.to_string());
        if passed.exists() {
            return Ok(());
        }
        debug!(interpreter = ?interpreter.executable, "running the self-check on a newer Python");
        let output = interpreter.command("check_interpreter", &self.files).output();
        let output = output.map_err(|cause| format!("it does not start again: {cause}"))?;
        if output.status.success() {
            // Without the cache, the next recording is only slower.
            let _ = cache::write(&passed, b"");
            return Ok(());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(said.lines().last().map_or_else(|| output.status.to_string(), str::to_owned))
    }

    /// Code with a seeded fault is never cached.
    pub fn rewrite(&mut self, request: RewriteRequest) -> io::Result<Rewritten> {
        let (id, filter) = (self.id(&request), &self.registry.filter);
        let fault = self.registry.mutating.fault_in(id);
        let file = request.names.as_ref().map(|(path, _)| path.clone());
        let cached = self.files.join("code").join(self.code_id(&request).to_string());
        if let Some(rewritten) = read_cached(&cached).filter(|_| fault.is_none()) {
            // The filter must hear of every function, to know which patterns matched.
            for unit in rewritten.unit.iter().filter(|_| !filter.traces_all()) {
                for function in &unit.functions {
                    filter.traces(&format!("{}{}", unit.qualifier, function.name));
                }
            }
            debug!(file, "served rewritten code from the cache");
            return Ok(rewritten);
        }
        let mut helper = match self.helpers.remove(request.interpreter) {
            Some(helper) => helper,
            None => RewriterProcess::start(request.interpreter, &self.files)?,
        };
        let (answer, code) = helper.ask(&request, filter, fault)?;
        self.helpers.insert(request.interpreter.clone(), helper);
        if let Some(error) = answer.error {
            debug!(file, "the rewriter refused it");
            return Err(io::Error::other(error));
        }
        debug!(file, has_fault = fault.is_some(), "rewrote code");
        let unit = answer.unit.zip(request.names).map(|(table, (path, qualifier))| {
            let SiteTable { source, functions, sites, constants } = table;
            Unit { id, path, qualifier, source, functions, sites, constants }
        });
        if fault.is_none() {
            let table =
                postcard::to_stdvec(&(&unit, &answer.operators)).map_err(io::Error::other)?;
            cache::save_code(&cached, &[table, code.clone()].concat());
        }
        Ok(Rewritten { unit, operators: answer.operators, code })
    }
}

fn read_cached(path: &Path) -> Option<Rewritten> {
    let content = cache::load_code(path)?;
    let ((unit, operators), code) = postcard::take_from_bytes(&content).ok()?;
    Some(Rewritten { unit, operators, code: code.to_vec() })
}

/// `probes/python/rewriter/__main__.py` describes what is said to it.
struct RewriterProcess(Child);

impl RewriterProcess {
    fn start(interpreter: &Interpreter, files: &Path) -> io::Result<Self> {
        debug!(interpreter = ?interpreter.executable, "starting the rewriter");
        let mut command = interpreter.command("rewriter", files);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.spawn().map(Self)
    }

    fn ask(
        &mut self,
        request: &RewriteRequest,
        filter: &FunctionFilter,
        fault: Option<&Mutation>,
    ) -> io::Result<(RewriterReply, Vec<u8>)> {
        let stopped = || io::Error::other("the rewriter stopped");
        let (Some(stdin), Some(stdout)) = (&mut self.0.stdin, &mut self.0.stdout) else {
            return Err(stopped());
        };
        let switches = [request.names.is_some(), filter.traces_all(), filter.ignores_assertions()];
        let ([traced, all, ignores], rows) =
            (switches.map(u8::from), u8::from(filter.follows_rows()));
        let fault =
            fault.map_or("-1 ".into(), |fault| format!("{} {}", fault.operator, fault.replacement));
        let (length, variant_length) = (request.source.len(), request.variant.len());
        writeln!(stdin, "{traced} {all} {ignores} {rows} {length} {variant_length} {fault}")?;
        stdin.write_all(request.source)?;
        stdin.write_all(request.variant)?;
        let qualifier = request.names.as_ref().map_or("", |(_, qualifier)| qualifier);
        let (mut stdout, mut line) = (BufReader::new(stdout), String::new());
        while stdout.read_line(&mut line)? > 0
            && let Some(name) = line.trim_end().strip_prefix('?')
        {
            let name = format!("{qualifier}{name}");
            stdin
                .write_all(&[u8::from(filter.traces(&name)) + u8::from(filter.splits_at(&name))])?;
            line.clear();
        }
        let mut lengths = line.split_whitespace().map(str::parse::<usize>);
        let mut part = || {
            let mut bytes = vec![0; lengths.next().and_then(Result::ok).ok_or_else(stopped)?];
            stdout.read_exact(&mut bytes).map(|()| bytes)
        };
        Ok((serde_json::from_slice(&part()?)?, part()?))
    }
}

impl Drop for RewriterProcess {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
