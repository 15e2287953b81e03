//! What every command is given, and what it gives back.

use std::env;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::ExitStatus;

use anyhow::{Result, anyhow};
use runsayer_api::JsonDocument;
use runsayer_execute::config;
use runsayer_job::Error;
use runsayer_report::escape;
use runsayer_store::Store;
use runsayer_workflow::mutate;

use crate::terminal::{self, Terminal};

/// The global options, the working folder and the terminal.
pub struct CommandContext {
    pub working_folder: PathBuf,
    pub store: PathBuf,
    /// How the user calls runsayer on this store, for commands that are suggested.
    pub tool: String,
    pub json: bool,
    pub terminal: Terminal,
}

impl CommandContext {
    pub fn new(store: Option<PathBuf>, json: bool) -> Result<Self> {
        let working_folder = env::current_dir()
            .map_err(|cause| anyhow!("cannot find the working folder: {cause}; go to another"))?;
        let tool = terminal::tool(store.as_deref());
        let store = store.map(|folder| Store::locate(&folder)).unwrap_or_else(|| {
            match config::project_folder(&working_folder) {
                Some(project) if project != working_folder => project.join(Store::FOLDER),
                _ => Store::FOLDER.into(),
            }
        });
        tracing::debug!(store = %store.display(), "chose the store");
        Ok(Self { working_folder, store, terminal: Terminal::new(tool.clone()), tool, json })
    }

    /// What a page calls the project: the name of the folder that its store is in.
    pub fn title(&self) -> String {
        let store = self.working_folder.join(&self.store);
        let folder =
            if store.ends_with(Store::FOLDER) { store.parent() } else { Some(store.as_path()) };
        let name = folder.and_then(|folder| folder.file_name()).unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    /// The store, which must exist.
    pub fn open_store(&self) -> Result<Store, Error> {
        Ok(Store::open(&self.store)?)
    }

    /// That store, or the one inside it that has its mutants' runs.
    pub fn open_runs(&self, of_mutants: bool) -> Result<Store, Error> {
        if of_mutants { mutate::open(&self.store) } else { self.open_store() }
    }

    /// Prints a command's result in the form that the user asked for.
    pub fn print<D: JsonDocument>(
        &self,
        text: impl FnOnce() -> String,
        json: impl FnOnce() -> D,
    ) -> Result<CommandStatus> {
        self.terminal.clear_progress();
        let result = if self.json { escape::json(&json()) + "\n" } else { text() };
        terminal::print(&result).map_err(|cause| anyhow!("cannot write the result: {cause}"))?;
        Ok(CommandStatus::Done)
    }
}

/// How a command ended, if not in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandStatus {
    Done,
    /// It found what the user was looking out for, such as a failing run.
    Finding,
    /// That of a compiler or a build.
    PassedOn(u8),
}

impl CommandStatus {
    pub fn unless_finding(is_fine: bool) -> Self {
        if is_fine { Self::Done } else { Self::Finding }
    }

    /// As a shell would report it.
    pub fn of(ending: ExitStatus) -> Self {
        Self::PassedOn(ending.code().unwrap_or(128 + ending.signal().unwrap_or(0)) as u8)
    }

    pub fn code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Finding => 1,
            Self::PassedOn(code) => code,
        }
    }
}
