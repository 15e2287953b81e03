//! The inputs that a store keeps, as cases to run again.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use runsayer_job::{Error, SilentObserver};
use runsayer_record::Case;
use runsayer_store::{Entry, InputSource, Recording, Store};
use runsayer_trace::{Digest, Provenance, mask};

use super::{InputRows, fields_of};

#[derive(Clone, Debug)]
pub struct StoredInputs {
    pub store: PathBuf,
    pub entries: Vec<Entry>,
    /// It says where their files were.
    pub recording: Recording,
    /// Where the program runs now.
    pub folder: PathBuf,
}

impl StoredInputs {
    pub(super) fn cases<'s>(
        &'s self,
        wanted: &'s (dyn Fn(&str) -> bool + Sync),
    ) -> Result<impl Iterator<Item = Result<Case, Error>> + Send, Error> {
        let store = Store::open(&self.store)?;
        let entries = self.entries.iter().filter(|entry| wanted(&entry.name));
        Ok(entries.map(move |entry| case_of(&store, entry, &self.recording, &self.folder)))
    }
}

/// A stored run's input, for a program that runs in `folder`.
pub fn case_of(
    store: &Store,
    entry: &Entry,
    recording: &Recording,
    folder: &Path,
) -> Result<Case, Error> {
    stored_case(&entry.name, &entry.provenance, store.input(entry)?, recording, folder)
}

/// A run's input, for a program that runs in `folder`. That may print its path or go by its ending.
pub fn stored_case(
    name: &str,
    provenance: &Provenance,
    input: Vec<u8>,
    recording: &Recording,
    folder: &Path,
) -> Result<Case, Error> {
    if recording.capture.split.is_some() {
        // A call, request or row has no file, and its secrets are never looked for.
        let (name, fields) = (name.to_owned(), fields_of(&input).unwrap_or_default());
        return Ok(Case { name, input, file: None, fields, provenance: provenance.clone() });
    }
    let input = real_input(name, provenance, input, recording)?;
    let (file, fields) = match &recording.inputs {
        Some(InputSource::Folder(inputs)) => {
            let file = inputs.join(provenance.case().unwrap_or(name));
            let file = if recording.folder == folder { file } else { recording.folder.join(file) };
            (Some(file), Vec::new())
        }
        Some(InputSource::Rows(_)) => (None, fields_of(&input).unwrap_or_default()),
        None => (None, Vec::new()),
    };
    Ok(Case { name: name.to_owned(), input, file, fields, provenance: provenance.clone() })
}

/// Whether the run was given this input, whose secrets the store has masked.
pub fn is_input_of(store: &Store, entry: &Entry, input: &[u8]) -> bool {
    let is_with_masks = |stored: Vec<u8>| {
        mask::is_in(&stored) && *runsayer_trace::revealed(&stored, &[input]) == *input
    };
    entry.input == Digest::of(input) || store.input(entry).is_ok_and(is_with_masks)
}

/// The input as the program was given it. It is never one with a mask in place of a secret.
fn real_input(
    name: &str,
    provenance: &Provenance,
    stored: Vec<u8>,
    recording: &Recording,
) -> Result<Vec<u8>, Error> {
    // A generated input was given to the program with its masks.
    if !mask::stands_for_a_secret_in(&stored) || provenance.is_generated() {
        return Ok(stored);
    }
    let with_secrets_of = |source: &[u8]| {
        let input = if source == stored {
            source.into()
        } else {
            runsayer_trace::revealed(&stored, &[source])
        };
        (*input == *source || !mask::stands_for_a_secret_in(&input)).then(|| input.into_owned())
    };
    let original = provenance.case().unwrap_or(name);
    let (input, place) = match &recording.inputs {
        Some(InputSource::Folder(inputs)) => {
            let file = recording.folder.join(inputs).join(original);
            (fs::read(&file).ok().and_then(|source| with_secrets_of(&source)), Some(file))
        }
        Some(InputSource::Rows(file)) => {
            let file = recording.folder.join(file);
            let rows = rows_of(&file);
            // Unless a field names them, runs are named by the numbers of their rows.
            let numbered =
                original.parse().ok().and_then(|row: usize| rows.get(row.checked_sub(1)?));
            let fits = mask::template(&stored);
            let mut likely = numbered.into_iter().chain(rows.iter().filter(|row| fits(row)));
            (likely.find_map(|row| with_secrets_of(row)), Some(file))
        }
        None => (None, None),
    };
    input.or_else(|| with_secrets_of(b"")).ok_or_else(|| {
        Error::usage(match place {
            Some(file) => format!(
                "an input had a secret, which was not stored, and {} no longer has it; \
                 put that file back, or record again",
                file.display()
            ),
            None => "the input had a secret, which was not stored; record from a file, with \
                     --inputs"
                .to_owned(),
        })
    })
}

/// A file is read once, however many of its rows are asked for. One that is unreadable has none.
fn rows_of(file: &Path) -> Arc<[Vec<u8>]> {
    static FILES: Mutex<BTreeMap<PathBuf, Arc<[Vec<u8>]>>> = Mutex::new(BTreeMap::new());
    let read = || -> Result<Arc<[Vec<u8>]>, Error> {
        // The file's warnings were given when it was recorded.
        let rows = InputRows::open(file, None, None, &SilentObserver::default())?;
        rows.cases()?.map(|row| row.map(|(_, case)| case.input)).collect()
    };
    let mut files = FILES.lock().expect("no thread panics while it reads rows");
    Arc::clone(files.entry(file.to_owned()).or_insert_with(|| read().unwrap_or_default()))
}
