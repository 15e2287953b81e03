//! Finding the files of a recording that was made on another machine, or before its project moved.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use runsayer_store::{Entry, InputSource, Recording, RecordingId, Store};

use super::reuse::code_is_unchanged_at;
use crate::Error;
use crate::config::project_folder;
use crate::each_run::recordings;

/// The project at hand, which takes the place of a recording's folder if that is gone.
pub(crate) struct Relocation<'w> {
    pub working_folder: &'w Path,
}

impl Relocation<'_> {
    /// Those of `entries`, with their paths as they are now.
    pub fn recordings(
        &self,
        store: &Store,
        entries: &[Entry],
    ) -> Result<BTreeMap<RecordingId, Recording>, Error> {
        let mut recordings = recordings(store, entries)?;
        for Recording { folder, sources, inputs, .. } in recordings.values_mut() {
            let now = self.place_of(folder);
            let inputs = inputs.iter_mut().map(|it| match it {
                InputSource::Folder(path) | InputSource::Rows(path) => path,
            });
            for path in sources.iter_mut().chain(inputs) {
                *path = moved(path, folder, &now);
            }
            *folder = now;
        }
        Ok(recordings)
    }

    pub fn code_is_unchanged(&self, store: &Store, id: RecordingId) -> Result<bool, Error> {
        let then = store.recording(id)?.folder;
        let now = self.place_of(&then);
        code_is_unchanged_at(store, id, |path| moved(&path, &then, &now))
    }

    fn place_of(&self, folder: &Path) -> PathBuf {
        match folder.is_dir() {
            true => folder.into(),
            false => project_folder(self.working_folder).unwrap_or(self.working_folder).into(),
        }
    }
}

fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    path.strip_prefix(from)
        .map_or(path.into(), |below| to.components().chain(below.components()).collect())
}
