//! Finding the oracle that a command is to use.

use std::path::Path;

use runsayer_files::{FileKind, OutputFile, text};
use runsayer_job::Error;
use runsayer_oracle::{BadOracle, Oracle};
use runsayer_store::Store;

/// The oracle in `file`, or else the store's own.
pub fn load(file: Option<&Path>, store: &Path) -> Result<Oracle, Error> {
    load_if_any(file, store)?.ok_or_else(|| missing(store))
}

pub fn missing(store: &Path) -> Error {
    Error::usage(format!(
        "there is no oracle in {}; make one with `runsayer learn`, or name a file with --oracle",
        store.display()
    ))
}

/// A slip in `--out` should show before the work, and not after it.
pub fn out_file(out: Option<&Path>) -> Result<Option<OutputFile>, Error> {
    let Some(out) = out else { return Ok(None) };
    if let Some(folder) = out.parent().filter(|it| !Path::new(".").join(it).is_dir()) {
        let folder = folder.display();
        return Err(Error::usage(format!(
            "there is no folder {folder}; make it, or give another --out"
        )));
    }
    // Reading a pipe or a terminal would wait.
    let earlier = out.is_file().then(|| text::read(out, Oracle::MAX_MEGABYTES).ok()).flatten();
    match earlier.map(|text| Oracle::check_format(&text)) {
        Some(Err(newer @ BadOracle::NewerFormat(_))) => {
            Err(Error::in_file(out, format!("it {newer}, or give another --out")))
        }
        _ => OutputFile::new(out, FileKind::Oracle).map(Some),
    }
}

/// Like [`load`], for a caller that can do without.
pub fn load_if_any(file: Option<&Path>, store: &Path) -> Result<Option<Oracle>, Error> {
    if let Some(file) = file {
        let text = text::read(file, Oracle::MAX_MEGABYTES)?;
        return Oracle::from_text(&text)
            .map(Some)
            .map_err(|bad| Error::in_file(file, format!("it {bad}")));
    }
    let saved = Store::open_if_any(store)?.map(|store| store.oracle()).transpose()?.flatten();
    (saved.map(|saved| Oracle::from_text(&String::from_utf8_lossy(&saved))).transpose())
        .map_err(|bad| Error::in_file(store, format!("its oracle {bad}")))
}
