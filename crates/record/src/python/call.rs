//! Turns `--call` into a command.

use std::ffi::OsString;
use std::path::PathBuf;

use runsayer_trace::Digest;

use crate::cache;
use crate::error::{Error, Result};
use crate::setup::FunctionCall;

const DRIVER: &str = include_str!("../../../../probes/python/call_function.py");

/// The function's module is looked for in the working folder, on Python's path, then in `sources`.
pub fn call_command(call: &FunctionCall, sources: &[PathBuf]) -> Result<Vec<OsString>> {
    let FunctionCall { python, module, function, id_field, untyped } = call;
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
    let folders = serde_json::json!(sources.iter().filter_map(importable).collect::<Vec<_>>());
    let finder =
        format!("import os, sys\nsys.path.insert(0, os.getcwd())\nsys.path += {folders}\n");
    // Only a script's leading imports run before it forks, so the path is set by one.
    let script = format!("import _runsayer_path\nimport {module}\n{DRIVER}");
    let folder = cache::folder()?.join(format!("call-{}", Digest::of_parts([&finder, &script])));
    cache::keep(&folder.join("_runsayer_path.py"), finder.as_bytes())?;
    cache::keep(&folder.join("_runsayer_call.py"), script.as_bytes())?;

    let typing = if *untyped { "untyped" } else { "typed" };
    let arguments = [module, function, id_field.as_deref().unwrap_or_default(), typing, "{out}"];
    let start = [python.clone(), folder.join("_runsayer_call.py").into()];
    Ok(start.into_iter().chain(arguments.map(OsString::from)).collect())
}

fn is_dotted_name(text: &str) -> bool {
    text.split('.').all(|name| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|c| c == '_' || c.is_alphanumeric())
    })
}
