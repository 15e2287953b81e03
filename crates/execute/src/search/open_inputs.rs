//! The inputs that `check-fix` found. They wait beside the store, and join it when they get a label.

use std::fs;
use std::path::Path;

use runsayer_job::{Error, Observer};
use runsayer_store::{InputSource, Recording, RecordingId, Store};
use runsayer_trace::{Run, Units};

use super::input_drivers::store_runs;
use crate::side_store::{self, SideStore};

/// In the place of those of an earlier search. `runs` are of the program of the store's recording
/// `like`, and so they are out of date when that is.
pub fn keep_open_inputs(
    (store, like): (&Store, RecordingId),
    (recording, units): (&Recording, &Units),
    runs: Vec<Run>,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let path = SideStore::Searched.within(store.folder());
    side_store::discard(&path)?;
    if runs.is_empty() {
        return Ok(());
    }
    let kept = store_runs((recording, units), runs, &path, observer)?;
    for (file, digest) in store.code_files(like)? {
        kept.store.add_code_file(kept.recorded.runs[0].recording, &file, digest)?;
    }
    Ok(())
}

/// Does nothing unless such an input is waiting, and the store has no run of that name.
pub fn adopt_open_input(store: &Store, name: &str) -> Result<(), Error> {
    if store.entry(name)?.is_some() {
        return Ok(());
    }
    let Some(side) = Store::open_if_any(&SideStore::Searched.within(store.folder()))? else {
        return Ok(());
    };
    let Some(entry) = side.entry(name)? else { return Ok(()) };
    let Recording { inputs, capture, .. } = side.recording(entry.recording)?;
    if let (Some(InputSource::Folder(_)), None) = (inputs, capture.split) {
        // The name comes from a store, which may be anyone's.
        let own_name = Path::new(name).file_name().unwrap_or_default();
        let (folder, input) = (store.folder().join(crate::generated::FOLDER), side.input(&entry)?);
        let file = folder.join(own_name);
        let write = || if file.exists() { Ok(()) } else { fs::write(&file, input) };
        fs::create_dir_all(&folder).and_then(|()| write()).map_err(Error::writing(&file))?;
    }
    Ok(store.adopt(&side, &[entry])?)
}
