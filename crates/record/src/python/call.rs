//! Turns `--call` of a Python function into a command.

use std::ffi::OsString;
use std::process::Command;

use runsayer_trace::Digest;

use super::modules::import_root;
use crate::cache::{self, embedded::PYTHON_CALL};
use crate::error::{Error, Result};
use crate::language::FunctionSearch;
use crate::setup::{CallRequest, CallTarget, FunctionCall};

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

impl CallTarget for PythonFunction {
    /// The module is looked for in the working folder, on Python's path, and then in `sources`.
    fn command(&self, request: CallRequest) -> Result<Vec<OsString>> {
        let CallRequest { call, sources, only_describes } = request;
        let FunctionCall { interpreter, module, function, .. } = call;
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
        let folders =
            literal(&Vec::from_iter(sources.iter().filter_map(|root| import_root(root)?.to_str())));
        let finder =
            format!("import os, sys\nsys.path.insert(0, os.getcwd())\nsys.path += {folders}\n");
        // Only a script's leading imports run before it forks, so the path is set by one.
        let script = format!(
            "import _runsayer_path\nimport {module}\nimport sys, _runsayer_call.program\n\
             _runsayer_call.program.{entry}({}, {}, *{arguments}, sys.argv[1])\n",
            literal(module),
            literal(function)
        );
        let own =
            [("_runsayer_path.py", finder.as_bytes()), ("_runsayer_main.py", script.as_bytes())];
        let digest = Digest::of_parts(own.iter().chain(PYTHON_CALL).map(|(_, content)| content));
        let folder = cache::unpack(&format!("call-{digest}"), own.iter().chain(PYTHON_CALL))?;
        Ok(vec![interpreter.clone(), folder.join("_runsayer_main.py").into(), "{out}".into()])
    }
}

fn is_dotted_name(text: &str) -> bool {
    text.split('.').all(|name| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|letter| letter == '_' || letter.is_alphanumeric())
    })
}

/// As JSON, which Python reads as code too if it holds only strings and lists.
fn literal(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("it is plain data")
}
