//! The inputs that a store keeps, as cases to run again.

use std::fs;
use std::path::{Path, PathBuf};

use runsayer_record::Case;
use runsayer_store::{Entry, InputSource, Recording, Store};
use runsayer_trace::Repetition;

use super::fields_of;
use crate::Error;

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
            Ok(stored_case(&entry.name, store.input(entry)?, &self.recording, &self.folder))
        }))
    }
}

/// A run's input, for a program that runs in `folder`.
pub(crate) fn stored_case(
    name: &str,
    input: Vec<u8>,
    recording: &Recording,
    folder: &Path,
) -> Case {
    let (file, fields) = match &recording.inputs {
        Some(InputSource::Folder(inputs)) => {
            let mut names = [name].into_iter().chain(Repetition::of(name).map(|it| it.1));
            (names.find_map(|it| original(recording, &inputs.join(it), &input, folder)), Vec::new())
        }
        Some(InputSource::Rows(_)) => (None, fields_of(&input).unwrap_or_default()),
        None => (None, Vec::new()),
    };
    Case { name: name.to_owned(), input, file, fields }
}

/// The input's own file, as seen from `folder`, if it still holds the same bytes. A program may
/// print that path or go by its ending.
fn original(recording: &Recording, path: &Path, input: &[u8], folder: &Path) -> Option<PathBuf> {
    let full = recording.folder.join(path);
    let is_same =
        full.metadata().ok()?.len() == input.len() as u64 && fs::read(&full).ok()? == input;
    is_same.then(|| if recording.folder == folder { path.to_owned() } else { full })
}
