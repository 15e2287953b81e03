//! Turns `--call` of a Python function into a command, and likewise the calls that are made again.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use runsayer_trace::Digest;

use super::modules::import_root;
use crate::cache::{self, embedded::PYTHON_CALL};
use crate::error::{Error, Result};
use crate::language::{FunctionSearch, RecordedFunction};
use crate::paths::file_name;
use crate::setup::{CallRequest, CallTarget, FunctionCall};

/// These run a command in the project's own environment.
const ENVIRONMENT_MANAGERS: [&str; 4] = ["uv", "poetry", "pdm", "pipenv"];
const LONGEST_FIRST_LINE: u64 = 1024;

#[derive(Debug)]
pub struct PythonFunction;

/// Whether the working folder or a source has the module, or as a last resort the interpreter.
pub fn has_module(search: &FunctionSearch) -> bool {
    let FunctionSearch { call, folder, sources, is_last_resort, .. } = *search;
    if is_last_resort {
        let script = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]).origin)";
        let mut ask = Command::new(&call.interpreter);
        let answer = ask.args(["-B", "-c", script, &call.module]).current_dir(folder).output();
        return answer.is_ok_and(|output| output.status.success());
    }
    let files = [".py", "/__init__.py"].map(|ending| call.module.replace('.', "/") + ending);
    let folders = sources.roots().iter().flat_map(|root| root.ancestors().take(2));
    folders.chain([folder]).any(|folder| files.iter().any(|file| folder.join(file).is_file()))
}

pub fn call_of(recorded: &RecordedFunction) -> Option<FunctionCall> {
    let RecordedFunction { unit, function, words, folder } = *recorded;
    unit.path.ends_with(".py").then(|| FunctionCall {
        interpreter: interpreter_of(words, folder).map_or("python3".into(), Into::into),
        module: unit.qualifier.trim_end_matches('.').to_owned(),
        function: function.to_owned(),
        target: Some(Arc::new(PythonFunction)),
        ..FunctionCall::default()
    })
}

/// The one that a command names, or that its script starts with, or else the project's own.
pub fn interpreter_of(words: &[OsString], folder: &Path) -> Option<PathBuf> {
    let is_python = |program: &&Path| {
        let version = file_name(program).strip_prefix("python").map(str::to_owned);
        version.is_some_and(|version| version.chars().all(|next| "0123456789.t".contains(next)))
    };
    let in_project = || Some(folder.join(".venv/bin/python")).filter(|python| python.exists());
    let program = Path::new(words.first()?);
    if ENVIRONMENT_MANAGERS.iter().any(|manager| program.ends_with(manager)) {
        return in_project();
    }
    let of_script = || {
        let on_path = Vec::from_iter(env::split_paths(&env::var_os("PATH")?));
        let places =
            if program.components().count() > 1 { vec![folder.to_owned()] } else { on_path };
        let script = places.iter().find_map(|place| File::open(place.join(program)).ok())?;
        let first_line = BufReader::new(script.take(LONGEST_FIRST_LINE)).lines().next()?.ok()?;
        let mut words = first_line.strip_prefix("#!")?.split_whitespace().map(Path::new);
        words.find(is_python).map(Path::to_owned)
    };
    let named = words.iter().map(Path::new).find(is_python).map(Path::to_owned);
    named.or_else(of_script).or_else(in_project)
}

impl CallTarget for PythonFunction {
    /// The module is looked for in the working folder, on Python's path, and then in `sources`.
    fn command(&self, request: CallRequest) -> Result<Vec<OsString>> {
        let CallRequest { call, sources, only_describes } = request;
        let FunctionCall { interpreter, module, function, .. } = call;
        let roots = sources.iter().filter_map(|root| import_root(root)?.to_str());
        let folders = literal(&Vec::from_iter(roots));
        let finder =
            format!("import os, sys\nsys.path.insert(0, os.getcwd())\nsys.path += {folders}\n");
        if call.is_replay {
            let sources = Vec::from_iter(sources.iter().filter_map(|source| source.to_str()));
            let loader = format!(
                "from _runsayer_call import replay\ntarget = replay.Target(*{})\n",
                literal(&(module, function, sources))
            );
            let script = "import _runsayer_target\n_runsayer_target.target.call_each()\n";
            let script = unpack(("_runsayer_target.py", &(finder + &loader)), script)?;
            return Ok(vec![interpreter.clone(), script.into()]);
        }
        if !(is_dotted_name(module) && is_dotted_name(function)) {
            let cause = format!(
                "--call {module}:{function} does not name a function; write it like \
                 shop.pricing:total"
            );
            return Err(Error::BadCommand { cause });
        }
        let settings = literal(&(&call.id_field, call.untyped.then_some(&call.column_types)));
        let (entry, arguments) = match only_describes {
            false => ("call", literal(&[settings])),
            true => ("describe", "[]".to_owned()),
        };
        // Only a script's leading imports run before it forks, so the path is set by one.
        let script = format!(
            "import _runsayer_path\nimport {module}\nimport sys, _runsayer_call.program\n\
             _runsayer_call.program.{entry}({}, {}, *{arguments}, sys.argv[1])\n",
            literal(module),
            literal(function)
        );
        let script = unpack(("_runsayer_path.py", &finder), &script)?;
        Ok(vec![interpreter.clone(), script.into(), "{out}".into()])
    }
}

/// Gives the path of the script, which has a module of its own and the embedded package beside it.
pub(super) fn unpack((name, module): (&str, &str), script: &str) -> Result<PathBuf> {
    let own = [(name, module.as_bytes()), ("_runsayer_main.py", script.as_bytes())];
    let digest = Digest::of_parts(own.iter().chain(PYTHON_CALL).map(|(_, content)| content));
    let folder = cache::unpack(&format!("call-{digest}"), own.iter().chain(PYTHON_CALL))?;
    Ok(folder.join("_runsayer_main.py"))
}

fn is_dotted_name(text: &str) -> bool {
    text.split('.').all(|name| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|letter| letter == '_' || letter.is_alphanumeric())
    })
}

/// As JSON, which Python reads as code too if it holds only strings and lists.
pub(super) fn literal(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}
