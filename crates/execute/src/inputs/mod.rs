//! The cases to record: the files of a folder, the rows of one file, or requests to replay.
//!
//! Every case is checked before any is run, and then read again as it is needed, so that a corpus
//! never has to fit in memory.

mod cells;
mod folder;
mod json_lines;
mod rows;
mod stored;
#[cfg(test)]
mod tests;
mod traffic;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use runsayer_files::har;
use runsayer_job::{Error, Observer};
use runsayer_record::{Case, RecordingSetup, TABLE_LIMIT};
use runsayer_store::{InputSource, RowFile};
use runsayer_trace::Provenance;

pub use cells::CellUse;
use folder::InputFolder;
pub(crate) use json_lines::fields_of;
pub(crate) use rows::digest_of_file;
pub use rows::{InputRows, field_named};
pub(crate) use stored::{StoredInputs, is_input_of};
pub use stored::{case_of, stored_case};
pub(crate) use traffic::{Traffic, file_of as har_file_of};

type Cases<'i> = Box<dyn Iterator<Item = Result<Case, Error>> + Send + 'i>;

/// The files of a folder, the rows of a file, requests, or the inputs of stored runs.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// As the program sees it, from its own working folder.
    path: PathBuf,
    kind: Arc<InputKind>,
    /// The names under which some of them are stored, in the place of their own.
    new_names: Arc<HashMap<String, String>>,
}

#[derive(Debug)]
enum InputKind {
    Folder(InputFolder),
    Rows(InputRows),
    Stored(Box<StoredInputs>),
    Traffic(Traffic),
}

impl Inputs {
    /// A relative `path` starts at `base`. A table's cells must fit the program of `setup`.
    pub fn open(
        base: &Path,
        path: &Path,
        id: Option<&str>,
        setup: Option<&RecordingSetup>,
        store: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        if path.as_os_str().is_empty() {
            return Err(Error::usage(
                "`inputs` is empty; name a folder or a file of rows, or leave it out",
            ));
        }
        let full = base.join(path);
        let metadata = full.metadata().map_err(Error::reading(&full))?;
        let are_tables = setup.is_some_and(|setup| setup.capture.row_key().is_some());
        let kind = if metadata.is_dir() || are_tables && metadata.is_file() {
            let limit = if are_tables { TABLE_LIMIT } else { Case::LIMIT };
            InputKind::Folder(InputFolder::open(&full, store, limit)?)
        } else if metadata.is_file() && har::is_har(&full) {
            InputKind::Traffic(Traffic::open(&full, observer)?)
        } else if metadata.is_file() {
            InputKind::Rows(InputRows::open(&full, id, setup, observer)?)
        } else {
            return Err(Error::in_file(path, "inputs are read twice; save these to a file first"));
        };
        // A path that starts with a dash would be taken for an option.
        let is_like_option = path.as_os_str().as_encoded_bytes().starts_with(b"-");
        let path = if is_like_option { Path::new(".").join(path) } else { path.to_owned() };
        let inputs = Self { path, kind: Arc::new(kind), new_names: Arc::default() };
        if inputs.count() == 0 {
            let problem = "it holds no inputs; add some, or name other --inputs";
            return Err(Error::in_file(&full, problem));
        }
        Ok(inputs)
    }

    pub(crate) fn row_file(&self) -> Option<RowFile> {
        match &*self.kind {
            InputKind::Stored(stored) => stored.recording.row_file,
            InputKind::Folder(_) => None,
            InputKind::Rows(rows) => Some(RowFile { digest: rows.digest, rows: rows.count() }),
            InputKind::Traffic(traffic) => traffic.file,
        }
    }

    /// None if they are not the runs of inputs.
    pub(crate) fn stored(stored: StoredInputs) -> Option<Self> {
        let path = stored.recording.inputs.as_ref()?.path().to_owned();
        let kind = Arc::new(InputKind::Stored(Box::new(stored)));
        Some(Self { path, kind, new_names: Arc::default() })
    }

