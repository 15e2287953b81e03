//! Turns `--call` of a Python function into a command.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use runsayer_trace::{Digest, Output};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::cache::{self, embedded};
use crate::error::{Error, Result};
use crate::setup::FunctionCall;

pub(super) const FILES: &[(&str, &[u8])] = &embedded!["python":
    "_runsayer_call/__init__.py",
    "_runsayer_call/arrays.py",
    "_runsayer_call/objects.py",
    "_runsayer_call/parameters.py",
    "_runsayer_call/program.py",
    "_runsayer_call/results.py",
    "_runsayer_call/type_names.py",
];

/// What a table's column is passed as, to a parameter that declares no type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnType {
    Text,
    Integer,
    Float,
    Truth,
    Date,
    DateTime,
    Time,
}

/// A function's parameter, as its annotation or default describes it.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub kind: ParameterKind,
    /// As its language calls it.
    pub type_name: String,
    /// The cells that a [`ParameterKind::Choice`] takes.
    pub choices: Vec<String>,
    /// The size of a [`ParameterKind::Integer`] that has one.
    pub bits: Option<u32>,
    /// It has a default, or takes `None`.
    pub is_optional: bool,
    /// The function's string constants that are words such as `yes`, in lower case.
    pub truth_words_in_code: Vec<String>,
}

/// The cells that a parameter takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ParameterKind {
    #[default]
    Undeclared,
    Text,
    /// One UTF-16 code unit.
    Character,
    Integer,
    Float,
    /// Any number, as for `Decimal` or `int | float`.
    Number,
    Truth,
    Date,
    DateTime,
    Time,
    Uuid,
    /// An `Enum` or a `Literal`.
    Choice,
    /// A JSON array.
    Array,
    /// A JSON object.
    Object,
    /// Numbers and text alike, as for `int | str`.
    Mixed,
    /// A class that no cell can become.
    Unsupported,
}

/// The function's module is looked for in the working folder, on Python's path, then in `sources`.
pub fn call_command(call: &FunctionCall, sources: &[PathBuf]) -> Result<Vec<OsString>> {
    let settings = json!([call.id_field, call.untyped.then_some(&call.column_types)]);
    command(call, sources, "call", &[settings.to_string()])
}

/// The types and the JSON of a result, which the program writes as two lines. An error has no types.
pub fn types_and_result(written: Option<Output>) -> (Option<Output>, Option<Output>) {
    let lines = written.as_ref().filter(|written| !written.is_cut()).and_then(|written| {
        let end = written.start.iter().position(|&byte| byte == b'\n')?;
        Some((Output::of(&written.start[end + 1..]), Output::of(&written.start[..end])))
    });
    lines.map_or((None, written), |(types, result)| (Some(types), Some(result)))
}

/// The command that says which parameter each of the columns on its stdin goes to.
pub fn describe_command(call: &FunctionCall, sources: &[PathBuf]) -> Result<Vec<OsString>> {
    command(call, sources, "describe", &[])
}

/// Whether the working folder or a source has the module. An installed one is not looked for.
pub fn has_module(module: &str, folder: &Path, sources: &[PathBuf]) -> bool {
    let path = module.replace('.', "/");
    let mut folders = sources.iter().flat_map(|root| root.ancestors().take(2)).chain([folder]);
    folders.any(|folder| {
        [".py", "/__init__.py"]
            .iter()
            .any(|ending| folder.join(format!("{path}{ending}")).is_file())
    })
}

/// Whether the interpreter finds the module.
pub fn is_installed(call: &FunctionCall, folder: &Path) -> bool {
    let script =
        "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]).origin)";
    let asked = Command::new(&call.python)
        .args(["-B", "-c", script, &call.module])
        .current_dir(folder)
        .output();
    asked.is_ok_and(|output| output.status.success())
}

/// Runs `entry` of `program.py` on the function's name, these arguments, and `{out}`.
fn command(
    call: &FunctionCall,
    sources: &[PathBuf],
    entry: &str,
    arguments: &[String],
) -> Result<Vec<OsString>> {
    let FunctionCall { python, module, function, .. } = call;
    if !(is_dotted_name(module) && is_dotted_name(function)) {
        let cause = format!(
            "--call {module}:{function} does not name a function; write it like \
            shop.pricing:total"
        );
        return Err(Error::BadCommand { cause });
    }
    let importable = |root: &PathBuf| {
        let is_module = root.is_file() || root.join("__init__.py").exists();
        Some(if is_module { root.parent()? } else { root }.to_str()?.to_owned())
    };
    let folders = json!(sources.iter().filter_map(importable).collect::<Vec<_>>());
    let finder =
        format!("import os, sys\nsys.path.insert(0, os.getcwd())\nsys.path += {folders}\n");
    // Only a script's leading imports run before it forks, so the path is set by one.
    let script = format!(
        "import _runsayer_path\nimport {module}\nimport sys, _runsayer_call.program\n\
         _runsayer_call.program.{entry}({}, {}, *{}, sys.argv[1])\n",
        json!(module),
        json!(function),
        json!(arguments),
    );
    let own = [("_runsayer_path.py", finder.as_bytes()), ("_runsayer_main.py", script.as_bytes())];
    let digest = Digest::of_parts(own.iter().chain(FILES).map(|(_, content)| content));
    let folder = cache::unpack(&format!("call-{digest}"), own.iter().chain(FILES))?;
    Ok(vec![python.clone(), folder.join("_runsayer_main.py").into(), "{out}".into()])
}

fn is_dotted_name(text: &str) -> bool {
    text.split('.').all(|name| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|c| c == '_' || c.is_alphanumeric())
    })
}
