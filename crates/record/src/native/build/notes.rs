//! What the compilers of a build tell the runsayer that started it. Their stderr would not do:
//! builds hide it, and a configure script takes any message for a failure.

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::recorded::{RecorderWarning, WarningSink};

/// Holds the path of a file with a note on each line.
pub const VARIABLE: &str = "RUNSAYER_BUILD_NOTES";

#[derive(Serialize, Deserialize)]
struct BuildNote {
    source: PathBuf,
    /// Why it has no probes.
    cause: Option<String>,
}

/// False if nobody listens.
fn send(source: &Path, cause: Option<String>) -> bool {
    let send = || {
        let note = BuildNote { source: std::path::absolute(source).ok()?, cause };
        let line = serde_json::to_string(&note).ok()? + "\n";
        let mut file = File::options().append(true).open(env::var_os(VARIABLE)?).ok()?;
        file.write_all(line.as_bytes()).ok()
    };
    send().is_some()
}

pub fn compiled(source: &Path) {
    send(source, None);
}

pub fn not_traced(source: &Path, cause: String, warn: WarningSink) {
    if !send(source, Some(cause.clone())) {
        warn(RecorderWarning::FileNotTraced { path: source.to_owned(), cause });
    }
}

/// What became of each source file that was compiled.
pub struct BuildNotes(BTreeMap<PathBuf, Option<String>>);

impl BuildNotes {
    pub fn read(file: &Path) -> Self {
        let (text, mut notes) = (fs::read_to_string(file).unwrap_or_default(), BTreeMap::new());
        for note in text.lines().filter_map(|line| serde_json::from_str::<BuildNote>(line).ok()) {
            let cause: &mut Option<String> = notes.entry(note.source).or_default();
            *cause = cause.take().or(note.cause);
        }
        Self(notes)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A build inside another tells that one that it was not idle.
    pub fn pass_on(&self) {
        self.0.keys().take(1).for_each(|source| compiled(source));
    }

    /// The files with which a build tries its compiler are gone by now, and get none.
    pub fn warnings(&self, folder: &Path) -> Vec<RecorderWarning> {
        let warning = |(source, cause): (&PathBuf, &Option<String>)| {
            let path = source.strip_prefix(folder).unwrap_or(source).to_owned();
            let cause = cause.clone().filter(|_| source.exists())?;
            Some(RecorderWarning::FileNotTraced { path, cause })
        };
        self.0.iter().filter_map(warning).collect()
    }
}
