//! A library whose functions are called one at a time, in a child process, and not recorded.

mod child;
mod jvm;
mod python;

use std::ffi::OsString;
use std::path::PathBuf;

pub use child::{Answer, Child, Silence};
use walkdir::WalkDir;

use crate::build_check::BuildCheck;
use crate::error::{Error, Result};

#[derive(Clone, Debug)]
pub struct Library {
    /// Absolute.
    pub path: PathBuf,
    pub runtime: Runtime,
    pub is_confined: bool,
}

#[derive(Clone, Debug)]
pub enum Runtime {
    Python { interpreter: OsString },
    Jvm { dependencies: Vec<PathBuf> },
}

/// A function's control flow, with one node for each operation.
#[derive(serde::Deserialize)]
pub struct Flow {
    /// As the child's listing has it.
    pub code: String,
    pub name: String,
    pub labels: Vec<String>,
    pub edges: Vec<(usize, usize)>,
    /// The `code` of each function of the library that it calls.
    pub calls: Vec<String>,
}

impl Library {
    /// The child speaks first, with its listing.
    pub fn start(&self) -> Result<Child> {
        let command = match &self.runtime {
            Runtime::Python { interpreter } => python::command(interpreter, &self.path)?,
            Runtime::Jvm { dependencies } => jvm::command(&self.path, dependencies)?,
        };
        Child::start(command, self.is_confined.then_some(&self.path))
    }

    /// None if it is the child that knows them.
    pub fn flows(&self) -> Result<Option<Vec<Flow>>> {
        let Runtime::Jvm { .. } = self.runtime else { return Ok(None) };
        let unreadable =
            |cause| Error::System { action: format!("read {}", self.path.display()), cause };
        jvm::flows(&self.path).map(Some).map_err(unreadable)
    }

    /// A source file that was edited after its class was compiled.
    pub fn unbuilt_source(&self) -> Option<String> {
        let Runtime::Jvm { dependencies } = &self.runtime else { return None };
        let working_folder = std::env::current_dir().ok();
        let folder = working_folder.filter(|folder| self.path.starts_with(folder));
        let mut check = BuildCheck::new(folder.as_ref().unwrap_or(&self.path), false);
        let entries = [&self.path].into_iter().chain(dependencies).flat_map(WalkDir::new).flatten();
        let mut sources = entries.flat_map(|entry| check.sources_of(entry.path()));
        let unbuilt = sources.find(|source| source.is_unbuilt)?;
        Some(check.name_of(&unbuilt))
    }

    /// The sources that a test of this library needs beside it.
    pub fn support(&self) -> [&'static str; 2] {
        match self.runtime {
            Runtime::Python { .. } => python::SUPPORT,
            Runtime::Jvm { .. } => jvm::SUPPORT,
        }
    }
}
