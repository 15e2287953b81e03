//! Has the C and C++ that a recorded command compiles get probes, and a later ordinary build compile
//! it again.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, SystemTime};

use regex::bytes::Regex;
use runsayer_llvm::abi::RUNTIME_VARIABLE;
use tracing::debug;
use walkdir::WalkDir;

use super::arguments::CcArguments;
use super::programs::{self, Shims, status};
use super::{c_compilers, rustc};
use crate::error::{IoContext, Result};
use crate::language::ProbeContext;
use crate::recorded::WarningSink;

/// Begins the command of a stand-in that adds probes only during a recording. CMake may remember it.
pub const MODE: &str = "recorded";
/// Holds the folders whose files get probes, as `PATH` would.
const FOLDERS_VARIABLE: &str = "RUNSAYER_C_FOLDERS";
/// Holds the path of the list of what was built, in which a NUL ends each path.
const OUTPUTS_VARIABLE: &str = "RUNSAYER_C_OUTPUTS";

/// When it is dropped, what was built gets a time that any build tool takes for out of date.
pub struct RecordedC {
    outputs: PathBuf,
    /// Those of the project.
    folders: Vec<PathBuf>,
    /// By the clock of the file system.
    began: SystemTime,
    /// Of the stand-ins, for the start of `PATH`.
    pub folder: PathBuf,
}

impl RecordedC {
    pub fn prepare(context: &mut ProbeContext) -> Result<Self> {
        let (setup, sources) = (context.setup, &context.registry.sources);
        let shims = Shims::of(&setup.runsayer)?.in_mode(MODE);
        context.environment.extend(c_compilers::stand_ins_on_path(&shims, &[])?);
        let outputs = context.scratch.join("built");
        let began = File::create(&outputs).and_then(|list| list.metadata()?.modified());
        let began = began.during("create a temporary file")?;
        let folders = sources.roots().iter().cloned().chain(setup.folder.canonicalize());
        let folders: Vec<_> = folders.collect();
        context.set(FOLDERS_VARIABLE, programs::joined(folders.clone()));
        context.set(OUTPUTS_VARIABLE, &outputs);
        Ok(Self { outputs, folders, began, folder: shims.folder })
    }

    /// A build may move, copy or archive what the compiler wrote, and look only at the result.
    fn new_files_with_probes(&self) -> impl Iterator<Item = PathBuf> {
        let probes = Regex::new(&format!("{RUNTIME_VARIABLE}\\x00")).expect("a valid pattern");
        let entries = self.folders.iter().flat_map(WalkDir::new).flatten();
        let is_new = |entry: &walkdir::DirEntry| {
            let changed = entry.metadata().ok().and_then(|about| about.modified().ok());
            entry.file_type().is_file() && changed >= Some(self.began)
        };
        let has_probes = move |file: &PathBuf| {
            let mut start = [0; 4];
            File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
                && [b"\x7fELF", b"!<ar"].contains(&&start)
                && fs::read(file).is_ok_and(|content| probes.is_match(&content))
        };
        entries.filter(is_new).map(walkdir::DirEntry::into_path).filter(has_probes)
    }
}

impl Drop for RecordedC {
    fn drop(&mut self) {
        let list = fs::read(&self.outputs).unwrap_or_default();
        if list.is_empty() {
            return;
        }
        let outputs = list.split(|&byte| byte == 0).map(|path| OsStr::from_bytes(path).into());
        let mut outputs: Vec<PathBuf> = outputs.chain(self.new_files_with_probes()).collect();
        outputs.extend(Vec::from_iter(outputs.iter().filter_map(|output| libtool_object(output))));
        debug!(files = outputs.len(), "marking what was built with probes as out of date");
        for output in outputs.iter().filter(|output| output.is_file()) {
            // To some tools, the very first second means that there is no file.
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1);
            let _ = File::open(output).and_then(|file| file.set_modified(long_ago));
        }
    }
}

/// The file by which make knows an object of libtool's: `a.lo` for `a.o` and for `.libs/a.o`.
fn libtool_object(object: &Path) -> Option<PathBuf> {
    let folder = object.parent().filter(|_| object.extension() == Some("o".as_ref()))?;
    let folder = if folder.ends_with(".libs") { folder.parent()? } else { folder };
    Some(folder.join(object.file_name()?).with_extension("lo"))
}

/// `words` are the compiler's name and its arguments.
pub fn stand_in(words: &[OsString], warn: WarningSink) -> Result<ExitStatus> {
    let (name, words) =
        words.split_first().map_or(("cc".as_ref(), words), |(name, rest)| (&**name, rest));
    let (arguments, folders) = (CcArguments::parse(words), env::var_os(FOLDERS_VARIABLE));
    let is_in_project = |source: &Path| {
        let mut folders = folders.iter().flat_map(env::split_paths);
        source.canonicalize().is_ok_and(|source| folders.any(|folder| source.starts_with(folder)))
    };
    // A link has no sources, but its objects may have probes.
    let is_wanted = arguments.sources().all(is_in_project) && !rustc::is_for_python();
    let list = env::var_os(OUTPUTS_VARIABLE).filter(|_| is_wanted);
    let Some(mut list) = list.and_then(|list| File::options().append(true).open(list).ok()) else {
        let program = programs::find(name).unwrap_or(name.into());
        return status(programs::compiler(&program)?.args(words));
    };
    let ending = c_compilers::stand_in(name, words, warn)?;
    if ending.success() && arguments.compiles_code() {
        for output in arguments.outputs().into_iter().flat_map(std::path::absolute) {
            let entry = [output.as_os_str().as_bytes(), b"\0"].concat();
            list.write_all(&entry).during("note what was built")?;
        }
    }
    Ok(ending)
}
