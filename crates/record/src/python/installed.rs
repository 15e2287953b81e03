//! The distributions that a command's interpreter can import.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use runsayer_trace::Digest;

use super::call::interpreter_of;
use crate::language::InstalledPackage;
use crate::paths::read_text;
use crate::setup::{Program, RecordingSetup};

/// These install or test a program, and are no part of it.
const TOOLS: [&str; 9] =
    ["pip", "setuptools", "wheel", "uv", "pytest", "pluggy", "iniconfig", "coverage", "hypothesis"];
const LIST_PATH: &str = "import sys; print(*sys.path, sep='\\n')";

/// In the order of the interpreter's path. There are none if the command names no interpreter.
pub fn packages(setup: &RecordingSetup) -> Vec<InstalledPackage> {
    let (interpreter, words) = match &setup.program {
        Program::Call(call) if call.is_compiled() => (None, &[][..]),
        Program::Call(call) => (Some(call.interpreter.clone().into()), &[][..]),
        Program::Command(words) => (interpreter_of(words, &setup.folder), &words[..]),
    };
    let Some(interpreter) = interpreter else { return Vec::new() };
    let is_bare = interpreter.components().count() == 1;
    let mut ask = Command::new(if is_bare { interpreter } else { setup.folder.join(interpreter) });
    ask.args(["-B", "-c", LIST_PATH]).current_dir(&setup.folder).stdin(Stdio::null());
    // As in `env PYTHONPATH=old python3 price.py`.
    let given = words.iter().find_map(|word| word.to_str()?.strip_prefix("PYTHONPATH="));
    ask.envs(setup.environment.clone())
        .envs(given.map(|path| ("PYTHONPATH", OsString::from(path))));
    let path = ask.output().map(|answer| answer.stdout).unwrap_or_default();
    let path = String::from_utf8_lossy(&path);
    let folders = path.lines().filter_map(|folder| fs::read_dir(setup.folder.join(folder)).ok());
    folders.flatten().flatten().filter_map(|entry| package_of(&entry.path())).collect()
}

/// None unless it is the `.dist-info` of a distribution that has modules to trace.
fn package_of(about: &Path) -> Option<InstalledPackage> {
    let (name, version) =
        about.file_name()?.to_str()?.strip_suffix(".dist-info")?.rsplit_once('-')?;
    let name = name.to_lowercase().replace(['_', '.'], "-");
    let record = read_text(about.join("RECORD"));
    // Each row has a hash of its file. A script's first line names its own environment.
    let is_module = |row: &&str| {
        row.contains(".py,") && !row.starts_with(['.', '/']) && !row.starts_with("__editable__")
    };
    let mut modules = Vec::from_iter(record.lines().filter(is_module));
    modules.sort_unstable();
    let is_wanted =
        !modules.is_empty() && !TOOLS.contains(&name.as_str()) && !name.starts_with("pytest-");
    is_wanted.then(|| InstalledPackage {
        name,
        version: Some(version.to_owned()),
        content: Digest::of_parts(modules),
    })
}
