//! The cases to record: the files of a folder, or the rows of one file.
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

use std::path::{Path, PathBuf};
use std::sync::Arc;

use runsayer_record::Case;
use runsayer_store::InputSource;

use crate::{Error, Observer};
use folder::Folder;
pub(crate) use json_lines::fields_of;
pub(crate) use rows::Rows;
pub(crate) use stored::{Stored, stored_case};

type Cases<'i> = Box<dyn Iterator<Item = Result<Case, Error>> + Send + 'i>;

#[derive(Clone, Debug)]
pub(crate) struct Inputs {
    /// As the program sees it, from its own working folder.
    path: PathBuf,
    kind: Arc<Kind>,
}

#[derive(Debug)]
enum Kind {
    Folder(Folder),
    Rows(Rows),
    Stored(Box<Stored>),
}

impl Inputs {
    /// A relative `path` starts at `base`.
    pub fn open(
        base: &Path,
        path: &Path,
        id: Option<&str>,
        store: &Path,
        observer: &dyn Observer,
    ) -> Result<Self, Error> {
        let full = base.join(path);
        let metadata = full.metadata().map_err(Error::reading(&full))?;
        let kind = if metadata.is_dir() {
            Kind::Folder(Folder::open(&full, store)?)
        } else if metadata.is_file() {
            Kind::Rows(Rows::open(&full, id, observer)?)
        } else {
            return Err(Error::in_file(path, "inputs are read twice; save these to a file first"));
        };
        // A path that starts with a dash would be taken for an option.
        let is_like_option = path.as_os_str().as_encoded_bytes().starts_with(b"-");
        let path = if is_like_option { Path::new(".").join(path) } else { path.to_owned() };
        let inputs = Self { path, kind: Arc::new(kind) };
        if inputs.count() == 0 {
            return Err(Error::in_file(
                &full,
                "it holds no inputs; add some, or name other --inputs",
            ));
        }
        Ok(inputs)
    }

    /// None if they are not the runs of inputs.
    pub fn stored(stored: Stored) -> Option<Self> {
        let (InputSource::Folder(path) | InputSource::Rows(path)) =
            stored.recording.inputs.clone()?;
        Some(Self { path, kind: Arc::new(Kind::Stored(Box::new(stored))) })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same inputs, for a program that finds them at another path.
    pub fn seen_at(&self, path: PathBuf) -> Self {
        Self { path, kind: Arc::clone(&self.kind) }
    }

    pub fn count(&self) -> usize {
        match &*self.kind {
            Kind::Stored(stored) => stored.entries.len(),
            Kind::Folder(folder) => folder.count(),
            Kind::Rows(rows) => rows.count(),
        }
    }

    pub fn rows(&self) -> Option<&Rows> {
        if let Kind::Rows(rows) = &*self.kind { Some(rows) } else { None }
    }

    pub fn source(&self) -> InputSource {
        match &*self.kind {
            Kind::Stored(stored) => stored.recording.inputs.clone().expect("they had a source"),
            Kind::Folder(_) => InputSource::Folder(self.path.clone()),
            Kind::Rows(_) => InputSource::Rows(self.path.clone()),
        }
    }

    /// The cases whose names are wanted.
    pub fn cases<'i>(
        &'i self,
        wanted: &'i (dyn Fn(&str) -> bool + Sync),
    ) -> Result<Cases<'i>, Error> {
        Ok(match &*self.kind {
            Kind::Stored(stored) => Box::new(stored.cases(wanted)?),
            Kind::Folder(folder) => Box::new(folder.cases(&self.path, wanted)),
            Kind::Rows(rows) => Box::new(
                (rows.cases()?.map(|case| case.map(|(_, case)| case)))
                    .filter(|case| case.as_ref().map_or(true, |case| wanted(&case.name))),
            ),
        })
    }
}

fn too_large() -> String {
    format!("an input may have at most {} MB; leave this one out", Case::LIMIT >> 20)
}
