//! The inputs that a store keeps, as cases to run again.

use std::path::{Path, PathBuf};

use runsayer_record::Case;
use runsayer_store::{Entry, InputSource, Recording, Store};
use runsayer_trace::Provenance;

use super::fields_of;
use crate::{Error, secrets};

#[derive(Clone, Debug)]
pub(crate) struct Stored {
    pub store: PathBuf,
    pub entries: Vec<Entry>,
    /// It says where their files were.
    pub recording: Recording,
    /// Where the program runs now.
    pub folder: PathBuf,
}

impl Stored {
    pub(super) fn cases<'s>(
        &'s self,
        wanted: &'s (dyn Fn(&str) -> bool + Sync),
    ) -> Result<impl Iterator<Item = Result<Case, Error>> + Send, Error> {
        let store = Store::open(&self.store)?;
        Ok(self.entries.iter().filter(|entry| wanted(&entry.name)).map(move |entry| {
            stored_case(
                (&entry.name, &entry.provenance),
                store.input(entry)?,
                &self.recording,
                &self.folder,
            )
        }))
    }
}

/// A run's input, for a program that runs in `folder`. That may print its path or go by its ending.
pub(crate) fn stored_case(
    (name, provenance): (&str, &Provenance),
    input: Vec<u8>,
    recording: &Recording,
    folder: &Path,
) -> Result<Case, Error> {
    let input = secrets::real_input((name, provenance), input, recording)?;
    let (file, fields) = match &recording.inputs {
        Some(InputSource::Folder(inputs)) => {
            let file = inputs.join(provenance.case().unwrap_or(name));
            (
                Some(if recording.folder == folder { file } else { recording.folder.join(file) }),
                Vec::new(),
            )
        }
        Some(InputSource::Rows(_)) => (None, fields_of(&input).unwrap_or_default()),
        None => (None, Vec::new()),
    };
    Ok(Case { name: name.to_owned(), input, file, fields, provenance: provenance.clone() })
}