    /// The requests that a store has of a live server. They have no path.
    pub(crate) fn of_sessions(traffic: Traffic) -> Self {
        let (path, new_names) = Default::default();
        Self { path, kind: Arc::new(InputKind::Traffic(traffic)), new_names }
    }

    pub(crate) fn traffic(&self) -> Option<&Traffic> {
        if let InputKind::Traffic(traffic) = &*self.kind { Some(traffic) } else { None }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same inputs, for a program that finds them at another path.
    pub(crate) fn seen_at(&self, path: PathBuf) -> Self {
        Self { path, ..self.clone() }
    }

    pub(crate) fn with_new_names(&self, new_names: HashMap<String, String>) -> Self {
        Self { new_names: Arc::new(new_names), ..self.clone() }
    }

    /// The name under which the input of this name is stored.
    pub(crate) fn stored_name<'n>(&'n self, name: &'n str) -> &'n str {
        self.new_names.get(name).map_or(name, String::as_str)
    }

    /// Their own names, sorted. No file of a folder is read.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        let names = Mutex::new(Vec::new());
        let note = |name: &str| names.lock().map(|mut names| names.push(name.to_owned())).is_err();
        self.cases(&note)?.try_for_each(|case| case.map(drop))?;
        let mut names = names.into_inner().expect("no other thread had them");
        names.sort_unstable();
        Ok(names)
    }

    pub(crate) fn is_stored(&self) -> bool {
        matches!(*self.kind, InputKind::Stored(_))
    }

    pub fn count(&self) -> usize {
        match &*self.kind {
            InputKind::Stored(stored) => stored.entries.len(),
            InputKind::Folder(folder) => folder.count(),
            InputKind::Rows(rows) => rows.count(),
            InputKind::Traffic(traffic) => traffic.exchanges.len(),
        }
    }

    pub(crate) fn is_one_file(&self) -> bool {
        !self.is_stored() && self.row_file().is_some()
    }

    pub fn rows(&self) -> Option<&InputRows> {
        if let InputKind::Rows(rows) = &*self.kind { Some(rows) } else { None }
    }

    /// None for the requests of a live session.
    pub(crate) fn source(&self) -> Option<InputSource> {
        match &*self.kind {
            InputKind::Stored(stored) => stored.recording.inputs.clone(),
            InputKind::Folder(_) => Some(InputSource::Folder(self.path.clone())),
            InputKind::Traffic(Traffic { file: None, .. }) => None,
            InputKind::Rows(_) | InputKind::Traffic(_) => {
                Some(InputSource::Rows(self.path.clone()))
            }
        }
    }

    /// The cases whose own names are wanted, under the names that they are stored by.
    pub fn cases<'i>(
        &'i self,
        wanted: &'i (dyn Fn(&str) -> bool + Sync),
    ) -> Result<Cases<'i>, Error> {
        let cases: Cases = match &*self.kind {
            InputKind::Stored(stored) => Box::new(stored.cases(wanted)?),
            InputKind::Folder(folder) => Box::new(folder.cases(&self.path, wanted)),
            InputKind::Traffic(traffic) => {
                Box::new(traffic.cases().filter(|case| wanted(&case.name)).map(Ok))
            }
            InputKind::Rows(rows) => Box::new(
                (rows.cases()?.map(|case| case.map(|(_, case)| case)))
                    .filter(|case| case.as_ref().map_or(true, |case| wanted(&case.name))),
            ),
        };
        let renamed = |case: Case| match self.new_names.get(&case.name) {
            Some(name) => {
                Case { name: name.clone(), provenance: Provenance::Renamed(case.name), ..case }
            }
            None => case,
        };
        Ok(Box::new(cases.map(move |case| case.map(renamed))))
    }
}

fn too_large(limit: usize) -> String {
    format!("an input may have at most {} MB; leave this one out", limit >> 20)
}
