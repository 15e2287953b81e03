//! A program that labels runs: what it is asked, and what it answers.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use runsayer_record::{Case, Program};
use runsayer_store::{Entry, InputSource, Recording, RecordingId, Store};
use runsayer_trace::{Behaviour, Verdict};

use super::Remarks;
use crate::{Error, inputs};

/// A reference or a checker, and how to run it.
#[derive(Clone, Debug)]
pub struct Helper {
    /// Split into words as a shell would, but never given to one.
    pub command: String,
    pub folder: PathBuf,
    /// In seconds, for each run; 0 is no limit.
    pub timeout: Option<f64>,
    pub jobs: Option<usize>,
    pub remarks: Remarks,
}

impl Helper {
    pub(super) fn words(&self) -> Result<Vec<String>, Error> {
        let words = shell_words::split(&self.command)
            .map_err(|cause| Error::usage(format!("{cause} in {:?}; add it", self.command)))?;
        let is_operator = |word: &&String| matches!(word.as_str(), "|" | "<" | ">" | "&&" | "||");
        // Quotes are gone by now, so an operator counts only if it also stands bare.
        let is_bare = |word: &&String| self.command.split_whitespace().any(|it| it == *word);
        match words.iter().filter(is_operator).find(is_bare) {
            _ if words.is_empty() => Err(Error::usage("the command is empty; give one")),
            Some(operator) => Err(Error::usage(format!(
                "`{operator}` needs a shell, and the command runs without one; put it in a script"
            ))),
            None => Ok(words),
        }
    }
}

pub(super) fn command(words: impl IntoIterator<Item = impl Into<OsString>>) -> Program {
    Program::Command(words.into_iter().map(Into::into).collect())
}

/// One run, with the case to give a helper.
pub(super) struct Question {
    pub recording: RecordingId,
    pub case: Case,
    pub behaviour: Behaviour,
}

pub(super) struct Answer {
    /// The verdict, or why there is none.
    pub verdict: Result<Verdict, String>,
    /// What the helper said, if it looked broken: it failed, and wrote only to stderr.
    pub complaint: Option<String>,
}

impl Answer {
    pub fn none(cause: impl Into<String>) -> Self {
        Self { verdict: Err(cause.into()), complaint: None }
    }
}

impl Question {
    /// The helper runs in `folder`.
    pub fn new(
        store: &Store,
        entry: &Entry,
        recording: &Recording,
        folder: &Path,
    ) -> Result<Self, Error> {
        let input = store.input(entry)?;
        let (file, fields) = match &recording.inputs {
            Some(InputSource::Folder(inputs)) => {
                let file = original(recording, &inputs.join(&entry.name), &input, folder);
                (file, Vec::new())
            }
            Some(InputSource::Rows(_)) => (None, inputs::fields_of(&input).unwrap_or_default()),
            None => (None, Vec::new()),
        };
        let case = Case { name: entry.name.clone(), input, file, fields };
        Ok(Self { recording: entry.recording, case, behaviour: store.behaviour(entry)? })
    }
}

/// The input's own file, as seen from `folder`, if it still holds the same bytes. A program may
/// print that path or go by its ending.
fn original(recording: &Recording, path: &Path, input: &[u8], folder: &Path) -> Option<PathBuf> {
    let full = recording.folder.join(path);
    let is_same =
        full.metadata().ok()?.len() == input.len() as u64 && fs::read(&full).ok()? == input;
    is_same.then(|| if recording.folder == folder { path.to_owned() } else { full })
}
