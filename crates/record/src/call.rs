//! What `--call` does in any language: find the function, and ask it for its parameters.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use crate::error::{Error, Result};
use crate::python::{self, Parameter};
use crate::setup::{Case, FunctionCall, Program, Setup};
use crate::sources::Sources;
use crate::untraced::Untraced;

type Parameters = Vec<Option<Parameter>>;

impl FunctionCall {
    /// Decides whether it is a JVM method, and finds that. The arguments are as in a [`Setup`].
    pub fn locate(
        &mut self,
        folder: &Path,
        sources: &[PathBuf],
        environment: &[(OsString, OsString)],
    ) -> Result<()> {
        let own = environment
            .iter()
            .find(|(name, _)| name == "CLASSPATH")
            .map(|(_, value)| value.clone());
        let variable = own.or_else(|| env::var_os("CLASSPATH")).unwrap_or_default();
        // A recording reports one that is missing.
        let sources: Vec<_> = sources
            .iter()
            .filter(|source| source.is_relative() || source.exists())
            .cloned()
            .collect();
        let sources = Sources::new(&sources)?;
        let found = match python::has_module(&self.module, folder, sources.roots()) {
            true => Ok(None),
            false => crate::jvm::find_method(self, folder, &sources, variable),
        };
        self.jvm = match found {
            // A module such as `PIL.Image` has the name of a class.
            Err(_) if python::is_installed(self, folder) => None,
            found => found?.map(Box::new),
        };
        Ok(())
    }

    pub(crate) fn command(&self, sources: &[PathBuf]) -> Result<Vec<OsString>> {
        match &self.jvm {
            Some(method) => method.command(self, "call"),
            None => python::call_command(self, sources),
        }
    }
}

/// The parameter that each column goes to, if any. None if the function cannot be loaded, which a
/// recording then reports.
pub fn parameters_for_columns(
    call: &FunctionCall,
    id_field: Option<&str>,
    setup: &Setup,
    columns: &[String],
    stop: &AtomicBool,
) -> Result<Option<Parameters>> {
    let words = match &call.jvm {
        Some(method) => method.command(
            &FunctionCall { id_field: id_field.map(Into::into), ..call.clone() },
            "describe",
        )?,
        None => python::describe_command(call, Sources::new(&setup.sources)?.roots())?,
    };
    let case = Case {
        name: String::new(),
        input: serde_json::to_vec(columns).expect("plain data"),
        file: None,
        fields: Vec::new(),
        provenance: Default::default(),
    };
    let behaviour =
        Untraced::of(setup)?.run(&Program::Command(words), &case, None, stop)?.behaviour;
    let Some(answer) = behaviour.file else { return Ok(None) };
    match serde_json::from_slice::<std::result::Result<Parameters, String>>(&answer.start) {
        Ok(answer) => answer.map(Some).map_err(|cause| Error::BadCommand {
            cause: format!("--call {}:{}: {cause}", call.module, call.function),
        }),
        // Python leaves it to the call to refuse a column.
        Err(_) => Ok(serde_json::from_slice(&answer.start).ok()),
    }
}
