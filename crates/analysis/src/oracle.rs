//! Finding the oracle that a command is to use.

use std::path::Path;

use runsayer_files::{FileKind, OutputFile, text};
use runsayer_job::Error;
use runsayer_oracle::{BadOracle, MAX_MEGABYTES, Oracle, OracleFile};
use runsayer_store::Store;

use crate::learners::LEARNERS;

/// Reads an oracle file, whichever learner made it.
pub fn from_text(text: &str) -> Result<Oracle, BadOracle> {
    let file = OracleFile::parse(text)?;
    match Vec::from_iter(LEARNERS.iter().filter(|learner| file.has_model_of(learner.name)))[..] {
        [learner] => (learner.read)(learner.name, file),
        _ => Err(file.refusal()),
    }
}

/// The oracle in `file`, or else the store's own.
pub fn load(file: Option<&Path>, store: &Path) -> Result<Oracle, Error> {
    load_if_any(file, store)?.ok_or_else(|| missing(store))
}

/// The error for a store that has no oracle.
pub fn missing(store: &Path) -> Error {
    Error::usage(format!(
        "there is no oracle in {}; make one with `runsayer learn`, or name a file with --oracle",
        store.display()
    ))
}

/// Checks `--out` before the work, so that a mistake in it does not show only afterwards.
pub fn out_file(out: Option<&Path>) -> Result<Option<OutputFile>, Error> {
    let Some(out) = out else { return Ok(None) };
    if let Some(folder) = out.parent().filter(|folder| !Path::new(".").join(folder).is_dir()) {
        let folder = folder.display();
        return Err(Error::usage(format!(
            "there is no folder {folder}; make it, or give another --out"
        )));
    }
    // Reading a pipe or a terminal would wait.
    let earlier = out.is_file().then(|| text::read(out, MAX_MEGABYTES).ok()).flatten();
    match earlier.as_deref().map(OracleFile::parse) {
        Some(Err(newer @ BadOracle::NewerFormat(_))) => {
            Err(Error::in_file(out, format!("it {newer}, or give another --out")))
        }
        _ => OutputFile::replacing(out, FileKind::Oracle, is_uncommented_oracle).map(Some),
    }
}

/// As the first release wrote them.
fn is_uncommented_oracle(text: &str) -> bool {
    !text.lines().skip(1).any(|line| line.trim_start().starts_with('#')) && from_text(text).is_ok()
}

/// Like [`load`], for a caller that can do without.
pub fn load_if_any(file: Option<&Path>, store: &Path) -> Result<Option<Oracle>, Error> {
    tracing::debug!(path = %file.unwrap_or(store).display(), "looking for the oracle");
    if let Some(file) = file {
        let text = text::read(file, MAX_MEGABYTES)?;
        return from_text(&text).map(Some).map_err(|bad| Error::in_file(file, format!("it {bad}")));
    }
    let saved = Store::open_if_any(store)?.map(|store| store.oracle()).transpose()?.flatten();
    (saved.map(|saved| from_text(&String::from_utf8_lossy(&saved))).transpose())
        .map_err(|bad| Error::in_file(store, format!("its oracle {bad}")))
}
