//! Finding a recording's files in the project at hand, which may be a copy of the one that it was
//! made in, or on another machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use runsayer_job::Error;
use runsayer_job::each_run::recordings;
use runsayer_record::{Program, is_installed};
use runsayer_store::{Entry, InputSource, Recording, RecordingId, Store};
use runsayer_trace::Aspect;

use crate::config::project_folder;

/// Finds recordings' files from the folder that a command runs in.
pub struct Relocation<'w> {
    pub working_folder: &'w Path,
}

/// What was below one folder is now below another.
pub(crate) struct PathMapping {
    from: PathBuf,
    to: PathBuf,
    /// Whether any of the recording's files is there.
    pub is_found: bool,
}

impl Relocation<'_> {
    /// Those of `entries`, with their paths as they are now.
    pub fn recordings(
        &self,
        store: &Store,
        entries: &[Entry],
    ) -> Result<BTreeMap<RecordingId, Recording>, Error> {
        let mut recordings = recordings(store, entries)?;
        for (&id, recording) in &mut recordings {
            self.find(store, id, recording)?.apply_to(recording);
        }
        Ok(recordings)
    }

    pub(crate) fn find(
        &self,
        store: &Store,
        id: RecordingId,
        recording: &Recording,
    ) -> Result<PathMapping, Error> {
        let (then, here) = (&recording.folder, top_of(self.working_folder));
        let exists = then.is_dir();
        let unmoved = PathMapping { from: then.clone(), to: then.clone(), is_found: exists };
        if exists && (then == self.working_folder || top_of(then) == here) {
            return Ok(unmoved);
        }
        let mut data = store.dependencies(id)?;
        data.retain(|read| read.aspect == Aspect::Content && read.path.is_file());
        let code = store.code_files(id)?.into_iter().map(|(path, _)| path);
        let inputs = recording.inputs.iter().map(|inputs| then.join(inputs.path()));
        let files = code.chain(data.into_iter().map(|read| read.path)).chain(inputs);
        let files: Vec<_> = files.filter(|file| !is_installed(file, then)).collect();
        // The recording's folder may have been any number of levels below its project's top.
        let known_top = Some(top_of(then)).filter(|_| exists);
        let tops = known_top.into_iter().chain(then.ancestors()).map(|from| (from, here));
        let mut moves = tops
            .chain([(then.as_path(), self.working_folder)])
            .map(|(from, to)| PathMapping { from: from.into(), to: to.into(), is_found: true });
        let has_files = |mapping: &PathMapping| {
            let mut own =
                files.iter().filter(|file| file.starts_with(&mapping.from) && *file != then);
            mapping.path(then).is_dir() && own.any(|file| mapping.path(file).exists())
        };
        Ok(match moves.find(has_files) {
            Some(found) => found,
            None if exists => unmoved,
            None => PathMapping {
                to: project_folder(self.working_folder).unwrap_or(self.working_folder).into(),
                ..unmoved
            },
        })
    }
}

/// The top of the project that a folder is in.
fn top_of(folder: &Path) -> &Path {
    let is_top = |top: &&Path| top.join(crate::config::FILE).is_file() || top.join(".git").exists();
    folder.ancestors().find(is_top).unwrap_or(folder)
}

impl PathMapping {
    pub fn path(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.from)
            .map_or(path.into(), |below| self.to.components().chain(below.components()).collect())
    }

    fn apply_to(&self, recording: &mut Recording) {
        if self.from == self.to {
            return;
        }
        tracing::debug!(from = %self.from.display(), to = %self.to.display(), "a recording has moved");
        if let Ok(Program::Command(mut words)) = program_of(recording) {
            for word in words.iter_mut().filter(|word| self.path(Path::new(word)).exists()) {
                *word = self.path(Path::new(word)).into();
            }
            recording.program = program_text(&Program::Command(words));
        }
        let Recording { folder, sources, inputs, .. } = recording;
        let inputs =
            inputs.iter_mut().map(|(InputSource::Folder(path) | InputSource::Rows(path))| path);
        sources.iter_mut().chain(inputs).chain([folder]).for_each(|path| *path = self.path(path));
    }
}

pub(crate) fn program_text(program: &Program) -> String {
    serde_json::to_string(program).expect("a program is plain data")
}

/// What a stored recording ran.
pub(crate) fn program_of(recording: &Recording) -> Result<Program, Error> {
    let damaged = |cause| runsayer_store::Error::damaged("a recording's command", cause);
    Ok(serde_json::from_str(&recording.program).map_err(damaged)?)
}

/// The file or folder of a recording's inputs.
pub fn source_of(recording: &Recording) -> Option<PathBuf> {
    let path = recording.folder.join(recording.inputs.as_ref()?.path());
    Some(path.canonicalize().unwrap_or(path))
}
