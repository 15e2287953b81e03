//! Finding the oracle that a command is to use.

use std::path::Path;

pub use runsayer_oracle::{Doubt, Judgement, Model, Oracle, Ruling};
use runsayer_store::Store;

use crate::{Error, text};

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
